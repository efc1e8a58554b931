import hashlib

import huggingface_hub
import pytest
from aiohttp import web

from comfyui_session_memory.session_core.learning import encoder
from comfyui_session_memory.session_core.store.model_files import SIGLIP, ModelFiles, Source
from support import eventually
from support.server import Server

DATA = bytes(range(256)) * 400
SOURCE = Source("tests/tiny", "0" * 40, {"model.safetensors": (len(DATA), hashlib.sha256(DATA).hexdigest())})


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """A hub of our own, on loopback. It notes the range that each request asks for."""
    served = tmp_path / "served"
    served.write_bytes(DATA)

    async def serve(request):
        server.ranges.append(request.headers.get("Range"))
        return web.FileResponse(served) if served.exists() else web.Response(status=404)

    def application():
        app = web.Application()
        app.router.add_get("/file", serve)
        return app

    server = Server(application)
    server.ranges, server.served = [], served
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
    monkeypatch.setattr(huggingface_hub, "hf_hub_url", lambda *_, **__: f"{server.url}/file")
    yield server
    server.stop()


def fetched(files):
    files.fetch()
    eventually(lambda: files.state != "downloading", 60)
    return files.state


def test_the_download_is_what_the_encoder_needs():
    assert (SIGLIP.repository, set(SIGLIP.files)) == (encoder.NAME, set(encoder.FILES))


def test_a_broken_download_carries_on_from_where_it_stopped(hub, tmp_path):
    files = ModelFiles(tmp_path, SOURCE)
    files.folder.mkdir()
    (files.folder / "model.safetensors.part").write_bytes(DATA[:30_000])
    hub.served.unlink()
    assert (fetched(files), files.fetched, "Try again" in files.error) == ("failed", 30_000, True)
    hub.served.write_bytes(DATA)
    assert (fetched(files), files.fetched, hub.ranges[-1]) == ("ready", len(DATA), "bytes=30000-")
    assert (files.folder / "model.safetensors").read_bytes() == DATA


def test_a_file_that_arrives_damaged_is_not_used(hub, tmp_path):
    files = ModelFiles(tmp_path, SOURCE)
    hub.served.write_bytes(DATA[::-1])
    assert (fetched(files), files.fetched, "damaged" in files.error) == ("failed", 0, True)


def test_a_folder_put_there_by_hand_needs_no_network(hub, tmp_path):
    files = ModelFiles(tmp_path, SOURCE)
    files.folder.mkdir()
    (files.folder / "model.safetensors").write_bytes(DATA)
    assert (files.state, fetched(files), hub.ranges) == ("ready", "ready", [])
