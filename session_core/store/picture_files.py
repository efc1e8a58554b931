"""The run_N/prompt_P/img_K tree. A picture exists if its thumbnail does; all else that it has lies beside that."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..model import limits
from ..model.errors import NotFound
from ..model.feedback import Feedback
from ..model.picture import Picture, Record
from ..model.recipe import Recipe
from ..model.session import Run
from . import disk
from .fields import present, take
from .stored_session import StoredSession

THUMBNAIL, RECORD, WORKFLOW, LINK = ".jpg", ".json", ".workflow.json.gz", ".link"
STILL, CLIP, JPEG, WEBP = ORIGINALS = (".png", ".mp4", ".original.jpg", ".webp")
MEDIA_TYPES = {STILL: "image/png", CLIP: "video/mp4", JPEG: "image/jpeg", WEBP: "image/webp"}
ENDINGS = (THUMBNAIL, RECORD, WORKFLOW, LINK, *ORIGINALS)
LEDGER = ".imported"
UNFINISHED = ".unfinished"
"""In the folder of an imported run, until the session's file has that run."""

RUN_FOLDER = re.compile(r"run_([1-9][0-9]{0,8})")
PROMPT_FOLDER = re.compile(r"prompt_([1-9][0-9]{0,3})")
PICTURE_FILE = re.compile(rf"img_(0|[1-9][0-9]{{0,8}})({'|'.join(map(re.escape, ENDINGS))})")

Entry = os.DirEntry[str]


def _matching(folder: str | Path, pattern: re.Pattern[str]) -> list[tuple[re.Match[str], Entry]]:
    """In the order of their numbers. Links are passed over."""
    try:
        with os.scandir(folder) as entries:
            found = [(match, e) for e in entries if (match := pattern.fullmatch(e.name)) and not e.is_symlink()]
    except (FileNotFoundError, NotADirectoryError):
        return []
    return sorted(found, key=lambda pair: int(pair[0][1]))


def by_number(prompt_folder: str | Path) -> dict[int, dict[str, Entry]]:
    """For each number in use, its files by their endings."""
    found: dict[int, dict[str, Entry]] = {}
    for match, entry in _matching(prompt_folder, PICTURE_FILE):
        found.setdefault(int(match[1]), {})[match[2]] = entry
    return found


def prompt_folders(session_folder: Path) -> Iterator[tuple[int, int, Path]]:
    """Each with the numbers of its run and prompt."""
    for run, run_folder in _matching(session_folder, RUN_FOLDER):
        for prompt, folder in prompts_in(run_folder.path):
            yield int(run[1]), prompt, folder


def prompts_in(run_folder: str | Path) -> list[tuple[int, Path]]:
    return [(int(prompt[1]), Path(folder.path)) for prompt, folder in _matching(run_folder, PROMPT_FOLDER)]


def everything_in(session_folder: Path) -> list[Path]:
    """Every file of every picture of a session, and its ledger, relative to its folder."""
    folders = (folder for _, _, folder in prompt_folders(session_folder))
    paths = [Path(*folder.parts[-2:], file.name) for folder in folders for _, file in _matching(folder, PICTURE_FILE)]
    ledger = session_folder / LEDGER
    return [*paths, Path(LEDGER)] if ledger.is_file() and not ledger.is_symlink() else paths


def is_picture_file(parts: tuple[str, ...]) -> bool:
    patterns = (RUN_FOLDER, PROMPT_FOLDER, PICTURE_FILE)
    return len(parts) >= 3 and all(pattern.fullmatch(part) for pattern, part in zip(patterns, parts[-3:], strict=True))


def encode_record(record: Record) -> bytes:
    optional = present(settings=record.recipe.settings, video=record.video, keep=record.keep, trashed=record.trashed)
    return json.dumps({"pixels": record.pixels, "seed": record.recipe.seed, **optional}).encode()


def read_record(path: Path | str) -> Record:
    """A picture is shown and rated even if its record is missing or damaged."""
    with suppress(FileNotFoundError, ValueError, TypeError, RecursionError):
        fields: dict[str, Any] = {**json.loads(disk.read(path), parse_constant=lambda _: None)}
        seed = fields.get("seed")
        recipe = Recipe(seed if type(seed) is int else None, take(fields, "settings", {}))
        video, keep = take(fields, "video", False), take(fields, "keep", False)
        return Record(take(fields, "pixels", ""), recipe, video, keep, take(fields, "trashed", ""))
    return Record()


class RunFolder:
    """The pictures of one run."""

    def __init__(self, stored: StoredSession, run: int) -> None:
        self._library, self._run = stored.library, run
        self.path = stored.library.path(f"run_{run}", under=stored.files.images)

    def prompt(self, prompt: int) -> Path:
        return self._library.path(f"prompt_{prompt}", under=self.path)

    def file(self, prompt: int, number: int, ending: str = THUMBNAIL) -> Path:
        return self._library.path(f"img_{number}{ending}", under=self.prompt(prompt))

    def existing(self, prompt: int, number: int, *endings: str, version: str = "") -> Path:
        """The first of a picture's files that is there; by default its thumbnail. `version` says which picture."""
        with suppress(FileNotFoundError, NotADirectoryError):
            if version in ("", _version(self.file(prompt, number).stat())):
                for path in (self.file(prompt, number, ending) for ending in endings or [THUMBNAIL]):
                    if path.is_file():
                        return path
        raise self._missing(prompt, number, "such file for image" if endings else "image")

    def picture(self, prompt: int, number: int, version: str = "") -> Picture:
        with disk.disk_errors(self.path):
            files = by_number(self.prompt(prompt)).get(number, {})
            if THUMBNAIL in files and version in ("", _version(files[THUMBNAIL].stat())):
                return _picture(prompt, number, files)
        raise self._missing(prompt, number, "image")

    def _missing(self, prompt: int, number: int, what: str) -> NotFound:
        return NotFound(
            f"Run {self._run}, prompt {prompt} has no {what} {number}. Open the run again to see its images."
        )

    def numbers(self, prompt: int) -> list[int]:
        return [number for number, files in by_number(self.prompt(prompt)).items() if THUMBNAIL in files]

    def next_number(self, prompt: int, feedback: Feedback) -> int:
        """Past those of deleted pictures too, which leave a record behind, and past any that has stars."""
        marked = [] if feedback.best_image is None else [feedback.best_image]
        return max([-1, *by_number(self.prompt(prompt)), *(feedback.pictures or ()), *marked]) + 1

    def pictures(self) -> dict[int, list[Picture]]:
        """By prompt number."""
        listing: dict[int, list[Picture]] = {}
        with disk.disk_errors(self.path):
            for match, folder in _matching(self.path, PROMPT_FOLDER):
                if (prompt := int(match[1])) <= limits.PROMPTS_PER_RUN and (found := _pictures(prompt, folder.path)):
                    listing[prompt] = found
        return listing

    def pictures_of(self, prompt: int) -> list[Picture]:
        with disk.disk_errors(self.path):
            return _pictures(prompt, self.prompt(prompt))

    def touch(self) -> None:
        """Call when a picture has come or gone, so that `catalogue` notices."""
        disk.touch(self.path)


def catalogue(stored: StoredSession, run: Run) -> dict[int, list[Picture]]:
    """`RunFolder.pictures`, read again only when one has come or gone. It is cheap enough to ask of every run."""
    folder = f"{stored.files.images}{os.sep}run_{run.number}"
    try:
        stamp = folder, os.stat(folder).st_mtime_ns
    except OSError:
        return {}
    known = run.memo.get(catalogue)
    if known is None or known[0] != stamp:
        known = run.memo[catalogue] = (stamp, RunFolder(stored, run.number).pictures())
    return known[1]


def _version(thumbnail: os.stat_result) -> str:
    return f"{thumbnail.st_mtime_ns:x}-{thumbnail.st_size:x}"


def _pictures(prompt: int, folder: str | Path) -> list[Picture]:
    found: list[Picture] = []
    for number, files in by_number(folder).items():
        with suppress(FileNotFoundError):
            if THUMBNAIL in files:
                found.append(_picture(prompt, number, files))
    return found


def _picture(prompt: int, number: int, files: dict[str, Entry]) -> Picture:
    original = next((ending for ending in (*ORIGINALS, LINK) if ending in files), "")
    record = read_record(files[RECORD].path) if RECORD in files else Record()
    return Picture(
        prompt, number, files[THUMBNAIL].path, _version(files[THUMBNAIL].stat()), original, WORKFLOW in files, record
    )
