"""Turning a plain function into an HTTP handler: its arguments, a worker thread, and errors as JSON."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Mapping
from typing import Any
from urllib.parse import quote

from aiohttp import web

from ..model import limits, priority
from ..model.errors import InvalidInput, SessionMemoryError
from ..store.library import Library
from ..store.stored_session import StoredSession

Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]

_STATUS = {"invalid": 400, "not_found": 404, "conflict": 409, "unreadable": 409, "storage": 409, "media_type": 415}
SAFE_HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}


class WrongMediaType(InvalidInput):
    code = "media_type"


class Arguments:
    """A query string or a JSON body."""

    def __init__(self, given: Mapping[str, Any]) -> None:
        self.given = given

    def session(self, library: Library) -> StoredSession:
        return StoredSession(library, self.given.get("session"), self.text("identity", ""))

    def __contains__(self, name: str) -> bool:
        return self.given.get(name) is not None

    def number(self, name: str, least: int = 1, most: int = limits.RUN_NUMBER, default: int | None = None) -> int:
        return limits.number(self.given.get(name, default), name, least, most)

    def text(self, name: str, default: str | None = None) -> str:
        return limits.text(self.given.get(name, default), name, limits.RUN_CHARACTERS)

    def flag(self, name: str, default: bool | None = None) -> bool:
        return limits.flag(self.given.get(name, default), name)

    @property
    def run_id(self) -> str | None:
        return self.text("run_id") if "run_id" in self else None


Function = Callable[[Arguments], Mapping[str, Any] | web.StreamResponse | None]


def json_response(body: Mapping[str, Any], status: int = 200) -> web.Response:
    return web.json_response(body, status=status, headers=SAFE_HEADERS)


def attachment(name: str) -> dict[str, str]:
    return {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}"}


def require_type(request: web.Request, media_type: str) -> None:
    """Another site's page can post a form or plain text here, but no other type without the server's consent."""
    if request.content_type != media_type:
        raise WrongMediaType(f"The request must have Content-Type: {media_type}.")


def urgently(handler: Handler) -> Handler:
    """For a request that browsing must not hold up, from the moment that it arrives."""

    async def hurried(request: web.Request) -> web.StreamResponse:
        with priority.urgent():
            return await handler(request)

    return hurried


def with_errors(handler: Handler) -> Handler:
    async def guarded(request: web.Request) -> web.StreamResponse:
        try:
            return await handler(request)
        except SessionMemoryError as error:
            return json_response({"error": str(error), "code": error.code}, _STATUS[error.code])

    return guarded


def endpoint(function: Function) -> Handler:
    """The function runs in a thread, as does the JSON work, so that the host's event loop is never held."""

    def respond(request: web.Request, body: bytes | None) -> web.StreamResponse:
        result = function(Arguments({**request.query, **request.match_info} if body is None else _parsed(body)))
        return result if isinstance(result, web.StreamResponse) else json_response(result or {"ok": True})

    async def handler(request: web.Request) -> web.StreamResponse:
        body = await _body(request) if request.method == "POST" else None
        return await asyncio.to_thread(respond, request, body)

    return with_errors(handler)


async def _body(request: web.Request) -> bytes:
    require_type(request, "application/json")
    body = bytearray()
    async for chunk in request.content.iter_any():
        body += chunk
        if len(body) > limits.REQUEST_BYTES:
            raise InvalidInput(f"The request is over the limit of {limits.REQUEST_BYTES >> 20} MB. Send less at once.")
    return bytes(body)


def _parsed(body: bytes) -> dict[str, Any]:
    try:
        parsed = json.loads(body)
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"The request's body is not valid JSON ({error}).") from None
    if not isinstance(parsed, dict):
        raise InvalidInput("The request's body must be a JSON object.")
    return parsed
