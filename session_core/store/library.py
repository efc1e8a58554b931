"""A folder of sessions: where each one's files are, and loading and changing it."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import NamedTuple

from ..model import names
from ..model.errors import InvalidInput, NotFound
from ..model.session import Session
from . import disk, session_file

CACHED_SESSIONS = 8


class Files(NamedTuple):
    """Everything that belongs to one session."""

    document: Path
    images: Path
    backup: Path


@dataclass
class _Cached:
    session: Session = field(default_factory=Session)
    file: disk.BackedUpFile = field(default_factory=disk.BackedUpFile)


class Store:
    """Safe to share between threads, and with other processes that use the same folder. Reading takes no lock."""

    def __init__(self, root: Path, on_change: Callable[[str], None] = lambda _: None) -> None:
        self.root = root.absolute()
        self.on_change = on_change
        self.mover = disk.Mover(self.root, self.path)
        self._lock = disk.Lock(self.root / ".lock")
        self._cache: dict[str, _Cached] = {}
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
        with self._lock.held():
            if self.mover.interrupted:
                self.mover.finish()
            yield

    def _stems(self) -> list[str]:
        self.finish_moves()
        with disk.disk_errors(self.root):
            listed = os.listdir(self.root) if self.root.exists() else []
        return sorted(name[:-5] for name in listed if name.endswith(".json") and not name.startswith("."))

    def finish_moves(self) -> None:
        """Call before reading, so as never to see what a killed or busy process has half moved."""
        if self.mover.interrupted:
            with self.locked():
                pass

    def session_ids(self) -> list[str]:
        return [name for name in map(names.from_stem, self._stems()) if name]

    def files(self, session_id: str) -> Files:
        """Where the session is, whatever the letter case of its file, or else where it will be."""
        self.finish_moves()
        key = names.key(session_id)
        stem = self._found.get(key)
        if stem is None or not os.path.exists(os.path.join(self.root, f"{stem}.json")):
            stem = next((stem for stem in self._stems() if names.from_stem(stem).casefold() == key), None)
            if stem is None:
                return self._files_named(names.to_stem(session_id))
            self._found[key] = stem
        return self._files_named(stem)

    def _files_named(self, stem: str) -> Files:
        return Files(self.path(f"{stem}.json"), self.path(stem), self.path(".backups", f"{stem}.bak"))

    def existing(self, session_id: str) -> Files:
        files = self.files(session_id)
        if not files.document.exists():
            raise NotFound(f"There is no session {names.clean(session_id)!r}. Choose one from the list of sessions.")
        return files

    def free_id(self, wanted: str, suits: Callable[[Files], bool] = lambda _: False) -> str:
        """`wanted`, or else wanted-2, wanted-3 and so on: the first that is unused, or that `suits`."""
        for number in count(1):
            session_id = wanted if number == 1 else f"{wanted[:100]}-{number}"
            files = self.files(session_id)
            if suits(files) or not files.document.exists():
                return session_id
        raise AssertionError

    def version(self, session_id: str) -> str:
        with disk.disk_errors(self.root):
            return disk.version(self.files(session_id).document)

    def whole_version(self) -> str:
        """Changes when any session does."""
        with disk.disk_errors(self.root):
            return " ".join(disk.version(self.root / f"{stem}.json") for stem in self._stems())

    def load(self, session_id: str) -> Session:
        """A session that has no file is empty. One whose file makes no sense raises Unreadable."""
        return self.load_from(self.files(session_id))

    def load_from(self, files: Files) -> Session:
        cached = self._cached(files)
        session = cached.session
        with disk.disk_errors(files.document):
            # The version is read first: if a write slips in between, the next load sees a difference and reads again.
            version = disk.version(files.document)
            if not version:
                return Session()
            if version != session.version:
                session = session_file.decode(files.document.read_bytes(), files.document, session)
                session = cached.session = replace(session, version=version)
        return session

    def update(self, session_id: str, change: Callable[[Session], Session]) -> Session:
        """Apply `change` to what is on the disk now. Returning the same Session writes nothing."""
        with self.locked():
            files = self.files(session_id)
            before = self.load_from(files)
            after = change(before)
            if after is before:
                return before
            cached = self._cached(files)
            cached.file.write(files.document, files.backup, session_file.encode(after))
            after = cached.session = replace(after, version=disk.version(files.document))
        self.on_change(session_id)
        return after

    def _cached(self, files: Files) -> _Cached:
        name = files.document.name
        cached = self._cache[name] = self._cache.pop(name, None) or _Cached()
        for oldest in list(self._cache)[:-CACHED_SESSIONS]:
            self._cache.pop(oldest, None)
        return cached
