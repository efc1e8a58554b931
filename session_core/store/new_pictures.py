"""Adding one pass's pictures to a run."""

import gzip
import json
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..model import limits
from ..model.errors import Unreadable
from ..model.picture import Record
from ..model.session import Run
from . import disk, picture_files, trash
from .originals import Originals
from .picture_files import CLIP, RECORD, STILL, THUMBNAIL, WORKFLOW, RunFolder
from .stored_session import StoredSession


@dataclass(frozen=True)
class Encoded:
    """The contents of a picture's files. Those that are empty are not written."""

    record: Record
    thumbnail: bytes = b""
    original: Sequence[bytes] = ()
    workflow: bytes = b""


def packed(graphs: Mapping[str, Any]) -> bytes:
    return gzip.compress(json.dumps(graphs).encode(), 3)


def unpacked(folder: RunFolder, prompt: int, number: int, version: str) -> bytes:
    """A picture's graphs, as JSON."""
    path = folder.existing(prompt, number, WORKFLOW, version=version)
    try:
        with disk.opened(path) as file:
            return json.dumps(json.loads(gzip.GzipFile(fileobj=file).read(limits.WORKFLOW_BYTES))).encode()
    except (OSError, EOFError, ValueError, RecursionError, zlib.error) as error:
        raise Unreadable(f"{path} is damaged ({error}). The picture's original holds the same workflow.") from None


@dataclass
class _Known:
    """What a prompt's folder held when it was last looked at."""

    next_number: int
    by_pixels: dict[str, int] = field(default_factory=dict)


class Intake:
    """Each folder is listed once, however many pictures go into it."""

    def __init__(self, stored: StoredSession, run: Run, originals: Originals) -> None:
        self._stored, self._run, self._originals = stored, run, originals
        self.library = stored.library
        self._known: dict[int, _Known] = {}
        self.without_original = 0
        """How many originals there was no room for."""

    def _look(self, folder: RunFolder, prompt: int) -> _Known:
        if prompt not in self._known:
            found = picture_files.by_number(folder.prompt(prompt))
            records = {
                number: picture_files.read_record(one[RECORD].path) for number, one in found.items() if RECORD in one
            }
            by_pixels = {record.pixels: number for number, record in records.items()}
            self._known[prompt] = _Known(folder.next_number(prompt, self._run.feedback_on(prompt)), by_pixels)
        return self._known[prompt]

    def holds(self, prompt: int, pixels: str, with_original: bool) -> bool:
        """Whether encoding these pixels can be spared. It may be asked from any thread."""
        folder = RunFolder(self._stored, self._run.number)
        number = self._known[prompt].by_pixels.get(pixels)
        wanted = [THUMBNAIL, STILL] if with_original else [THUMBNAIL]
        return number is not None and all(folder.file(prompt, number, ending).exists() for ending in wanted)

    def expect(self, prompts: Sequence[int]) -> None:
        with self._stored.locked():
            for prompt in set(prompts):
                self._look(RunFolder(self._stored, self._run.number), prompt)

    def add(self, prompt: int, picture: Encoded) -> int | None:
        """The picture's number, or None if it is in the trash. Raises Conflict if the run has been reset or deleted."""
        with self._stored.locked():
            run = self._stored.load().run(self._run.number, self._run.id)
            folder = RunFolder(self._stored, run.number)
            known = self._look(folder, prompt)
            # Another worker may be adding to the same run.
            while (path := folder.file(prompt, known.next_number, RECORD)).exists():
                known.by_pixels[picture_files.read_record(path).pixels] = known.next_number
                known.next_number += 1
            number = known.by_pixels.get(picture.record.pixels)
            if number is not None and folder.file(prompt, number).exists():
                self._keep_original(folder, prompt, number, picture)
                return number
            if not picture.thumbnail or (number is not None and self._is_trashed(folder, prompt, number)):
                return None
            self._spare_the_newcomer(run, folder, prompt)
            number = known.by_pixels[picture.record.pixels] = known.next_number
            known.next_number += 1
            self._write(folder, prompt, number, picture)
            return number

    def _is_trashed(self, folder: RunFolder, prompt: int, number: int) -> bool:
        return trash.holds(self._stored.library, picture_files.read_record(folder.file(prompt, number, RECORD)).trashed)

    def _spare_the_newcomer(self, run: Run, folder: RunFolder, prompt: int) -> None:
        """The prompt's stars were for the pictures that it had."""
        feedback = run.feedback_on(prompt)
        if feedback.rating and feedback.pictures is None:
            spread = feedback.spread(folder.numbers(prompt))
            self._stored.update_run(run.number, run.id, lambda run: run.with_feedback(prompt, spread))

    def _write(self, folder: RunFolder, prompt: int, number: int, picture: Encoded) -> None:
        """The thumbnail comes last, so that a kill never leaves half a picture on show."""
        library = self._stored.library
        for ending, data in ((RECORD, picture_files.encode_record(picture.record)), (WORKFLOW, picture.workflow)):
            if data:
                library.write_file(folder.file(prompt, number, ending), [data], durable=False)
        self._keep_original(folder, prompt, number, picture)
        library.write_file(folder.file(prompt, number), [picture.thumbnail], durable=False)
        folder.touch()

    def _keep_original(self, folder: RunFolder, prompt: int, number: int, picture: Encoded) -> None:
        if (
            picture.original
            and not (path := folder.file(prompt, number, CLIP if picture.record.video else STILL)).exists()
        ):
            self.without_original += not self._originals.keep(path, picture.original)
