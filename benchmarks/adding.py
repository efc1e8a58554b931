"""Tries "Add Session Memory" on the image and video templates that ship with ComfyUI, in its own page. None is run."""

import argparse
import re
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from playwright.sync_api import Page

from shipped_graphs import TABS, real
from shipped_truth import COMPUTED, Truth
from support import adding
from support.artist import EDITOR, READER, TRACKER
from support.browser import chromium, open_comfy

WRITER, PROMPT_LIST = "SessionMemory_Writer", "SessionMemory_PromptList"
GROUPS = ("Image", "Video", "Use Cases")
LISTEN = """() => {
    app.extensionManager.toast.add = (message) => (window.said = message);
    app.canvas.pause_rendering = true;
}"""


def tried(page: Page, workflow: dict[str, Any], classes: dict[str, Any]) -> tuple[str, str]:
    """What became of it, and why."""
    page.evaluate("async (workflow) => void (await app.loadGraphData(workflow))", workflow)
    before = adding.job(page)
    if any(node.get("class_type") not in classes for node in before.values()):
        return "passed over", "it needs another pack's nodes"
    said, after = _add(page), adding.job(page)
    if said.startswith("Nothing was added"):
        reason = re.sub(r'[:."].*', "", said.removeprefix("Nothing was added. ")).strip()
        return ("declined", reason) if after == before else ("wrong", "declined, but changed")
    faults = _faults(before, after, classes) + [f"overlap of {pair}" for pair in adding.overlaps(page)]
    if "has it already" not in _add(page) or adding.job(page) != after:
        faults.append("a second time changes it")
    page.evaluate(f"async () => void (await {TRACKER}.undo())")
    if adding.job(page) != before:
        faults.append("one Undo does not restore it")
    if faults:
        return "wrong", "; ".join(faults)
    if any(node["class_type"] == READER for node in after.values()):
        return "wired", "with Reader, Prompt List and Writer"
    if "will not reach the LLM" in said:
        return "wired", "Editor and prompt, saying why the LLM is left out"
    return "wired", "Editor and prompt" if "prompt" in adding.of_kind(after, EDITOR) else "Editor alone"


def _add(page: Page) -> str:
    return page.evaluate(f"async () => (await {adding.COMMAND}, window.said.detail)")


def _faults(before: dict[str, Any], after: dict[str, Any], classes: dict[str, Any]) -> list[str]:
    """Judged by the sockets' types, and without the recipe reader."""
    truth, editor = Truth(before, classes), adding.of_kind(after, EDITOR)
    pictures = _without_ours(after, editor.get("thumbnail_images") or editor["video"], before)
    prompts = {text for maker in truth.makers(pictures[0]) for text in maker.positive}
    stored = adding.of_kind(after, WRITER) if "run_summary" in editor else editor
    text = _without_ours(after, stored.get("prompt"), before)
    takers = [name for node in before.values() for name, value in node["inputs"].items() if text and value == text]
    kept = {key: {n: _without_ours(after, v, before) for n, v in after[key]["inputs"].items()} for key in before}
    checks = {
        "rates no output": tuple(pictures) in truth.outputs(),
        "a computed prompt is not wired": COMPUTED not in prompts or text,
        "the wired prompt is no positive": not text or any("negative" not in name for name in takers),
        "the workflow is changed": kept == {key: node["inputs"] for key, node in before.items()},
    }
    return [fault for fault, holds in checks.items() if not holds]


def _without_ours(graph: dict[str, Any], value: Any, before: dict[str, Any]) -> Any:
    """An input as it would be if each new node passed on what it is given."""
    if not (isinstance(value, list) and value[0] in graph and value[0] not in before):
        return value
    node = graph[value[0]]
    return node["inputs"][{READER: "base_prompt", PROMPT_LIST: "text", "CreateVideo": "images"}[node["class_type"]]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, default=1, help="take every Nth template")
    parser.add_argument("names", nargs="*", help="only these templates")
    arguments, outcomes = parser.parse_args(), Counter[tuple[str, str]]()
    with tempfile.TemporaryDirectory() as base, chromium() as browser:
        real.copy_pack(Path(base, "custom_nodes", "session-memory"))
        with real.started(Path(base)) as comfy:
            groups = [group for group in comfy.get("templates/index.json") if group["title"] in GROUPS]
            shipped = list(dict.fromkeys(template["name"] for group in groups for template in group["templates"]))
            page, classes = browser.new_page(viewport={"width": 800, "height": 450}), comfy.get("object_info")
            for at, name in enumerate(arguments.names or shipped[:: arguments.every]):
                if at % TABS == 0:
                    open_comfy(page, comfy, **{"Comfy.Workflow.Persist": False})
                    page.evaluate(LISTEN)
                outcome = tried(page, comfy.get(f"templates/{name}.json"), classes)
                outcomes[outcome] += 1
                print(name, *outcome, sep=": ", flush=True)
    for (outcome, reason), count in sorted(outcomes.items()):
        print(f"{count:4} {outcome}: {reason}")


if __name__ == "__main__":
    main()
