"""Opening workflows: a picture's, and those saved by the first release."""

import json
from pathlib import Path

from support.artist import EDITOR, START
from support.browser import load_workflow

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
