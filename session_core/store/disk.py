"""The only code that writes a session, context or image file.

The contract:
- A file is replaced whole or not at all, and is on the disk before the call returns.
- A lock holds across threads and processes, and is released if its holder dies.
- Several moves made together all happen, even if the process is killed between them.
- A refusal by the disk is a StorageFailure that names the path and the cause.
"""

import errno
import json
import logging
import os
import shutil
import threading
import time
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeVar

from filelock import FileLock, Timeout

from ..model.errors import StorageFailure

LOCK_SECONDS = 60
BUSY_SECONDS = 3.0
BUFFER_BYTES = 256 * 1024

log = logging.getLogger(__name__)
Result = TypeVar("Result")

_ADVICE = {
    errno.ENOSPC: "The disk is full: free some space and try again.",
    errno.EROFS: "The disk is read-only: make it writable and try again.",
    errno.EACCES: "Check that the folder is writable and that no other program holds the file, then try again.",
}


@contextmanager
def disk_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        advice = _ADVICE.get(error.errno or 0, "Check the disk and the folder, then try again.")
        raise StorageFailure(f"Could not use {error.filename or path}: {error.strerror or error}. {advice}") from error


class Lock:
    """Re-entrant. Threads queue on a plain lock, so that only other processes need polling."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._threads = threading.RLock()
        self._file = FileLock(path)

    @contextmanager
    def held(self) -> Iterator[None]:
        with self._threads, disk_errors(self._path.parent):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            try:
                self._file.acquire(LOCK_SECONDS, poll_interval=0.002)
            except Timeout:
                raise StorageFailure(f"Another program has held {self._path} for a minute. Try again.") from None
            try:
                yield
            finally:
                self._file.release()


def _patiently(action: Callable[[], Result]) -> Result:
    """Windows refuses while a virus scanner, an indexer or another reader has the file open."""
    deadline = time.monotonic() + BUSY_SECONDS
    while time.monotonic() < deadline:
        with suppress(PermissionError):
            return action()
        time.sleep(0.02)
    return action()


def version(path: Path) -> str:
    """Differs for every state of a file; empty if there is none. The tail tells writes apart on coarse clocks."""
    try:
        with _patiently(lambda: open(path, "rb", buffering=0)) as file:
            status = os.fstat(file.fileno())
            file.seek(max(0, status.st_size - 64))
            return f"{status.st_ino:x}-{status.st_size:x}-{status.st_mtime_ns:x}-{zlib.crc32(file.read(64)):x}"
    except FileNotFoundError:
        return ""


def write(path: Path, chunks: Iterable[bytes], durable: bool = True) -> None:
    """Replace a file. The caller holds a lock, so a killed writer's temporary file is simply reused."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{path.name}.tmp")
    temporary.unlink(missing_ok=True)
    try:
        _finish_as(path, open(temporary, "xb", buffering=BUFFER_BYTES), chunks, durable)  # noqa: SIM115
    except BaseException:
        with suppress(OSError):
            temporary.unlink()
        raise


def _finish_as(path: Path, file: BinaryIO, chunks: Iterable[bytes], durable: bool) -> None:
    """Write the rest of an open file, then put it in the place of `path`."""
    with file:
        file.writelines(chunks)
        file.truncate()
        if durable:
            os.fsync(file.fileno())
    with suppress(OSError):
        shutil.copymode(path, file.name)
    _stamp(file.name)
    _patiently(lambda: os.replace(file.name, path))
    if durable:
        _sync_folder(path.parent)


def _stamp(path: Path | str) -> None:
    """The kernel's clock ticks coarsely. A precise time lets an edit in the same tick be noticed."""
    with suppress(OSError):
        os.utime(path, ns=(time.time_ns(), time.time_ns()))


def _sync_folder(folder: Path) -> None:
    # Windows and some network file systems cannot sync a folder.
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@contextmanager
def _freed_later(path: Path) -> Iterator[None]:
    """Freeing a replaced file's blocks takes a quarter of a write. Held open, they are freed by whoever closes it."""
    # Windows would refuse to replace it.
    held = os.open(path, os.O_RDONLY) if os.name == "posix" and path.exists() else None
    try:
        yield
    finally:
        if held is not None:
            threading.Thread(target=os.close, args=(held,)).start()


class BackedUpFile:
    """A file, and a copy of it for when it is damaged from outside.

    The copy is also the head start for the next write. It is already on the disk, so only the chunks from the first
    changed one need writing and syncing before it takes the file's place. Then a new copy is made.
    """

    def __init__(self) -> None:
        self._chunks: Sequence[bytes] = ()
        self._copy_version = ""

    def write(self, path: Path, copy: Path, chunks: Sequence[bytes]) -> None:
        # A copy with a second hard link is also part of someone's snapshot, which must not change.
        if self._copy_version and self._copy_version == version(copy) and copy.stat().st_nlink == 1:
            same = next((at for at, (old, new) in enumerate(zip(self._chunks, chunks, strict=False)) if old != new), 0)
            try:
                with _freed_later(path):
                    file = _patiently(lambda: open(copy, "r+b", buffering=BUFFER_BYTES))  # noqa: SIM115
                    file.seek(sum(map(len, chunks[:same])))
                    _finish_as(path, file, chunks[same:], durable=True)
            except OSError:
                self._copy(copy, self._chunks)
                raise
        else:
            write(path, chunks)
        self._copy(copy, chunks)

    def _copy(self, copy: Path, chunks: Sequence[bytes]) -> None:
        self._copy_version = ""
        try:
            copy.parent.mkdir(exist_ok=True)
            copy.unlink(missing_ok=True)
            with open(copy, "xb", buffering=BUFFER_BYTES) as file:
                file.writelines(chunks)
                file.flush()
                if hasattr(os, "posix_fadvise"):
                    # Starts the copy on its way to the disk without waiting for it.
                    os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
            _stamp(copy)
            self._chunks, self._copy_version = chunks, version(copy)
        except OSError as error:
            log.warning("The backup copy could not be made: %a", error)


class Mover:
    """Moves within one folder that belong together. Use it under that folder's lock."""

    def __init__(self, root: Path, resolve: Callable[..., Path]) -> None:
        self._root, self._resolve = root, resolve
        self._plan = root / ".moving"

    def move(self, moves: Sequence[tuple[Path, Path]]) -> None:
        """Sources that do not exist are passed over. A refusal undoes the moves already made."""
        moves = [(source, target) for source, target in moves if source.exists()]
        plan = [[path.relative_to(self._root).parts for path in move] for move in moves]
        write(self._plan, [json.dumps(plan).encode()])
        try:
            _rename_all(moves)
        except OSError:
            _rename_all([(target, source) for source, target in reversed(moves)])
            self._plan.unlink()
            raise
        self._plan.unlink()

    @property
    def interrupted(self) -> bool:
        return os.path.exists(self._plan)

    def finish(self) -> None:
        """Complete the moves of a process that was killed."""
        plan = json.loads(self._plan.read_bytes())
        _rename_all([(self._resolve(*source), self._resolve(*target)) for source, target in plan])
        self._plan.unlink()


def _rename_all(moves: Sequence[tuple[Path, Path]]) -> None:
    for source, target in moves:
        if source.exists() and not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            _patiently(lambda: os.rename(source, target))  # noqa: B023
            _sync_folder(target.parent)


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        _patiently(lambda: shutil.rmtree(path))
    else:
        _patiently(lambda: path.unlink(missing_ok=True))
