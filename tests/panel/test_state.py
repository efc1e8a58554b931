"""The panel's state machine, which needs no browser. Its tests are in state/, and run in Node."""

import asyncio
import itertools
import os
import subprocess
from pathlib import Path

from aiohttp import web

from comfyui_session_memory.session_core.http import serving
from support.nodes import greys, review, write
from support.server import Server


def run_in_node(name, **variables):
    command = ["node", "--test", "--test-reporter=spec", Path(__file__).with_name("state") / f"{name}.test.js"]
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True, timeout=1800)
    assert done.returncode == 0, done.stdout + done.stderr


def test_single_situations():
    run_in_node("cases")


def test_imports_tours_and_the_focus(size):
    run_in_node("tours", SEEDS=str(size(40, 1000)))


def test_random_reviewing_against_a_model_of_the_server(size):
    run_in_node("random", SEEDS=str(size(60, 2000)))


def test_random_reviewing_against_the_real_server(studio, size):
    levels = itertools.cycle(range(256))

    def workflow(node, session, prompts):
        if node == "write":
            write([f"subject {level}" for level in itertools.islice(levels, prompts)], session=session)
        else:
            review([greys(*itertools.islice(levels, prompts))], session=session)

    async def run_node(request):
        await asyncio.to_thread(workflow, request.match_info["node"], **await request.json())
        return web.json_response({})

    def application():
        app = serving.application(studio)
        app.router.add_post("/session_memory/{node:write|render}", run_node)
        return app

    server = Server(application)
    try:
        run_in_node("random", SEEDS=str(size(3, 40)), SERVER=server.url)
    finally:
        server.stop()
