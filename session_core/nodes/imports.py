"""The imports that run in the background, and those that have lately ended."""

from __future__ import annotations

import shutil
import threading
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ..model import names
from ..model.errors import Conflict, NotFound
from ..store import sources
from ..store.library import Library
from ..store.sources import Coming
from ..store.stored_session import StoredSession
from ..store.uploads import Announced, Uploads

if TYPE_CHECKING:
    from ..store.importing import Import

REMEMBERED = 20


class Imports:
    def __init__(self, library: Library) -> None:
        self._library = library
        self._jobs: dict[str, Import] = {}
        self._uploads: dict[str, Uploads] = {}

    def output_folder(self, folder: str) -> Path:
        if self._library.host.outputs is None:
            raise NotFound("Without ComfyUI there is no output folder. Drop the files, or use `session-memory import`.")
        return sources.inside(self._library.host.outputs, folder)

    def from_output(self, stored: StoredSession, folder: str, rating: int) -> Import:
        path = self.output_folder(folder)
        job = _new_job(stored, folder, rating)
        return self._start(job, lambda: job.run(lambda: job.of_folder(path)))

    def from_page(self, stored: StoredSession, files: Sequence[Announced], rating: int) -> tuple[Import, list[int]]:
        """Also gives the numbers of the files that the page is to send."""
        job = _new_job(stored, None, rating)
        uploads = self._uploads[job.id] = Uploads(self._library, files)
        job.progress.total = uploads.total
        job.progress.skip(uploads.skipped)

        def arriving() -> Iterator[Coming]:
            yield from uploads.files()
            if uploads.wanted:
                raise Conflict("The page stopped sending its files. Drop them again; only the rest will be added.")

        def work() -> None:
            try:
                job.run(arriving)
            finally:
                del self._uploads[job.id]
                shutil.rmtree(uploads.folder, ignore_errors=True)

        wanted = list(uploads.wanted)
        return self._start(job, work), wanted

    def _start(self, job: Import, work: Callable[[], None]) -> Import:
        for old in [one for one in self.jobs() if one.is_over][:-REMEMBERED]:
            self._jobs.pop(old.id, None)
        self._jobs[job.id] = job
        threading.Thread(target=work, daemon=True).start()
        return job

    def jobs(self, of: StoredSession | None = None) -> list[Import]:
        """Oldest first. A session's jobs follow it through a rename, and stay with its name through a reset."""
        jobs = list(self._jobs.values())
        if of is None or not jobs:
            return jobs
        identity, key = of.identity, names.key(of.name)
        return [job for job in jobs if (identity and job.identity == identity) or names.key(job.stored.name) == key]

    def job(self, job_id: str) -> Import:
        if (job := self._jobs.get(job_id)) is None:
            raise NotFound("That import is no longer known. Start it again; only what is new will be added.")
        return job

    def uploads(self, job_id: str) -> Uploads:
        if (uploads := self._uploads.get(job_id)) is None or self.job(job_id).cancelled.is_set():
            raise Conflict("That import has ended. Start it again; only what is new will be added.")
        return uploads


def _new_job(stored: StoredSession, folder: str | None, rating: int) -> Import:
    # Imported late, to keep start-up short.
    from ..store.importing import Import

    return Import(stored, folder, rating)
