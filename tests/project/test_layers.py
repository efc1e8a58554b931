import ast
import re
import sys
from graphlib import TopologicalSorter

import pytest

from support import ROOT

LIBRARIES = {
    "aiohttp",
    "av",
    "filelock",
    "huggingface_hub",
    "numpy",
    "PIL",
    "safetensors",
    "tokenizers",
    "torch",
    *sys.stdlib_module_names,
}
SOURCES = [*ROOT.glob("*.py"), *ROOT.glob("session_core/**/*.py")]
ARROWS = {
    "model": set(),
    "text": {"model"},
    "graph": {"model"},
    "store": {"text", "graph"},
    "learning": {"text"},
    "nodes": {"store", "learning"},
    "http": {"nodes"},
}


def reach(layer):
    return {layer}.union(*map(reach, ARROWS[layer]))


def imports(path):
    """What a file imports, at its top or later: a library's name, or one of our files."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.split(".")[0]
        elif isinstance(node, ast.ImportFrom):
            base = path.parents[node.level - 1].joinpath(*(node.module or "").split("."))
            yield from ((base / alias.name if base.is_dir() else base).with_suffix(".py") for alias in node.names)


OURS = {path: {found for found in imports(path) if not isinstance(found, str)} for path in SOURCES}


def test_only_comfy_host_imports_comfyui():
    assert {path.name for path in SOURCES if set(imports(path)) - OURS[path] - LIBRARIES} == {"comfy_host.py"}


def test_every_module_of_the_core_is_in_a_layer():
    folders = {path.parent.name for path in ROOT.glob("session_core/**/*.py") if path.name != "__init__.py"}
    assert folders == ARROWS.keys()


@pytest.mark.parametrize("layer", ARROWS)
def test_imports_follow_the_arrows(layer):
    allowed = {ROOT / "session_core" / name for name in reach(layer)}
    files = ROOT.glob(f"session_core/{layer}/*.py")
    assert [(path.name, other) for path in files for other in OURS[path] if other.parent not in allowed] == []


def test_no_modules_import_each_other_in_a_circle():
    assert set(TopologicalSorter(OURS).static_order()) == set(SOURCES)


def test_neither_node_file_imports_the_other():
    files = {ROOT / "session_memory.py", ROOT / "context_manager.py"}
    assert [OURS[path] & files for path in files] == [set(), set()]


def test_only_the_entry_script_imports_comfyuis_front_end():
    importers = {path.name for path in ROOT.glob("web/**/*js") if "/scripts/" in path.read_text("utf-8")}
    assert importers == {"session_feedback_editor.js"}


@pytest.mark.parametrize(
    ("folder", "allowed"),
    [("panel/state", ["panel/state"]), ("panel/widgets", ["panel/widgets", "panel/state"]), ("panel", ["panel"])],
)
def test_the_panels_imports_run_one_way(folder, allowed):
    homes = [ROOT / "web" / name for name in allowed]
    for path in ROOT.glob(f"web/{folder}/**/*.js"):
        for target in re.findall(r'from "(\..*)";', path.read_text("utf-8")):
            assert any(map((path.parent / target).resolve().is_relative_to, homes)), (path.name, target)


def test_the_panels_state_is_handed_its_clock_and_knows_no_page():
    page = re.compile(r"\b(?:document|window|location|navigator|Date)\.|setTimeout|setInterval|addEventListener")
    files = ROOT.glob("web/panel/state/*.js")
    assert [(path.name, found) for path in files for found in page.findall(path.read_text("utf-8"))] == []


def test_nothing_shipped_trips_the_registrys_rules():
    forbidden = re.compile(r"\b(?:eval|exec)\(|os\.environ|getenv|import_module|__import__|subprocess|pip install")
    assert [path.name for path in SOURCES if forbidden.search(path.read_text("utf-8"))] == []
