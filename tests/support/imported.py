"""Imported runs as an import leaves them, made without decoding anything."""

import hashlib
import os
import secrets

from PIL import Image

from comfyui_session_memory.session_core.model.feedback import Feedback, Verdict
from comfyui_session_memory.session_core.model.picture import Record
from comfyui_session_memory.session_core.model.session import Run
from comfyui_session_memory.session_core.store import picture_files, previews
from comfyui_session_memory.session_core.store.original_files import Link

from .nodes import stored

KINDS = {".png": picture_files.STILL, ".jpg": picture_files.JPEG, ".webp": picture_files.WEBP}


def add_imported(count, text=lambda number: "", stars=0, originals=(), side=64, session="s"):
    """`count` pictures in runs of 24, each under a prompt of its own. The first ones link to `originals`."""
    target, thumbnails, links = stored(session), {}, {path: _link(path).encoded() for path in set(originals)}

    def add_picture(folder, original):
        folder.mkdir(parents=True)
        (folder / "img_0.json").write_bytes(picture_files.encode_record(Record(secrets.token_hex(16))))
        if original:
            (folder / "img_0.link").write_bytes(links[original])
        if (first := thumbnails.setdefault(original, folder / "img_0.jpg")).exists():
            os.link(first, folder / "img_0.jpg")
        else:
            (previews.read(original, side) if original else Image.new("RGB", (48, 32), "teal")).save(first)

    def change(now):
        for start in range(0, count, 24):
            numbers, run = range(start, min(start + 24, count)), now.run_count + 1
            folder = picture_files.RunFolder(target, run)
            for prompt, number in enumerate(numbers, 1):
                add_picture(folder.prompt(prompt), originals[number] if number < len(originals) else None)
            feedback = {n + 1: Feedback(pictures={0: Verdict(stars)}) for n in range(len(numbers)) if stars}
            texts = tuple(map(text, numbers))
            now = now.with_run(Run(run, secrets.token_hex(8), texts=texts, feedback=feedback, imported=True))
        return now

    target.update(change)


def _link(path):
    status, digest = path.stat(), hashlib.sha256(path.read_bytes()).hexdigest()
    return Link(str(path), KINDS[path.suffix], status.st_size, status.st_mtime_ns, digest)
