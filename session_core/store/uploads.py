"""The files that a page has announced for an import, as they come in one by one."""

import queue
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ..model import limits
from . import disk, sources
from .library import Library
from .sources import Coming, Skipped, Source

PATIENCE_SECONDS = 30
CUT_SHORT = "The browser could not read all of it. It may have been moved or changed."


class Announced(NamedTuple):
    name: str
    """With the folders that it is in, if a folder was dropped."""
    size: int


class Uploads:
    def __init__(self, library: Library, files: Sequence[Announced]) -> None:
        self.wanted: dict[int, Announced] = {}
        """Those yet to come, by their places in the list."""
        self.skipped: list[Skipped] = []
        most = min(limits.PICTURE_BYTES, library.host.upload_limit)
        for number, file in enumerate(files):
            path = PurePosixPath(file.name)
            if len(path.parts) > 1 and (sources.is_ignored(path.name) or any(p.startswith(".") for p in path.parts)):
                continue
            if fault := sources.fault_in_size(file.size, most) if sources.is_picture(file.name) else sources.WRONG_KIND:
                self.skipped.append(Skipped(file.name, fault))
            else:
                self.wanted[number] = file
        self.total = len(self.wanted) + len(self.skipped)
        self.heard_at = time.monotonic()
        self._arrived: queue.SimpleQueue[Source | Skipped] = queue.SimpleQueue()
        self._coming = len(self.wanted)
        with disk.disk_errors(library.root):
            self.folder = Path(tempfile.mkdtemp(dir=library.scratch()))

    def arrived(self, number: int, path: Path) -> None:
        """A file that is sent twice counts once."""
        if file := self.wanted.pop(number, None):
            is_whole = disk.size(path) == file.size
            self._arrived.put(Source(file.name, str(path), True) if is_whole else Skipped(file.name, CUT_SHORT))

    def files(self) -> Iterator[Coming]:
        """None while waiting. It ends early if the page has gone quiet, as it does when it is closed."""
        while self._coming:
            try:
                source = self._arrived.get(timeout=0.2)
                self._coming -= 1
            except queue.Empty:
                source = None
                if time.monotonic() > self.heard_at + PATIENCE_SECONDS:
                    return
            yield source
