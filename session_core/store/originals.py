"""The room that full-size pictures take. Spare ones, which the artist has not liked, go oldest first."""

import logging
import shutil
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..model import limits
from ..model.errors import DiskFull, SessionMemoryError, Unreadable
from ..model.priority import yielding
from . import disk, picture_files
from .library import Library
from .picture_files import ORIGINALS, RECORD
from .stored_session import StoredSession

RESERVE_BYTES = 512 * 2**20
"""No original is written into the disk's last free space, which is for ratings."""
SLACK = 0.05
"""Tidying goes this far under the limit, so that it is not needed after every job."""
SURVEY_SECONDS = 600
"""Other workers, and stars that are taken back, also add to the spare bytes."""

log = logging.getLogger(__name__)


class _Original(NamedTuple):
    made: int
    size: int
    path: Path
    stored: StoredSession
    place: tuple[int, int, int]

    def is_spare(self) -> bool:
        run, prompt, number = self.place
        try:
            found = self.stored.load().runs.get(run)
        except Unreadable:
            return False
        treasured = found and found.feedback_on(prompt).treasures(number)
        return not treasured and not picture_files.read_record(self.path.with_name(f"img_{number}{RECORD}")).keep


class Originals:
    def __init__(self, library: Library) -> None:
        self._library = library
        self._spare_bytes = 0
        """At the last survey, and all that has been added since."""
        self._surveyed = -float("inf")
        self._tidying = threading.Lock()
        library.make_room = self.make_room

    def keep(self, path: Path, chunks: Sequence[bytes]) -> bool:
        """Write an original if there is room for it. Hold the lock."""
        size = sum(map(len, chunks))
        if shutil.disk_usage(self._library.root).free < size + RESERVE_BYTES:
            return False
        try:
            with disk.disk_errors(path):
                disk.write(path, chunks, durable=False)
        except DiskFull:
            return False
        self._spare_bytes += size
        return True

    def space(self) -> tuple[int, int]:
        """The bytes of all originals, and of the spare ones."""
        found = list(self._survey())
        return _total(found), _total(_spare(found))

    def tidy_soon(self) -> None:
        """In the background, so that no job waits for it."""
        if self._spare_bytes > limits.SPARE_ORIGINALS_BYTES or time.monotonic() > self._surveyed + SURVEY_SECONDS:
            self._surveyed = time.monotonic()
            threading.Thread(target=self.tidy, daemon=True).start()

    def tidy(self) -> None:
        with self._tidying:
            self._spare_bytes = 0
            try:
                found = list(self._survey())
                # Which ones are spare is in the sessions' files, and those need not be read while all would fit.
                spare = found if _total(found) <= limits.SPARE_ORIGINALS_BYTES else _spare(found)
                total = _total(spare)
                if total > limits.SPARE_ORIGINALS_BYTES:
                    total -= self._remove(spare, total - (1 - SLACK) * limits.SPARE_ORIGINALS_BYTES)
                self._spare_bytes += total
            except SessionMemoryError as error:
                log.warning("Old originals could not be removed: %a", str(error))

    def make_room(self, size: int) -> bool:
        return self._remove(_spare(list(self._survey())), max(size, RESERVE_BYTES // 8)) > 0

    def _remove(self, spare: Sequence[_Original], wanted: float) -> int:
        freed = 0
        for original in sorted(spare, key=lambda one: one.made):
            if freed >= wanted:
                break
            with original.stored.locked():
                # It may have been liked, moved or replaced since the survey.
                if original.path.exists() and original.path.stat().st_mtime_ns == original.made and original.is_spare():
                    disk.remove(original.path)
                    freed += original.size
        return freed

    def _survey(self) -> Iterator[_Original]:
        for session_id in self._library.session_ids():
            with suppress(SessionMemoryError, OSError):
                stored = StoredSession(self._library, session_id)
                for run, prompt, folder in yielding(picture_files.prompt_folders(stored.files.images)):
                    for number, files in picture_files.by_number(folder).items():
                        for file in filter(None, map(files.get, ORIGINALS)):
                            status, place = file.stat(), (run, prompt, number)
                            yield _Original(status.st_mtime_ns, status.st_size, Path(file.path), stored, place)


def _spare(originals: Sequence[_Original]) -> list[_Original]:
    return [original for original in yielding(originals) if original.is_spare()]


def _total(originals: Sequence[_Original]) -> int:
    return sum(original.size for original in originals)
