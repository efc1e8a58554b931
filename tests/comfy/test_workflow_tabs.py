"""Opening workflows: a picture's, and those saved by the first release."""

import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

from support import eventually
from support.artist import EDITOR, READER, START, WORKFLOWS, Artist
from support.browser import load_workflow, look_at

RELEASED = Path(__file__).with_name("released_workflow.json")


def test_a_workflow_of_the_first_release_keeps_its_values_and_wires(artist):
    page = artist.open(START).page
    workflow = json.loads(RELEASED.read_bytes())
    editor = next(node for node in workflow["nodes"] if node["type"] == EDITOR)
    editor["widgets_values"] = ["my_project", "blocking", 4, 2, "grouped", 90]
    load_workflow(page, workflow)
    job = page.evaluate("async () => (await app.graphToPrompt()).output")
    assert job["2"]["inputs"]["session_id"] == "pause_and_pick"
    assert job["14"]["inputs"] == {
        "session_id": ["13", 1],
        "mode": "blocking",
        "num_prompts": 4,
        "batch_count": 2,
        "run_summary": ["13", 0],
        "thumbnail_images": ["12", 0],
        "image_order": "grouped",
        "timeout_seconds": 90,
        "keep_originals": "liked",
    }
    assert artist.widget(EDITOR, "session_id") == "my_project"


def test_a_reader_saved_with_fewer_widgets_runs_as_it_did(page, comfy):
    artist = Artist(page, comfy, False).start()
    workflow = json.loads(RELEASED.read_text("utf-8").replace("pause_and_pick", artist.session))
    saved = next(node for node in workflow["nodes"] if node["type"] == READER)["widgets_values"]
    load_workflow(page, workflow)
    job = page.evaluate("async () => (await app.graphToPrompt()).output")
    names = ("session_id", "reset_session", "max_runs", "token_budget", "direction", "freeze", "base_prompt")
    assert job["2"]["inputs"] == {**dict(zip(names, saved, strict=True)), "prompts_per_run": 0, "inherit_from": ""}
    artist.run()
    eventually(comfy.pauses)
    assert artist.stored() == [0, 0, 0, 0]


@pytest.mark.parametrize("queued_by", ["page", "script"])
def test_a_pictures_workflow_opens_in_a_new_tab_and_leaves_this_one(artist, queued_by):
    page = artist.open(START).page
    artist.on_node(EDITOR, "void (window.outer = app.graph.convertToSubgraph(new Set([node])).node)")
    if queued_by == "page":
        artist.run()
    else:
        artist.comfy.execute(page.evaluate("async () => (await app.graphToPrompt()).output"))
    ours, before = artist.tab, artist.graph_state()
    tabs = page.evaluate(f"{WORKFLOWS}.openWorkflows.length")
    title = f"{artist.session} run 1 prompt 2 image 1"
    for name in (title, f"{title} (2)"):
        page.evaluate("(outer => app.canvas.setGraph(outer.subgraph))(app.graph.nodes.find(node => node.subgraph))")
        look_at(page, EDITOR)
        artist.card(2).locator("img").click()
        artist.click("Open workflow", artist.dialog)
        eventually(lambda: artist.tab == name)  # noqa: B023
        expect(artist.dialog).to_have_count(0)
        assert page.evaluate("app.canvas.graph === app.graph")
        kinds = {
            node["class_type"] for node in page.evaluate("async () => (await app.graphToPrompt()).output").values()
        }
        assert "EmptyImage" in kinds
        assert [kind for kind in kinds if kind.startswith("SessionMemory")] == []
        artist.show_tab(ours)
        eventually(lambda: artist.graph_state() == before)
    assert page.evaluate(f"{WORKFLOWS}.openWorkflows.length") == tabs + 2
