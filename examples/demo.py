"""The whole loop with no ComfyUI and no model: the real nodes, routes and panel, between two stand-ins."""

import argparse
import asyncio
import random
import tempfile
from pathlib import Path

from aiohttp import web

import stand_ins
from comfyui_session_memory import comfy_host
from comfyui_session_memory.session_core.http import serving
from comfyui_session_memory.session_core.http.endpoints import Arguments, endpoint
from comfyui_session_memory.session_core.nodes.studio import Studio
from comfyui_session_memory.session_core.store.stored_session import StoredSession
from comfyui_session_memory.session_memory import FeedbackEditor, PromptList, Reader, Writer

BASE_PROMPT = "Write four image prompts, labelled PROMPT 1: to PROMPT 4:."


def read(session_id: str) -> str:
    _, directives, _, _, system_prompt = Reader().read(session_id, False, 0, base_prompt=BASE_PROMPT)[:5]
    return f"{system_prompt}\n\n{directives}".strip()


def next_run(session_id: str, rng: random.Random) -> None:
    """What ComfyUI does on Run: each node in turn, with lists for the nodes that take lists."""
    prompts, *_ = PromptList().split(stand_ins.write_prompts(read(session_id), rng), 0)
    images = [stand_ins.paint(prompt, rng) for prompt in prompts]
    Writer().write([session_id], prompts, [""], [0])
    asyncio.run(FeedbackEditor().review([session_id], images, mode=["non_blocking"], num_prompts=[0], batch_count=[1]))


def application(rng: random.Random) -> web.Application:
    def run(given: Arguments) -> None:
        next_run(given.text("session"), rng)

    app = serving.application(comfy_host.studio, home="/demo/index.html")
    app.router.add_post("/session_memory/demo_run", endpoint(run))
    app.router.add_get("/session_memory/demo_text", endpoint(lambda given: {"text": read(given.text("session"))}))
    app.router.add_static("/demo", Path(__file__).with_name("demo_page"))
    return app


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=0, help="default: a free one")
    parser.add_argument("--folder", type=Path, help="keep the sessions here (default: a temporary folder)")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        comfy_host.studio = Studio(args.folder or Path(scratch))
        rng = random.Random()
        if not StoredSession(comfy_host.studio.library, "demo").load().runs:
            next_run("demo", rng)
        serving.serve(application(rng), "127.0.0.1", args.port)


if __name__ == "__main__":
    main()
