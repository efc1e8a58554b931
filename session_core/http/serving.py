"""The `session-memory` command, and its `serve`: the panel and the API for a folder of sessions, without ComfyUI."""

import argparse
import asyncio
import ipaddress
import sys
from contextlib import suppress
from pathlib import Path

from aiohttp import web

from ..nodes.studio import PACK_SESSIONS, Studio
from . import import_command, routes
from .endpoints import Handler, json_response

PAGE = f"{routes.PREFIX}page"


def application(studio: Studio, host: str = "127.0.0.1", home: str = PAGE) -> web.Application:
    @web.middleware
    async def same_site_only(request: web.Request, handler: Handler) -> web.StreamResponse:
        origin = request.headers.get("Origin", f"http://{request.host}")
        embedded = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
        if not _is_ours(request.host, host):
            return json_response({"error": f"This server does not answer to that host name. Use {host}."}, 403)
        if origin != f"http://{request.host}" or (embedded and request.headers.get("Sec-Fetch-Mode") != "navigate"):
            return json_response({"error": "Requests from other sites are refused. Open this server's page."}, 403)
        return await handler(request)

    async def go_home(_: web.Request) -> web.Response:
        raise web.HTTPFound(home)

    app = web.Application(middlewares=[same_site_only])
    app.add_routes([*routes.build(studio), web.get("/", go_home)])
    return app


def _is_ours(host_header: str, bound: str) -> bool:
    """Another site can point a name of its own at this machine, so only our name, or an address, will do."""
    name = host_header[1:].partition("]")[0] if host_header.startswith("[") else host_header.partition(":")[0]
    if name.lower() in ("localhost", bound.lower()):
        return True
    try:
        return ipaddress.ip_address(name).is_loopback or bound in ("0.0.0.0", "::")
    except ValueError:
        return False


def serve(app: web.Application, host: str, port: int) -> None:
    """Print the address once it answers, and run until interrupted."""

    async def run() -> None:
        runner = web.AppRunner(app, shutdown_timeout=1)
        await runner.setup()
        try:
            await web.TCPSite(runner, host, port).start()
            name = f"[{host}]" if ":" in host else host
            print(f"Session Memory is ready at http://{name}:{runner.addresses[0][1]}/", flush=True)
            await asyncio.Event().wait()
        finally:
            await runner.cleanup()

    try:
        with suppress(KeyboardInterrupt):
            asyncio.run(run())
    except (OSError, OverflowError) as error:
        sys.exit(f"Cannot listen on {host}:{port} ({error}). Choose another --port or --host.")


def main() -> None:
    parser = argparse.ArgumentParser(prog="session-memory")
    commands = parser.add_subparsers(dest="command", required=True)
    command = commands.add_parser("serve", help="review sessions")
    command.add_argument(
        "folder",
        metavar="DIR",
        nargs="?",
        type=Path,
        help="the folder of {id}.json files, such as ComfyUI/user/session_memory/sessions (default: the pack's own)",
    )
    command.add_argument("--host", default="127.0.0.1", help="0.0.0.0 opens it, with no login, to your network")
    command.add_argument("--port", type=int, default=8189, help="default: %(default)s; 0 takes a free one")
    import_command.describe(commands.add_parser("import", help="add a folder of pictures to a session"))
    args = parser.parse_args()
    if args.command == "import":
        if not args.folder.is_dir():
            parser.error(f"{args.folder} is not a folder. Give the one that holds the pictures.")
        sys.exit(import_command.run(args))
    if args.folder and not args.folder.is_dir():
        parser.error(f"{args.folder} is not a folder. Give the one that holds the sessions' .json files.")
    serve(application(Studio(args.folder or PACK_SESSIONS), args.host), args.host, args.port)
