"""The full page's own files."""

from aiohttp import web

from ..model.errors import NotFound
from ..nodes.studio import PACK
from ..store import disk
from .endpoints import SAFE_HEADERS, Arguments

WEB = PACK / "web"
# Spelled out, because Windows takes its types from a registry that often has .js wrong.
_WEB_TYPES = {".js": "javascript", ".mjs": "javascript", ".css": "css", ".html": "html", ".md": "markdown"}
_PAGE_POLICY = "default-src 'self'; img-src 'self' data:; base-uri 'none'; frame-ancestors 'self'"


def web_file(given: Arguments) -> web.Response:
    name = given.text("path")
    path = {path.relative_to(WEB).as_posix(): path for path in WEB.rglob("*")}.get(name)
    if path is None or path.suffix not in _WEB_TYPES:
        raise NotFound(f"The panel has no file {name!r:.80}. Reload the page.")
    headers = {**SAFE_HEADERS, "Content-Security-Policy": _PAGE_POLICY}
    return web.Response(
        body=disk.read(path), content_type=f"text/{_WEB_TYPES[path.suffix]}", charset="utf-8", headers=headers
    )
