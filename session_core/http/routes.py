"""The HTTP API. docs/http-api.md is its reference."""

import asyncio
import tempfile
from dataclasses import asdict, replace
from pathlib import Path
from typing import IO, Any
from urllib.parse import quote

from aiohttp import web

from ..model import limits, names
from ..model.errors import Conflict, InvalidInput, NotFound, Unreadable
from ..nodes.studio import PACK, Studio
from ..store import disk, picture_files, previews, reviewing, transfer, trash
from . import history, views
from .endpoints import SAFE_HEADERS, Arguments, endpoint, json_response, require_type, with_errors
from .views import PREFIX, Json

WEB = PACK / "web"
OUTPUTS = ("system_prompt", "session_memory", "session_feedback")
# Spelled out, because Windows takes its types from a registry that often has .js wrong.
_WEB_TYPES = {".js": "javascript", ".mjs": "javascript", ".css": "css", ".html": "html", ".md": "markdown"}
_PAGE_POLICY = "default-src 'self'; img-src 'self' data:; base-uri 'none'; frame-ancestors 'self'"


def build(studio: Studio) -> list[web.RouteDef]:
    api = _Api(studio)
    reads = {
        "run": api.run,
        "image": api.image,
        "history": api.history,
        "repeats": api.repeats,
        "unrated": api.unrated,
        "pauses": api.pauses,
        "taste": api.taste,
        "sessions": api.sessions,
        "trash": api.trash,
        "export_rated": api.export_rated,
        "page": lambda _: web_file(Arguments({"path": "page/index.html"})),
        "web/{path:.+}": web_file,
    }
    writes = {
        "feedback": api.feedback,
        "resume": api.resume,
        "briefing": api.briefing,
        "rule": api.rule,
        "dismiss": api.dismiss,
        "rename": api.rename,
        "duplicate": api.duplicate,
        "delete_session": api.delete_session,
        "delete_run": api.delete_run,
        "delete_image": api.delete_image,
        "restore": api.restore,
        "empty_trash": api.empty_trash,
        "recover": api.recover,
    }
    return [
        *(web.get(PREFIX + name, endpoint(function)) for name, function in reads.items()),
        *(web.post(PREFIX + name, endpoint(function)) for name, function in writes.items()),
        web.get(PREFIX + "export", with_errors(api.export_zip)),
        web.post(PREFIX + "import", with_errors(api.import_zip)),
    ]


def web_file(given: Arguments) -> web.Response:
    name = given.text("path")
    path = {path.relative_to(WEB).as_posix(): path for path in WEB.rglob("*")}.get(name)
    if path is None or path.suffix not in _WEB_TYPES:
        raise NotFound(f"The panel has no file {name!r:.80}. Reload the page.")
    headers = {**SAFE_HEADERS, "Content-Security-Policy": _PAGE_POLICY}
    return web.Response(
        body=path.read_bytes(), content_type=f"text/{_WEB_TYPES[path.suffix]}", charset="utf-8", headers=headers
    )


def _download(session_id: str, suffix: str, content_type: str) -> dict[str, str]:
    name = quote(names.to_stem(session_id) + suffix, safe="", errors="surrogateescape")
    return {**SAFE_HEADERS, "Content-Type": content_type, "Content-Disposition": f"attachment; filename*=UTF-8''{name}"}


def _scratch_file() -> IO[bytes]:
    with disk.disk_errors(Path(tempfile.gettempdir())):
        return tempfile.TemporaryFile()


class _Api:
    def __init__(self, studio: Studio) -> None:
        self.studio, self.store = studio, studio.store

    def run(self, given: Arguments) -> Json | web.Response:
        try:
            return views.run(self.store, given.session, given.number("run") if "run" in given else None)
        except Unreadable as error:
            good_copy = trash.has_good_copy(self.store.files(given.session))
            return json_response({"error": str(error), "code": error.code, "good_copy": good_copy}, 409)

    def image(self, given: Arguments) -> web.Response:
        place = (given.number("run"), given.number("prompt"), given.number("image", 0))
        path = picture_files.existing(self.store, given.session, *place)
        with disk.disk_errors(path):
            body = previews.preview(path, given.number("size", 16, 1024)) if "size" in given else path.read_bytes()
        # A URL with a version always means the same picture.
        caching = {"Cache-Control": "private, max-age=31536000, immutable"} if "v" in given else {}
        return web.Response(body=body, content_type="image/jpeg", headers=SAFE_HEADERS | caching)

    def history(self, given: Arguments) -> Json:
        stars = {limits.number(one, "stars", 0, 5) for one in given.text("stars", "").split(",") if one}
        page = (given.number("offset", 0, default=0), given.number("limit", 1, 200, default=30))
        return views.runs(self.store, given.session, given.text("search", ""), stars, *page)

    def repeats(self, given: Arguments) -> Json:
        session = self.store.load(given.session)
        found = history.repeats(session, session.run(given.number("run")))
        return {"repeats": {number: views.place(earlier) for number, earlier in found.items()}}

    def unrated(self, given: Arguments) -> Json:
        after = (given.number("run", 0, default=0), given.number("prompt", 0, default=0))
        found = history.next_unrated(self.store.load(given.session), *after)
        return {"next": found and views.place(found)}

    def feedback(self, given: Arguments) -> None:
        reviewing.save_feedback(
            self.store, given.session, given.number("run"), given.given.get("prompts"), given.run_id
        )
        if self.studio.host.is_idle():
            self.studio.passes.abandon(given.session)

    def pauses(self, _: Arguments) -> Json:
        return {"pauses": [views.pause(pause) for pause in self.studio.pauses.current()]}

    def resume(self, given: Arguments) -> None:
        self.studio.pauses.resume(given.text("token"))

    def taste(self, given: Arguments) -> Json:
        return views.traits(self.store.load(given.session))

    def rule(self, given: Arguments) -> None:
        reviewing.save_rule(self.store, given.session, given.text("old", ""), given.text("new", ""))

    def dismiss(self, given: Arguments) -> None:
        reviewing.dismiss_trait(self.store, given.session, given.text("phrase"), given.flag("dismissed", True))

    def briefing(self, given: Arguments) -> Json:
        last = self.studio.reader.upcoming(given.session, given.flag("freeze") if "freeze" in given else None)
        options: dict[str, Any] = {name: given.text(name) for name in ("direction", "base_prompt") if name in given}
        options["token_budget"] = given.number("token_budget", 0, default=last.options.token_budget)
        max_runs = given.number("max_runs", 0, default=last.max_runs)
        output = limits.choice(given.text("output", OUTPUTS[0]), "output", OUTPUTS)
        return views.reading(replace(last, options=replace(last.options, **options), max_runs=max_runs), output)

    def sessions(self, _: Arguments) -> Json:
        return views.sessions(self.store)

    def rename(self, given: Arguments) -> Json:
        if any(names.key(pause.session) == names.key(given.session) for pause in self.studio.pauses.current()):
            raise Conflict("A workflow is waiting on this session. Continue or cancel it, then rename.")
        return {"session": transfer.rename(self.store, given.session, given.text("to"))}

    def duplicate(self, given: Arguments) -> Json:
        return {"session": transfer.duplicate(self.store, given.session, given.text("to"))}

    def delete_session(self, given: Arguments) -> None:
        self.store.existing(given.session)
        trash.discard_session(self.store, given.session)
        self.studio.passes.abandon(given.session)

    def delete_run(self, given: Arguments) -> None:
        trash.discard_run(self.store, given.session, given.number("run"), given.run_id)

    def delete_image(self, given: Arguments) -> None:
        place = (given.number("run"), given.run_id, given.number("prompt"), given.number("image", 0))
        trash.discard_image(self.store, given.session, *place)

    def trash(self, _: Arguments) -> Json:
        return {"items": [{"id": item_id, **asdict(item)} for item_id, item in trash.items(self.store).items()]}

    def restore(self, given: Arguments) -> Json:
        return asdict(trash.restore(self.store, given.text("id"), self.studio.contexts.put_back))

    def empty_trash(self, _: Arguments) -> None:
        trash.empty(self.store)

    def recover(self, given: Arguments) -> None:
        trash.fall_back(self.store, given.session)

    def export_rated(self, given: Arguments) -> web.Response:
        session = self.store.load_from(self.store.existing(given.session))
        body = b"".join(line.encode() for line in views.rated_lines(session, given.session))
        return web.Response(body=body, headers=_download(given.session, ".jsonl", "application/x-ndjson"))

    async def export_zip(self, request: web.Request) -> web.StreamResponse:
        session_id = Arguments(request.query).session
        with await asyncio.to_thread(_scratch_file) as file:
            await asyncio.to_thread(transfer.export_zip, self.store, session_id, file)
            response = web.StreamResponse(headers=_download(session_id, ".zip", "application/zip"))
            response.content_length = file.tell()
            file.seek(0)
            await response.prepare(request)
            while chunk := await asyncio.to_thread(file.read, 2**20):
                await response.write(chunk)
            await asyncio.to_thread(file.close)
        return response

    async def import_zip(self, request: web.Request) -> web.Response:
        require_type(request, "application/zip")
        with disk.disk_errors(Path(tempfile.gettempdir())), _scratch_file() as file:
            async for chunk in request.content.iter_chunked(2**20):
                if max(request.content_length or 0, file.tell()) > limits.IMPORT_BYTES:
                    raise InvalidInput(f"The zip is over the limit of {limits.IMPORT_BYTES >> 30} GB.")
                await asyncio.to_thread(file.write, chunk)
            session_id = await asyncio.to_thread(transfer.import_zip, self.store, file, request.query.get("session"))
            await asyncio.to_thread(file.close)
        return json_response({"session": session_id})
