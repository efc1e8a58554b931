"""The workflows that ship with ComfyUI, as the API graphs that its own front end queues."""

import json
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from support import comfy as real
from support.browser import chromium, open_comfy

# A blueprint is a lone subgraph, so each of its pictures is given a node that saves it.
CONVERT = """async ([workflow, isBlueprint]) => {
    app.canvas.pause_rendering = true;
    await app.loadGraphData(workflow);
    for (const node of isBlueprint ? [...app.graph.nodes] : []) {
        node.outputs?.forEach(({ type }, slot) => {
            const kind = { IMAGE: "SaveImage", VIDEO: "SaveVideo" }[type];
            if (!kind) return;
            const saver = LiteGraph.createNode(kind);
            app.graph.add(saver);
            node.connect(slot, saver, 0);
        });
    }
    return (await app.graphToPrompt()).output;
}"""
TABS = 25
"""Each workflow opens in a tab of its own, and the page slows down as they add up."""


def converted(cache: Path, folder: Path | None = None) -> dict[str, Any]:
    """`graphs` by name, `classes` as /object_info describes them, and `versions`. It takes minutes, once.

    With a `folder`, its workflows take the place of the shipped ones.
    """
    if not cache.exists():
        with tempfile.TemporaryDirectory() as base:
            Path(base, "custom_nodes").mkdir()
            with real.started(Path(base)) as comfy:
                graphs = _graphs(comfy, _in_folder(folder) if folder else _shipped(comfy))
                made = {"versions": comfy.versions, "classes": comfy.get("object_info"), "graphs": graphs}
        cache.write_text(json.dumps(made), "utf-8")
    return json.loads(cache.read_bytes())


def _shipped(comfy: real.Comfy) -> dict[str, Any]:
    names = [template["name"] for group in comfy.get("templates/index.json") for template in group["templates"]]
    templates = {f"templates/{name}": comfy.get(f"templates/{name}.json") for name in names}
    return templates | _in_folder(real.find()[0] / "blueprints")


def _in_folder(folder: Path) -> dict[str, Any]:
    files = {f"{folder.name}/{path.stem}": json.loads(path.read_bytes()) for path in sorted(folder.rglob("*.json"))}
    return {name: workflow for name, workflow in files.items() if "nodes" in workflow}


def _graphs(comfy: real.Comfy, workflows: Mapping[str, Any]) -> dict[str, Any]:
    graphs = {}
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 400, "height": 300})
        for at, (name, workflow) in enumerate(workflows.items()):
            if at % TABS == 0:
                open_comfy(page, comfy, **{"Comfy.Workflow.Persist": False})
            graphs[name] = page.evaluate(CONVERT, [workflow, name.startswith("blueprints/")])
            print(at + 1, "of", len(workflows), name, file=sys.stderr)
    return graphs
