import secrets
import shutil
from pathlib import Path

import pytest

from support import comfy as real
from support.artist import Artist
from support.graphs import Loop


@pytest.fixture(scope="session", autouse=True)
def comfyui_is_installed():
    if real.find() is None:
        pytest.skip(real.NOT_FOUND)


@pytest.fixture(scope="session")
def make_base(tmp_path_factory):
    def make():
        base = tmp_path_factory.mktemp("comfy")
        (base / "custom_nodes").mkdir()
        for probes in Path(__file__).parent.glob("probes*.py"):
            shutil.copy(probes, base / "custom_nodes")
        return base

    return make


@pytest.fixture(scope="session")
def running(make_base):
    base = make_base()
    real.copy_pack(base / "custom_nodes" / "session-memory")
    with real.started(base) as comfy:
        yield comfy


@pytest.fixture
def comfy(running):
    yield running
    running.post("queue", clear=True)
    running.post("interrupt")


@pytest.fixture
def loop(comfy, tmp_path):
    return Loop(comfy, f"s-{secrets.token_hex(4)}", tmp_path / "calls")


@pytest.fixture(params=[False, True], ids=["canvas", "nodes-2.0"])
def artist(request, page, comfy):
    return Artist(page, comfy, request.param)
