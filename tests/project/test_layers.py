import ast
import re
import sys

from support import ROOT

LIBRARIES = {"aiohttp", "filelock", "numpy", "PIL", "torch", *sys.stdlib_module_names}
SOURCES = [*ROOT.glob("*.py"), *ROOT.glob("session_core/*.py")]


def imports(path):
    """Each as its number of leading dots and its first name."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from ((0, alias.name.split(".")[0]) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.level, (node.module or "").split(".")[0]


def test_only_comfy_host_imports_comfyui():
    foreign = {path.name for path in SOURCES for level, name in imports(path) if not level and name not in LIBRARIES}
    assert foreign == {"comfy_host.py"}


def test_the_core_imports_nothing_from_the_nodes():
    assert max(level for path in ROOT.glob("session_core/*.py") for level, _ in imports(path)) == 1


def test_only_the_entry_script_imports_comfyuis_front_end():
    importers = {path.name for path in ROOT.glob("web/**/*js") if "/scripts/" in path.read_text("utf-8")}
    assert importers == {"session_feedback_editor.js"}


def test_nothing_shipped_trips_the_registrys_rules():
    forbidden = re.compile(r"\b(?:eval|exec)\(|os\.environ|getenv|import_module|__import__|subprocess|pip install")
    assert [path.name for path in SOURCES if forbidden.search(path.read_text("utf-8"))] == []
