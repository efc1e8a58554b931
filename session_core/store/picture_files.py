"""The run_N/prompt_P/img_K.jpg tree. The files are the only record of which images exist."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ..model import limits
from ..model.errors import NotFound
from ..model.session import Feedback, Run
from . import disk
from .library import Store

RUN_FOLDER = re.compile(r"run_([1-9][0-9]{0,8})")
PROMPT_FOLDER = re.compile(r"prompt_([1-9][0-9]{0,3})")
IMAGE_FILE = re.compile(r"img_(0|[1-9][0-9]{0,8})\.jpg")


class Image(NamedTuple):
    number: int
    path: str
    version: str
    """After a reset the same path holds another picture; this tells them apart."""


def _numbered(folder: str | Path, pattern: re.Pattern[str]) -> list[tuple[int, os.DirEntry[str]]]:
    try:
        with os.scandir(folder) as entries:
            found = [(int(m[1]), e) for e in entries if (m := pattern.fullmatch(e.name)) and not e.is_symlink()]
    except (FileNotFoundError, NotADirectoryError):
        return []
    return sorted(found, key=lambda pair: pair[0])


def run_folder(store: Store, session_id: str, run: int) -> Path:
    return store.path(f"run_{run}", under=store.files(session_id).images)


def of_run(store: Store, session_folder: Path, run: int) -> dict[int, list[Image]]:
    """A run's images, by prompt number."""
    listing: dict[int, list[Image]] = {}
    with disk.disk_errors(session_folder):
        for prompt, folder in _numbered(store.path(f"run_{run}", under=session_folder), PROMPT_FOLDER):
            for number, file in _numbered(folder.path, IMAGE_FILE) if prompt <= limits.PROMPTS_PER_RUN else ():
                try:
                    status = file.stat()
                except FileNotFoundError:
                    continue
                image = Image(number, file.path, f"{status.st_mtime_ns:x}-{status.st_size:x}")
                listing.setdefault(prompt, []).append(image)
    return listing


def best(images: list[Image], feedback: Feedback) -> Image | None:
    """The one that the artist marked, or else the first."""
    return next((image for image in images if image.number == feedback.best_image), images[0] if images else None)


def everything_in(session_folder: Path) -> Iterator[Path]:
    """Every image of a session, relative to its folder. Links are passed over."""
    for _, run in _numbered(session_folder, RUN_FOLDER):
        for _, prompt in _numbered(run.path, PROMPT_FOLDER):
            for _, file in _numbered(prompt.path, IMAGE_FILE):
                yield Path(run.name, prompt.name, file.name)


def existing(store: Store, session_id: str, run: int, prompt: int, number: int) -> Path:
    path = store.path(f"prompt_{prompt}", f"img_{number}.jpg", under=run_folder(store, session_id, run))
    if not path.is_file():
        raise NotFound(f"Run {run}, prompt {prompt} has no image {number}. Open the run again to see its images.")
    return path


def next_path(store: Store, session_id: str, run: Run, prompt: int) -> Path:
    """Where a prompt's next image goes. Raises if the run has been reset or deleted. Hold the lock."""
    files = store.files(session_id)
    store.load_from(files).run(run.number, run.id)
    folder = store.path(f"run_{run.number}", f"prompt_{prompt}", under=files.images)
    taken = _numbered(folder, IMAGE_FILE)
    return store.path(f"img_{taken[-1][0] + 1 if taken else 0}.jpg", under=folder)


def add(store: Store, session_id: str, run: Run, prompt: int, jpeg: bytes) -> None:
    with store.locked():
        disk.write(next_path(store, session_id, run, prompt), [jpeg], durable=False)
