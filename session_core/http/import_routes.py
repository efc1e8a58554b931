"""The routes for importing picture files, and for following and ending those jobs."""

from __future__ import annotations

import asyncio
import secrets
import time
from typing import TYPE_CHECKING

from aiohttp import web

from ..model import limits
from ..model.errors import InvalidInput
from ..nodes.studio import Studio
from ..store import disk, sources
from ..store.uploads import Announced
from .endpoints import Arguments, json_response, require_type
from .views import Json

if TYPE_CHECKING:
    from ..store.importing import Import

NAME_CHARACTERS = 4096


class ImportRoutes:
    def __init__(self, studio: Studio) -> None:
        self._library, self._imports = studio.library, studio.imports

    def folders(self, given: Arguments) -> Json:
        folder = self._imports.output_folder(given.text("folder", ""))
        with disk.disk_errors(folder):
            found = sources.listing(folder)
        return {"folders": list(map(sources.shown, found.folders)), "pictures": len(found.pictures)}

    def import_pictures(self, given: Arguments) -> Json:
        stored, rating = given.session(self._library), given.number("rating", 0, 5, default=0)
        if ("folder" in given) == ("files" in given):
            raise InvalidInput('Give either folder, a path within the output folder ("" for all of it), or files.')
        if "folder" in given:
            return _view(self._imports.from_output(stored, given.text("folder"), rating))
        job, wanted = self._imports.from_page(stored, _announced(given.given["files"]), rating)
        return {**_view(job), "wanted": wanted}

    async def upload_picture(self, request: web.Request) -> web.Response:
        require_type(request, "application/octet-stream")
        given = Arguments(request.query)
        uploads, number = self._imports.uploads(given.text("job")), given.number("file", 0)
        if announced := uploads.wanted.get(number):
            path = uploads.folder / secrets.token_hex(8)
            with disk.disk_errors(path), await asyncio.to_thread(open, path, "xb") as file:
                async for chunk in request.content.iter_chunked(2**20):
                    if file.tell() + len(chunk) > announced.size:
                        raise InvalidInput(f"{announced.name!r:.80} is larger than was announced. Import it again.")
                    uploads.heard_at = time.monotonic()
                    await asyncio.to_thread(file.write, chunk)
            uploads.arrived(number, path)
        return json_response({"ok": True})

    def jobs(self, given: Arguments) -> Json:
        views = list(map(_view, self._imports.jobs(given.session(self._library) if "session" in given else None)))
        running = [view for view in views if view["state"] in ("running", "waiting")]
        return {"running": running, "ended": [view for view in views if view not in running]}

    def skipped(self, given: Arguments) -> Json:
        return {"skipped": [one._asdict() for one in list(self._imports.job(given.text("job")).progress.skipped)]}

    def cancel_job(self, given: Arguments) -> None:
        self._imports.job(given.text("job")).cancelled.set()

    def dismiss_job(self, given: Arguments) -> None:
        job = self._imports.job(given.text("job"))
        job.is_dismissed = job.is_over


def _announced(files: object) -> list[Announced]:
    if not isinstance(files, list) or not all(isinstance(file, dict) for file in files):
        raise InvalidInput('files must be a list such as [{"name": "owl.png", "size": 1048576}].')
    return [
        Announced(
            limits.text(file.get("name"), "A file's name", NAME_CHARACTERS),
            limits.number(file.get("size"), "A file's size", 0, 2**53),
        )
        for file in files
    ]


def _view(job: Import) -> Json:
    # The state is read first, so that a job that has ended never shows the counts of a moment before.
    state, progress = job.progress.state, job.progress
    about = {"job": job.id, "session": job.stored.name, "folder": job.folder, "rating": job.rating}
    return {**about, **vars(progress), "state": state, "skipped": len(progress.skipped), "dismissed": job.is_dismissed}
