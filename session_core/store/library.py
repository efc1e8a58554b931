"""A folder of sessions: where each one's files are, and reading and writing them."""

import hashlib
import logging
import os
import secrets
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import NamedTuple

from ..graph.host import Host
from ..model import names, priority
from ..model.errors import DiskFull, InvalidInput
from ..model.lru import Lru
from ..model.session import Session
from . import disk, session_file

CACHED_BYTES = 12 * 2**20
"""Of session files, beside the largest. In memory they take several times as much."""
LEAST_WEIGHT = 64 * 2**10
ABANDONED_SECONDS = 24 * 3600

log = logging.getLogger(__name__)


class Files(NamedTuple):
    """Everything that belongs to one session."""

    document: Path
    images: Path
    backup: Path


def weight(session: Session) -> int:
    return max(session.size, LEAST_WEIGHT)


class Library:
    """Safe to share between threads, and with other processes that use the same folder. Reading needs no lock."""

    def __init__(self, root: Path, host: Host | None = None) -> None:
        self.root = Path(disk.without_length_limit(Path(os.path.abspath(root))))
        self.host = host or Host()
        self.mover = disk.Mover(self.root, self.path)
        self.make_room: Callable[[int], bool] = lambda _: False
        """Frees at least so many bytes if it can, and says whether it freed any."""
        self.on_change: Callable[[str], None] = lambda _: None
        self._lock = disk.Lock(self.root / ".lock")
        self._cache: Lru[str, Session] = Lru(CACHED_BYTES)
        self._caching: dict[str, threading.RLock] = {}
        """One for each file, so that the first read of a large session holds up no other."""
        self._found: dict[str, str] = {}

    def path(self, *parts: str, under: Path | None = None) -> Path:
        """A path in the store, refused if it could lead out. `under` is a path that came from here."""
        path = under or self.root
        for part in parts:
            path = path / part
            if path.name != part or part == "..":
                raise InvalidInput(f"{part!r} is not a name inside the session folder.")
            if os.path.islink(path):
                raise InvalidInput(f"{path} is a link, and links are not followed. Put the real file or folder there.")
        return path

    @contextmanager
    def locked(self) -> Iterator[None]:
        self.path(".lock")
        with priority.urgent(), self._lock.held():
            if self.mover.interrupted:
                self.mover.finish()
            yield

    def finish_moves(self) -> None:
        """Call before reading, so as never to see what a killed or busy process has half moved."""
        if self.mover.interrupted:
            with self.locked():
                pass

    def _stems(self) -> list[str]:
        self.finish_moves()
        with disk.disk_errors(self.root):
            listed = os.listdir(self.root) if self.root.exists() else []
        return sorted(name[:-5] for name in listed if name.endswith(".json") and not name.startswith("."))

    def session_ids(self) -> list[str]:
        return [name for name in map(names.from_stem, self._stems()) if name]

    def files(self, session_id: str) -> Files:
        """Where the session is, whatever the letter case of its file, or else where it will be."""
        self.finish_moves()
        key = names.key(session_id)
        stem = self._found.get(key)
        if stem is None or not os.path.exists(os.path.join(self.root, f"{stem}.json")):
            stem = next((stem for stem in self._stems() if names.folded(names.from_stem(stem)) == key), None)
            if stem is None:
                return self._files_named(names.to_stem(session_id))
            self._found[key] = stem
        return self._files_named(stem)

    def _files_named(self, stem: str) -> Files:
        return Files(self.path(f"{stem}.json"), self.path(stem), self.path(".backups", f"{stem}.bak"))

    def free_id(self, wanted: str, suits: Callable[[Files], bool] = lambda _: False) -> str:
        """`wanted`, or else wanted-2, wanted-3 and so on: the first that is unused, or that `suits`."""
        ids = (wanted if number == 1 else names.with_ending(wanted, f"-{number}") for number in count(1))
        return next(one for one in ids if suits(files := self.files(one)) or not files.document.exists())

    def whole_version(self) -> str:
        """Changes when any session does."""
        with disk.disk_errors(self.root):
            return " ".join(disk.version(self.root / f"{stem}.json") for stem in self._stems())

    def read(self, files: Files) -> Session:
        """A session that has no file is empty. One whose file makes no sense raises Unreadable."""
        path = files.document
        with disk.disk_errors(path):
            known = self._cache.get(path.name)
            if known and known.version == disk.version(path):
                return known
            # Another thread may be about to put this very state in the cache.
            with self._caching.setdefault(path.name, threading.RLock()):
                # The version comes first: if a write slips in between, the next read sees a difference.
                version, known = disk.version(path), self._cache.get(path.name)
                if known and known.version == version:
                    return known
                try:
                    data = disk.read(path)
                except FileNotFoundError:
                    self._cache.pop(path.name)
                    return Session()
                return self._remember(path, session_file.decode(data, path, known), version, len(data))

    def write(self, files: Files, session: Session) -> Session:
        """Replace a session's file, and then its backup. Hold the lock."""
        session = session if session.identity else replace(session, identity=secrets.token_hex(8))
        chunks = session_file.encode(session)
        with self._caching.setdefault(files.document.name, threading.RLock()):
            self.write_file(files.document, chunks)
            session = self._remember(files.document, session, disk.version(files.document), sum(map(len, chunks)))
        try:
            disk.write(files.backup, chunks, durable=False, like=files.document)
        except OSError as error:
            log.warning("The backup copy could not be made: %a", error)
        return session

    def write_file(self, path: Path, chunks: Sequence[bytes], durable: bool = True) -> None:
        """A write that a full disk should not stop while there is anything less precious on it. Hold the lock."""
        try:
            with disk.disk_errors(path):
                disk.write(path, chunks, durable)
        except DiskFull:
            if not self.make_room(2 * sum(map(len, chunks))):
                raise
            disk.write(path, chunks, durable)

    def _remember(self, path: Path, session: Session, version: str, size: int) -> Session:
        # A file from before format 2 names no identity. Its version serves: a move keeps that, and a copy does not.
        identity = session.identity or hashlib.sha256(version.encode()).hexdigest()[:16]
        session = replace(session, identity=identity, version=version, size=size)
        self._cache.put(path.name, session, weight(session))
        return session

    def changed(self, session_id: str) -> None:
        self.on_change(session_id)
        self.host.announce("changed", {"session": session_id})

    def scratch(self) -> Path:
        """A folder on the store's disk for what is not finished. What a killed process left there is cleared away."""
        folder = self.path(".staging")
        folder.mkdir(parents=True, exist_ok=True)
        for left in folder.iterdir():
            with suppress(OSError):
                if left.stat().st_mtime < time.time() - ABANDONED_SECONDS:
                    disk.remove(left)
        return folder

    @contextmanager
    def staging(self) -> Iterator[Path]:
        """A folder of one's own in `scratch`."""
        with disk.disk_errors(self.root), tempfile.TemporaryDirectory(dir=self.scratch()) as folder:
            yield Path(folder)
