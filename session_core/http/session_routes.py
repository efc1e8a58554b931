"""The routes for whole sessions, the trash, exports and imports."""

import asyncio
import tempfile
from typing import IO

from aiohttp import web

from ..model import limits, names
from ..model.errors import InvalidInput, SessionMemoryError
from ..nodes.studio import Studio
from ..store import archives, copies, discarding, disk, renaming, restoring, trash
from . import views
from .endpoints import SAFE_HEADERS, Arguments, attachment, json_response, require_type
from .views import Json


class SessionRoutes:
    def __init__(self, studio: Studio) -> None:
        self._studio, self._library = studio, studio.library

    def sessions(self, _: Arguments) -> Json:
        """Most recently changed first. No file is read, so a damaged one is listed like any other."""
        found: list[Json] = []
        for session_id in self._library.session_ids():
            try:
                status = self._library.files(session_id).document.stat()
            except (OSError, SessionMemoryError):
                continue
            found.append({"session": names.clean(session_id), "changed": status.st_mtime, "bytes": status.st_size})
        return {"sessions": sorted(found, key=lambda one: -one["changed"])}

    def space(self, _: Arguments) -> Json:
        total, spare = self._studio.originals.space()
        return {"bytes": total, "spare_bytes": spare, "limit": limits.SPARE_ORIGINALS_BYTES}

    def rename(self, given: Arguments) -> Json:
        stored = given.session(self._library)
        new_id = renaming.rename(stored, given.text("to"))
        for holds in (self._studio.reader.holds, self._studio.pick.holds):
            holds.renamed(stored.name, new_id)
        return {"session": new_id}

    def duplicate(self, given: Arguments) -> Json:
        return {"session": copies.duplicate(given.session(self._library), given.text("to"))}

    def delete_session(self, given: Arguments) -> Json:
        stored = given.session(self._library)
        stored.require()
        self._studio.passes.abandon(stored.name)
        return {"ok": True, "item": discarding.session(stored)}

    def delete_run(self, given: Arguments) -> Json:
        return {"ok": True, "item": discarding.run(given.session(self._library), given.number("run"), given.run_id)}

    def delete_image(self, given: Arguments) -> Json:
        place = (given.number("run"), given.run_id, given.number("prompt"), given.number("image", 0))
        return {"ok": True, "item": discarding.picture(given.session(self._library), *place)}

    def trash(self, _: Arguments) -> Json:
        items = trash.items(self._library).items()
        return {
            "items": [
                {"id": key, **views.item(item, restoring.present_name(self._library, item))} for key, item in items
            ]
        }

    def restore(self, given: Arguments) -> Json:
        item = restoring.restore(self._library, given.text("id"), self._studio.contexts.files)
        return views.item(item, item.name)

    def empty_trash(self, given: Arguments) -> None:
        ids = given.given.get("ids")
        if ids is not None and not (isinstance(ids, list) and all(isinstance(one, str) for one in ids)):
            raise InvalidInput(f"ids must be a list of the ids that GET trash gave, not {ids!r:.40}.")
        trash.empty(self._library, None if ids is None else trash.items(self._library).keys() & ids)

    def recover(self, given: Arguments) -> None:
        restoring.fall_back(given.session(self._library))

    def export_rated(self, given: Arguments) -> web.Response:
        stored = given.session(self._library)
        stored.require()
        body = b"".join(line.encode() for line in views.rated_lines(stored))
        return web.Response(body=body, headers=_download(stored.name, ".jsonl", "application/x-ndjson"))

    def _scratch_file(self) -> IO[bytes]:
        """On the store's disk if it may be written to, since with originals a zip can outgrow the system's own."""
        with disk.disk_errors(self._library.root):
            try:
                return tempfile.TemporaryFile(dir=self._library.scratch())
            except OSError:
                return tempfile.TemporaryFile()

    async def export_zip(self, request: web.Request) -> web.StreamResponse:
        stored = await asyncio.to_thread(Arguments(request.query).session, self._library)
        with await asyncio.to_thread(self._scratch_file) as file:
            await asyncio.to_thread(archives.export_zip, stored, file)
            response = web.StreamResponse(headers=_download(stored.name, ".zip", "application/zip"))
            response.content_length = file.tell()
            file.seek(0)
            await response.prepare(request)
            while chunk := await asyncio.to_thread(file.read, 2**20):
                await response.write(chunk)
            await asyncio.to_thread(file.close)
        return response

    async def import_zip(self, request: web.Request) -> web.Response:
        require_type(request, "application/zip")
        with disk.disk_errors(self._library.root), await asyncio.to_thread(self._scratch_file) as file:
            async for chunk in request.content.iter_chunked(2**20):
                self._check_size(max(request.content_length or 0, file.tell() + len(chunk)))
                await asyncio.to_thread(file.write, chunk)
            session_id = await asyncio.to_thread(archives.import_zip, self._library, file, request.query.get("session"))
            await asyncio.to_thread(file.close)
        return json_response({"session": session_id})

    def _check_size(self, size: int) -> None:
        by_hand = "unpack it into the pack's sessions folder and restart"
        if size > limits.IMPORT_BYTES:
            raise InvalidInput(f"The zip is over the limit of {limits.IMPORT_BYTES >> 30} GB. Instead, {by_hand}.")
        if size > (most := self._studio.host.upload_limit):
            raise InvalidInput(
                f"The zip is over this server's upload limit of {most / 2**20:g} MB. "
                f"Start ComfyUI with a larger --max-upload-size, or {by_hand}."
            )


def _download(session_id: str, ending: str, content_type: str) -> dict[str, str]:
    return {**SAFE_HEADERS, "Content-Type": content_type, **attachment(names.for_download(session_id) + ending)}
