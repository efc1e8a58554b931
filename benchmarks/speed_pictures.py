"""How long the Editor holds a job, beside the earlier pack's thumbnails and the method of core's Save Image."""

import json
from pathlib import Path
from typing import Any
from unittest import mock

from baseline import Baseline
from comfyui_session_memory import comfy_host
from comfyui_session_memory.session_core.graph.host import Execution, Host
from comfyui_session_memory.session_core.graph.workflow import Workflow
from comfyui_session_memory.session_core.nodes import tensors
from comfyui_session_memory.session_core.nodes.studio import Studio
from support.graphs import node
from support.nodes import review, write
from timing import row, table, timed
from workloads import picture

GRAPH = {
    "1": node("CheckpointLoaderSimple", ckpt_name="model.safetensors"),
    "2": node("LoraLoader", model=["1", 0], clip=["1", 1], lora_name="film.safetensors", strength_model=0.8),
    "3": node("CLIPTextEncode", clip=["2", 1], text="a red fox"),
    "4": node("CLIPTextEncode", clip=["2", 1], text="blur"),
    "5": node("EmptyLatentImage", width=1024, height=1024, batch_size=4),
    "6": node(
        "KSampler", model=["2", 0], positive=["3", 0], negative=["4", 0], latent_image=["5", 0], seed=7, steps=20
    ),
    "7": node("VAEDecode", samples=["6", 0], vae=["1", 2]),
    "8": node("SessionMemory_FeedbackEditor", session_id="s", thumbnail_images=["7", 0]),
}


class GraphHost(Host):
    """So that reading the recipe and making the graph that is stored are in our time."""

    def execution(self) -> Execution:
        return Execution("", "8", Workflow.from_api(GRAPH), graph=GRAPH)


def compare(folder: Path) -> None:
    comfy_host.studio = Studio(folder / "store", GraphHost())
    baseline = Baseline(folder / "baseline", {})
    table("Work", "Baseline, ms", "Ours, ms", "Speed-up")
    for side in (1024, 2048, 4096):
        _compare_size(baseline, side)


def _compare_size(baseline: Baseline, side: int) -> None:
    batch, runs = picture(side), iter(range(10**6))

    def new_run() -> None:
        """The same pixels would not be stored twice under one prompt."""
        write(f"a red fox, {side} px, take {next(runs)}")

    def with_older_torch() -> None:
        with mock.patch.object(tensors, "_torch_has_lanczos", lambda: False):
            review([batch], keep_originals="none")

    old, ours, older = timed(
        lambda: baseline.thumbnails(batch),
        lambda: review([batch], keep_originals="none"),
        with_older_torch,
        before=new_run,
        repeats=5,
    )
    row(f"Thumbnails of 4 images, {side} px square", old, ours, f"{old / ours:.1f}x")
    row("the same, without torch's Lanczos", old, older, f"{old / older:.1f}x")

    def originals(images: Any) -> None:
        actions = (lambda: baseline.save_images(images, json.dumps(GRAPH)), lambda: review([images]))
        old, ours = timed(*actions, before=new_run, repeats=3)
        row(f"With originals, {len(images)} of {side} px, beside Save Image", old, ours, f"{old / ours:.1f}x")

    originals(batch[:1])
    originals(batch)
