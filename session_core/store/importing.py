"""One import of picture files into a session, from its first file to its last commit."""

import os
import secrets
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from filelock import FileLock, Timeout

from ..model import names
from ..model.errors import SessionMemoryError
from ..model.priority import yielding
from . import arrivals, discarding, disk, sources
from .arrivals import Arrival
from .imported_runs import PICTURES_PER_RUN, ImportedRuns
from .ledger import Ledger
from .sources import Coming, Skipped, Source
from .stored_session import StoredSession

WORKERS = min(4, os.cpu_count() or 1)
COMMIT_SECONDS = 5
"""The usual time between commits, which is the most work that a kill loses."""
WORK_PER_WRITE = 20
"""A commit writes the whole session. Working this many times as long between two keeps the total time linear."""
FILLING_SECONDS = 0.7
"""How long a commit that is due waits for its last run to fill."""
KNOWN_PER_COMMIT = 250
"""They are looked at under the store's lock, which ratings wait for."""


@dataclass
class Progress:
    state: str = "running"
    """Or waiting, for another import into the session; and in the end done, cancelled or failed."""
    total: int = 0
    done: int = 0
    added: int = 0
    unrated: int = 0
    """Of those added."""
    known: int = 0
    skipped: list[Skipped] = field(default_factory=list)
    error: str = ""

    def skip(self, files: Iterable[Skipped]) -> None:
        for skipped in files:
            self.skipped.append(skipped)
            self.done += 1


class Import:
    def __init__(self, stored: StoredSession, folder: str | None, rating: int = 0) -> None:
        """`folder` is only for show, and None for uploads. A `rating` takes the place of the files' own stars."""
        self.id = secrets.token_hex(8)
        self.stored, self.folder, self.rating = stored, folder, rating
        self.identity = stored.load().identity
        self.progress = Progress()
        self.cancelled = threading.Event()
        self.is_dismissed = False
        """The artist has seen how it ended."""
        self._unrated = 0

    @property
    def is_over(self) -> bool:
        return self.progress.state not in ("running", "waiting")

    def of_folder(self, folder: Path) -> Iterator[Source]:
        """`folder` is a real path. The store's own thumbnails are left out, if it lies in there."""
        pictures, skipped = sources.walk(folder, except_for=self.stored.library.root)
        self.progress.total = len(pictures) + len(skipped)
        self.progress.skip(skipped)
        return (Source(sources.shown(name), os.path.join(folder, name)) for name in pictures)

    def run(self, find: Callable[[], Iterable[Coming]]) -> None:
        """`find` sets the total."""
        progress, state = self.progress, "failed"
        try:
            files = find()
            if progress.done < progress.total:
                with self.stored.library.staging() as staging, self._turn():
                    self._bring_in(files, staging)
            state = "cancelled" if self.cancelled.is_set() and progress.done < progress.total else "done"
        except SessionMemoryError as error:
            progress.error = str(error)
        except Exception as error:
            progress.error = f"The import stopped on a fault in the pack ({error!r:.80}). See the server's log."
            raise
        finally:
            progress.state = state

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """One import at a time into a session, whichever process runs it, so that no picture comes in twice."""
        stored = self.stored
        with stored.locked():
            if not self.identity and not stored.exists:
                discarding.vacated(stored.library, stored.name)
                stored.update(replace)
            self.identity = self.identity or stored.identity
        lock = FileLock(stored.library.scratch() / f"{names.to_stem(self.identity)}.importing")
        while not (lock.is_locked or self.cancelled.is_set()):
            with suppress(Timeout):
                lock.acquire(timeout=0.2)
            self.progress.state = "running" if lock.is_locked else "waiting"
        try:
            yield
        finally:
            lock.release()

    def _bring_in(self, files: Iterable[Coming], staging: Path) -> None:
        started = due = time.monotonic()
        ledger = Ledger(self.stored)
        if self.folder is None:
            # A folder is imported again for what is new in it, but a file is dropped because it is wanted.
            ledger.forget_deleted()
        runs = ImportedRuns(self.stored, self.identity, ledger, staging)
        try:
            for read in self._read(files, lambda source: arrivals.read(source, ledger, staging)):
                if read:
                    self._take(read, runs)
                now = time.monotonic()
                filling = FILLING_SECONDS if runs.new % PICTURES_PER_RUN else 0
                if (now >= due + filling and (runs.new or runs.known)) or runs.known >= KNOWN_PER_COMMIT:
                    self._commit(runs)
                    taken = time.monotonic() - now
                    due = now + max(min(now - started + 0.5, COMMIT_SECONDS), WORK_PER_WRITE * taken)
        finally:
            # What is finished is kept, whatever ended the job.
            if runs.new or runs.known:
                self._commit(runs)

    def _read(
        self, files: Iterable[Coming], read: Callable[[Source], Arrival | Skipped]
    ) -> Iterator[Arrival | Skipped | None]:
        """In threads, in their order, and with only a few in hand at a time."""
        with ThreadPoolExecutor(WORKERS) as pool:
            underway: deque[Future[Arrival | Skipped]] = deque()
            for source in yielding(files):
                if self.cancelled.is_set():
                    break
                if isinstance(source, Skipped):
                    yield source
                elif source:
                    underway.append(pool.submit(read, source))
                while underway and (not source or underway[0].done() or len(underway) > 2 * WORKERS):
                    yield underway.popleft().result()
                yield None
            yield from (one.result() for one in underway)

    def _take(self, read: Arrival | Skipped, runs: ImportedRuns) -> None:
        if isinstance(read, Skipped):
            return self.progress.skip([read])
        before = runs.known
        runs.add(replace(read, stars=self.rating or read.stars))
        self._unrated += runs.known == before and not (self.rating or read.stars)
        self.progress.done += 1

    def _commit(self, runs: ImportedRuns) -> None:
        new, known, unrated, self._unrated = runs.new, runs.known, self._unrated, 0
        with disk.disk_errors(self.stored.files.images):
            runs.commit()
        self.progress.added += new
        self.progress.known += known
        self.progress.unrated += unrated
