"""An artist's old picture files, and importing them."""

import json
import threading
from pathlib import Path

from PIL import Image
from PIL.PngImagePlugin import PngInfo

from comfyui_session_memory.session_core.store import arrivals, importing
from comfyui_session_memory.session_core.store.picture_files import RunFolder

from . import eventually
from .graphs import node
from .nodes import grey_of, load, stored


def graph_of(prompt, seed=7):
    return {
        "1": node("CheckpointLoaderSimple", ckpt_name="model.safetensors"),
        "2": node("CLIPTextEncode", clip=["1", 1], text=prompt),
        "3": node("CLIPTextEncode", clip=["1", 1], text="blur"),
        "4": node("EmptyLatentImage", width=16, height=16, batch_size=1),
        "5": node("KSampler", model=["1", 0], positive=["2", 0], negative=["3", 0], latent_image=["4", 0], seed=seed),
        "6": node("VAEDecode", samples=["5", 0], vae=["1", 2]),
        "7": node("SaveImage", images=["6", 0], filename_prefix="ComfyUI"),
    }


def save(path, grey, prompt="", size=(16, 16), **options):
    """A plain picture, with ComfyUI's graph if it has a prompt."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if prompt:
        options["pnginfo"] = PngInfo()
        options["pnginfo"].add_text("prompt", json.dumps(graph_of(prompt)))
    Image.new("RGB", size, (grey,) * 3).save(path, **options)
    return path


def fill(folder, count, prompt="", size=(16, 16)):
    """Their greys are 0, 1, 2 and so on. A {} in the prompt takes that number."""
    return [save(folder / f"picture_{grey}.png", grey, prompt.format(grey), size) for grey in range(count)]


def bring_in(folder, rating=0, session="s"):
    """Returns how it went."""
    job = importing.Import(stored(session), "", rating)
    job.run(lambda: job.of_folder(Path(folder).resolve()))
    return job.progress


def counts(progress):
    assert (progress.state, progress.done) == ("done", progress.total), progress
    return progress.added, progress.known, len(progress.skipped)


def pictures(session="s"):
    folders = [RunFolder(stored(session), run) for run in load(session).runs]
    return [picture for folder in folders for listed in folder.pictures().values() for picture in listed]


def greys_in(session="s"):
    return [grey_of(picture.path) for picture in pictures(session)]


def stars_in(session="s"):
    return [prompt.rating for run in load(session).runs.values() for prompt in run.prompts]


def snapshot(folder):
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*") if path.is_file()}


def ended(api, job):
    return eventually(lambda: next((one for one in api.get("jobs")["ended"] if one["job"] == job["job"]), None))


def hold_at(monkeypatch, name):
    """An import commits each picture at once, and waits before reading the file of that name. Returns what frees it."""
    freed, read = threading.Event(), arrivals.read

    def held(source, *rest):
        assert source.name != name or freed.wait(60)
        return read(source, *rest)

    monkeypatch.setattr(arrivals, "read", held)
    for constant in ("COMMIT_SECONDS", "WORK_PER_WRITE", "FILLING_SECONDS"):
        monkeypatch.setattr(importing, constant, 0)
    return freed.set


def drop(page, target, *paths):
    """As from a file manager, through the browser's own handling of a drag."""
    box, browser = target.bounding_box(), page.context.new_cdp_session(page)
    data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    where = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
    for step in ("dragEnter", "dragOver", "drop"):
        browser.send("Input.dispatchDragEvent", {"type": step, "data": data, **where})
