"""What a session already has or once had, so that an import adds only what is new.

Each commit of an import adds a line to a file in the session's folder. It saves reading files and records again, and
it remembers pictures whose runs have been deleted. Without it, the pictures' records tell the rest.
"""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..model.priority import yielding
from . import disk, picture_files, trash
from .picture_files import LEDGER, MEDIA_TYPES, RECORD, THUMBNAIL
from .stored_session import StoredSession


class Seen(NamedTuple):
    """A file that has been read."""

    stamp: str
    """A hash of its path, size and time."""
    sha256: str
    kind: str
    pixels: str


class Place(NamedTuple):
    run_id: str
    prompt: int
    number: int


class Ledger:
    def __init__(self, stored: StoredSession) -> None:
        self._stored = stored
        self.files: dict[str, Seen] = {}
        """From earlier imports, by stamp and by SHA-256."""
        self.places: dict[str, Place] = {}
        """By pixels. The picture may have been deleted from there."""
        session, library = stored.load(), stored.library
        with disk.disk_errors(stored.files.images):
            listed = self._read()
            for run in yielding(session.runs.values()):
                if run.id not in listed:
                    self._read_records(run.id, picture_files.RunFolder(stored, run.number).path)
            for item_id, item in trash.items(library).items():
                if item.kind == "run" and item.identity == session.identity and item.run_id not in listed:
                    self._read_records(item.run_id, trash.contents(library, item_id).images)

    def forget_deleted(self) -> None:
        """So that they can come in again."""
        numbers, images = {run.id: run.number for run in self._stored.load().runs.values()}, self._stored.files.images

        def is_there(run_id: str, prompt: int, number: int) -> bool:
            parts = f"run_{numbers.get(run_id)}", f"prompt_{prompt}", f"img_{number}{THUMBNAIL}"
            return os.path.exists(os.path.join(images, *parts))

        self.places = {pixels: place for pixels, place in yielding(self.places.items()) if is_there(*place)}
        self.files = {key: seen for key, seen in self.files.items() if seen.pixels in self.places}

    @property
    def _path(self) -> Path:
        return self._stored.library.path(LEDGER, under=self._stored.files.images)

    def _read(self) -> set[str]:
        """Returns the ids of the runs that it lists whole."""
        runs: set[str] = set()
        with suppress(FileNotFoundError), open(self._path, "rb") as file:
            for line in yielding(file):
                # A kill may have cut a line short.
                with suppress(ValueError, TypeError, KeyError):
                    fields = json.loads(line)
                    for *texts, run_id, prompt, number in fields["files"]:
                        self._note(Seen(*map(str, texts)), Place(str(run_id), int(prompt), int(number)))
                    runs.update(fields["runs"])
        return runs

    def _note(self, seen: Seen, place: Place) -> None:
        if seen.kind in MEDIA_TYPES:
            self.files[seen.stamp] = self.files[seen.sha256] = seen
            self.places[seen.pixels] = place

    def _read_records(self, run_id: str, run_folder: Path) -> None:
        for prompt, folder in picture_files.prompts_in(run_folder):
            for number, files in picture_files.by_number(folder).items():
                if RECORD in files and (pixels := picture_files.read_record(files[RECORD].path).pixels):
                    self.places.setdefault(pixels, Place(run_id, prompt, number))

    def add(self, run_ids: Sequence[str], files: Sequence[Seen]) -> None:
        """Hold the lock, and write the session first."""
        if rows := [[*seen, *self.places[seen.pixels]] for seen in files if seen.stamp not in self.files]:
            disk.append(self._path, b"\n" + json.dumps({"runs": run_ids, "files": rows}).encode())
