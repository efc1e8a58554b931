"""Calling the real node classes with the least typing."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor

import torch
from PIL import Image

from comfyui_session_memory import comfy_host
from comfyui_session_memory.context_manager import ContextManager
from comfyui_session_memory.session_core.store import reviewing
from comfyui_session_memory.session_core.store.library import Library
from comfyui_session_memory.session_core.store.picture_files import RunFolder
from comfyui_session_memory.session_core.store.stored_session import StoredSession
from comfyui_session_memory.session_memory import FeedbackEditor, Reader, Writer

TWO = "PROMPT 1: a red fox\nPROMPT 2: a grey owl"


def stored(session="s"):
    return StoredSession(comfy_host.studio.library, session)


def another_worker(session="s"):
    return StoredSession(Library(comfy_host.studio.library.root), session)


def load(session="s"):
    return stored(session).load()


def write(prompt=TWO, summary="", session="s", max_runs=0):
    return Writer().write([session], prompt if isinstance(prompt, list) else [prompt], [summary], [max_runs])


def read(session="s", reset=False, max_runs=0, **options):
    return Reader().read(session, reset, max_runs, **options)


def start_review(batches=(), session="s", **settings):
    """In a thread: it may pause, and Playwright keeps an event loop running in the main one."""
    lists = {name: [value] for name, value in settings.items()}
    pool = ThreadPoolExecutor(1)
    future = pool.submit(lambda: asyncio.run(FeedbackEditor().review([session], list(batches), **lists))[0])
    pool.shutdown(wait=False)
    return future


def review(batches=(), session="s", **settings):
    return start_review(batches, session, **settings).result(60)


def context(path, mode="Read_Context", text="", count=2, reset=False):
    return ContextManager().manage(str(path), count, mode, reset, text)["result"][0]


def append(path, text, count=2):
    return context(path, "Append_and_Prune", text, count)


def rate(run, prompt, rating=None, session="s", **fields):
    fields = fields if rating is None else {"rating": rating, **fields}
    reviewing.save_feedback(stored(session), run, {str(prompt): fields})


def judge(run, prompt, picture, rating=None, session="s", **fields):
    rate(
        run,
        prompt,
        session=session,
        pictures={str(picture): fields if rating is None else {"rating": rating, **fields}},
    )


def greys(*levels, size=16):
    return torch.stack([torch.full((size, size, 3), (level + 0.5) / 255) for level in levels])


def grey_of(file):
    with Image.open(file) as image:
        return image.convert("L").getpixel((2, 2))


def stored_greys(run, session="s"):
    folder = RunFolder(stored(session), run)
    return {n: [grey_of(folder.file(n, one.number)) for one in found] for n, found in folder.pictures().items()}


def document(session="s"):
    return json.loads(comfy_host.studio.library.files(session).document.read_bytes())
