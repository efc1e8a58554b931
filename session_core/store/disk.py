"""The only code that reads or writes the files of sessions, pictures and contexts.

The contract:
- A file is replaced whole or not at all, and is on the disk before the call returns.
- A lock holds across threads and processes, and is released if its holder dies.
- Several moves made together all happen, even if the process is killed between them.
- A refusal by the disk is a StorageFailure that names the path and the cause.
"""

import errno
import json
import os
import shutil
import threading
import time
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path, PurePath, PureWindowsPath
from typing import IO, TypeVar

from filelock import FileLock, Timeout

from ..model.errors import DiskFull, StorageFailure

LOCK_SECONDS = 60
BUSY_SECONDS = 3.0
BUFFER_BYTES = 256 * 1024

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
        kind = DiskFull if error.errno in (errno.ENOSPC, errno.EDQUOT) else StorageFailure
        raise kind(f"Could not use {error.filename or path}: {error.strerror or error}. {advice}") from error


def without_length_limit(path: PurePath) -> str:
    """Windows refuses a path of over 260 characters unless it is spelled this way."""
    text = str(path)
    if not isinstance(path, PureWindowsPath) or text.startswith("\\\\?\\"):
        return text
    return "\\\\?\\" + ("UNC" + text[1:] if text.startswith("\\\\") else text)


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


def opened(path: Path | str) -> IO[bytes]:
    return _patiently(lambda: open(path, "rb", buffering=0))


def version(path: Path) -> str:
    """Differs for every state of a file; empty if there is none. The tail tells writes apart on coarse clocks."""
    try:
        with opened(path) as file:
            status = os.fstat(file.fileno())
            file.seek(max(0, status.st_size - 64))
            return f"{status.st_ino:x}-{status.st_size:x}-{status.st_mtime_ns:x}-{zlib.crc32(file.read(64)):x}"
    except FileNotFoundError:
        return ""


def read(path: Path | str) -> bytes:
    with opened(path) as file:
        return file.read()


def size(path: Path) -> int:
    """0 if there is no such file."""
    with suppress(FileNotFoundError):
        return path.stat().st_size
    return 0


def pieces(file: IO[bytes]) -> Iterator[bytes]:
    """The rest of a file, which is then closed."""
    with file:
        yield from iter(lambda: file.read(BUFFER_BYTES), b"")


def write(path: Path, chunks: Iterable[bytes], durable: bool = True, like: Path | None = None) -> None:
    """Replace a file, keeping its permissions or taking those of `like`.

    The caller holds a lock, so a killed writer's temporary file is simply reused.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{path.name}.tmp")
    remove(temporary)
    try:
        with open(temporary, "xb", buffering=BUFFER_BYTES) as file:
            with suppress(OSError):
                shutil.copymode(like or path, temporary)
            file.writelines(chunks)
            file.flush()
            if durable:
                os.fsync(file.fileno())
        touch(temporary)
        _patiently(lambda: os.replace(temporary, path))
    except BaseException:
        with suppress(OSError):
            remove(temporary)
        raise
    if durable:
        _sync_folder(path.parent)


def append(path: Path, data: bytes) -> None:
    """For a log that can do without its last line: this is neither synced nor whole if the process is killed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with _patiently(lambda: open(path, "ab")) as file:
        file.write(data)


def touch(path: Path) -> None:
    """The kernel's clock ticks coarsely. A precise time lets a change in the same tick be noticed."""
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
            rename_all(moves)
        except OSError:
            rename_all([(target, source) for source, target in reversed(moves)])
            remove(self._plan)
            raise
        remove(self._plan)

    @property
    def interrupted(self) -> bool:
        return os.path.exists(self._plan)

    def finish(self) -> None:
        """Complete the moves of a process that was killed."""
        plan = json.loads(read(self._plan))
        rename_all([(self._resolve(*source), self._resolve(*target)) for source, target in plan])
        remove(self._plan)


def rename_all(moves: Sequence[tuple[Path, Path]]) -> None:
    for source, target in moves:
        if source.exists() and not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            rename(source, target)
            _sync_folder(target.parent)


def rename(source: Path, target: Path) -> None:
    _patiently(lambda: os.rename(source, target))


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        _patiently(lambda: shutil.rmtree(path))
    else:
        _patiently(lambda: path.unlink(missing_ok=True))
