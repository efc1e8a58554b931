import shutil

import pytest

from comfyui_session_memory import comfy_host
from comfyui_session_memory.session_core.http import serving
from comfyui_session_memory.session_core.nodes.studio import Studio
from support import FIXTURES, packages
from support.browser import chromium
from support.server import Server


def pytest_addoption(parser):
    parser.addoption("--full-size", action="store_true", help="run the fault trials and the fuzzers at full size")


@pytest.fixture
def size(request):
    """size(small, full): the one that this run asks for."""
    return lambda small, full: full if request.config.getoption("--full-size") else small


@pytest.fixture(autouse=True)
def studio(tmp_path, monkeypatch):
    """Keeps every test away from real sessions."""
    monkeypatch.setattr(comfy_host, "studio", Studio(tmp_path / "store"))
    yield (made := comfy_host.studio)
    made.sight.files.error = "The test is over, so background encoding stops."


@pytest.fixture
def store(studio):
    return studio.library


@pytest.fixture
def earlier_sessions(store):
    shutil.copytree(FIXTURES / "earlier-packs" / "sessions", store.root)


@pytest.fixture
def api(studio):
    server = Server(lambda: serving.application(studio))
    yield server
    server.stop()


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(browser):
    context = browser.new_context(
        viewport={"width": 1500, "height": 1200}, permissions=["clipboard-read", "clipboard-write"]
    )
    errors = []
    context.on("weberror", lambda error: errors.append(error.error.stack or error.error.message))
    yield context.new_page()
    context.close()
    assert [error for error in errors if "/panel/" in error or "/comfy/" in error or "session_" in error] == []


@pytest.fixture(scope="session")
def repository(tmp_path_factory):
    return packages.make_repository(tmp_path_factory.mktemp("repository"))


@pytest.fixture(scope="session")
def wheel(repository):
    return packages.build(repository)
