"""Probe nodes for jobs that fail, wait, loop and compute."""

import os
import time

import comfy.model_management
import torch
from comfy_execution.graph_utils import GraphBuilder


class Gate:
    """Passes images on: `count` of each, a grey apart. It fails, or waits for a file, when told to."""

    CATEGORY, FUNCTION, RETURN_TYPES = "probes", "call", ("IMAGE",)

    @classmethod
    def INPUT_TYPES(cls):
        return {"required": {"image": ("IMAGE", {}), "until": ("STRING", {}), "count": ("INT", {})}}

    def call(self, image, until, count):
        if until == "fail":
            raise RuntimeError("out of memory")
        if until:
            open(f"{until}.waiting", "w").close()
        while until and not os.path.exists(until):
            comfy.model_management.throw_exception_if_processing_interrupted()
            time.sleep(0.02)
        return (torch.cat([image + at / 255 for at in range(count)]),)


class Sum:
    CATEGORY, FUNCTION, RETURN_TYPES = "probes", "call", ("INT",)

    @classmethod
    def INPUT_TYPES(cls):
        return {"required": {"value": ("INT", {}), "other": ("INT", {})}}

    def call(self, value, other):
        return (value + other,)


class Captioner:
    """Returns a Python list on a STRING socket."""

    CATEGORY, FUNCTION, RETURN_TYPES = "probes", "call", ("STRING",)

    @classmethod
    def INPUT_TYPES(cls):
        return {"required": {}}

    def call(self):
        return (["a fox", "an owl"],)


class Turns:
    """A loop: it expands into a Writer, a sampler and an Editor for each of two turns."""

    CATEGORY, FUNCTION, RETURN_TYPES, OUTPUT_NODE = "probes", "call", (), True

    @classmethod
    def INPUT_TYPES(cls):
        return {"required": {"session": ("STRING", {}), "wired": ("BOOLEAN", {}), "turn": ("INT", {})}}

    def call(self, session, wired, turn):
        graph = GraphBuilder()
        writer = graph.node("SessionMemory_Writer", session_id=session, prompt=f"fox {turn}", summary="", max_runs=0)
        sampler = graph.node("ProbeSampler", text=f"fox {turn}", seed=10 * turn, ckpt_name="model.safetensors")
        graph.node(
            "SessionMemory_FeedbackEditor",
            session_id=writer.out(1) if wired else session,
            mode="non_blocking",
            num_prompts=0,
            batch_count=1,
            thumbnail_images=sampler.out(0),
        )
        if turn < 2:
            graph.node("ProbeTurns", session=session, wired=wired, turn=turn + 1)
        return {"result": (), "expand": graph.finalize()}


NODE_CLASS_MAPPINGS = {f"Probe{node.__name__}": node for node in (Gate, Sum, Captioner, Turns)}
