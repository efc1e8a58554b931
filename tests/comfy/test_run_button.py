"""What a press of Run queues: whole batches, and a reset once."""

import json

import pytest
from playwright.sync_api import expect

from support import eventually
from support.artist import EDITOR, READER, START, TRACKER
from support.browser import load_workflow, look_at

CONTEXT_MANAGER = "SessionMemory_ContextManager"


@pytest.fixture
def queued(page):
    """The jobs that the page sends, which the server never sees."""
    jobs = []

    def take(route):
        if route.request.method != "POST":
            return route.fallback()
        jobs.append(route.request.post_data_json)
        route.fulfill(json={"prompt_id": f"job-{len(jobs)}", "number": len(jobs), "node_errors": {}})

    page.route("**/api/prompt", take)

    def queue(count=1, only=None):
        jobs.clear()
        page.evaluate("([count, only]) => app.queuePrompt(0, count, only ? [only] : undefined)", [count, only])
        return list(jobs)

    return queue


def unrelated_output(artist):
    text, preview = artist.add_node("PrimitiveString"), artist.add_node("PreviewAny")
    artist.page.evaluate(f"void app.graph.getNodeById('{text}').connect(0, app.graph.getNodeById('{preview}'), 0)")
    return preview


def into_subgraph(artist, kind):
    artist.on_node(kind, "void (window.outer = app.graph.convertToSubgraph(new Set([node])).node)")


def test_run_queues_whole_batches(artist, queued):
    page = artist.open(START).page
    assert len(queued(2)) == 2
    artist.set_widget(EDITOR, "batch_count", 3)
    assert [len(queued(count)) for count in (1, 3, 4)] == [3, 3, 6]
    assert len(queued(only=artist.on_node(EDITOR, "String(node.id)"))) == 3
    assert len(queued(only=unrelated_output(artist))) == 1
    for mode, jobs in ((2, 1), (4, 1), (0, 3)):
        artist.on_node(EDITOR, f"node.mode = {mode}")
        assert len(queued()) == jobs

    second = f"app.graph.getNodeById('{artist.add_node(EDITOR, batch_count=2)}')"
    assert len(queued()) == 6
    page.evaluate(f"{second}.widgets.find(w => w.name === 'batch_count').value = 35")
    artist.set_widget(EDITOR, "batch_count", 3)
    assert len(queued()) == 35
    expect(page.get_by_text("Give them the same batch_count").last).to_be_visible()
    page.evaluate(f"void app.graph.remove({second})")

    artist.wire(artist.add_node("PrimitiveInt", value=4), EDITOR, "batch_count")
    artist.on_node("PrimitiveInt", "node.widgets[1].value = 'fixed'")
    for size, jobs in ((10**14, 1), (4, 4)):
        artist.set_widget("PrimitiveInt", "value", size)
        assert len(queued()) == jobs
    into_subgraph(artist, EDITOR)
    assert len(queued(5)) == 8
    page.evaluate("outer.mode = 4")
    jobs = queued()
    # Front end 1.27.10 leaves the nodes inside a bypassed subgraph in the job.
    still_runs = EDITOR in (node["class_type"] for node in jobs[0]["prompt"].values())
    assert len(jobs) == (4 if still_runs else 1)


def resets_in(jobs):
    return [
        [node["inputs"]["reset_session"] for node in job["prompt"].values() if node["class_type"] == READER]
        for job in jobs
    ]


def is_on_in(workflow):
    graphs = [workflow, *workflow.get("definitions", {}).get("subgraphs", [])]
    # The template's stand-in for an LLM has switches of its own.
    nodes = [node for graph in graphs for node in graph["nodes"] if not node["type"].startswith("Regex")]
    return "true" in json.dumps([(node.get("widgets_values"), node.get("widgets_values_named")) for node in nodes])


def assert_spent_once(artist, queued, switch, unrelated):
    page = artist.page
    page.evaluate(f"{switch}.value = true")
    assert not is_on_in(page.evaluate("JSON.parse(JSON.stringify(app.graph.serialize()))"))
    assert resets_in([{"prompt": page.evaluate("async () => (await app.graphToPrompt()).output")}]) == [[False]]
    queued(only=unrelated)
    assert page.evaluate(f"{switch}.value") is True
    first, *rest = queued(3)
    assert resets_in([first]) == [[True]]
    assert [True] not in resets_in(rest)
    assert not is_on_in(first["extra_data"]["extra_pnginfo"]["workflow"])
    assert page.evaluate(f"{switch}.value") is False


def test_a_reset_is_spent_by_one_job_and_saved_as_off(artist, queued):
    page = artist.open(START).page
    unrelated = unrelated_output(artist)
    own = f"app.graph.nodes.find(n => n.type === '{READER}').widgets.find(w => w.name === 'reset_session')"
    assert_spent_once(artist, queued, own, unrelated)
    for kind in ("PrimitiveNode", "PrimitiveBoolean"):
        primitive = artist.add_node(kind)
        artist.wire(primitive, READER, "reset_session")
        assert_spent_once(artist, queued, f"app.graph.getNodeById('{primitive}').widgets[0]", unrelated)
    into_subgraph(artist, READER)
    assert_spent_once(artist, queued, f"app.graph.getNodeById('{primitive}').widgets[0]", unrelated)
    page.evaluate(f"void app.graph.remove(app.graph.getNodeById('{primitive}'))")
    assert_spent_once(artist, queued, "outer.widgets.find(w => typeof w.value === 'boolean')", unrelated)

    load_workflow(page, artist.workflow)
    unrelated = unrelated_output(artist)
    into_subgraph(artist, READER)
    assert_spent_once(artist, queued, own.replace("app.graph", "outer.subgraph"), unrelated)


def test_a_reset_never_comes_back_on(artist):
    page = artist.open(START).page
    artist.set_widget(READER, "reset_session", True)
    assert artist.paste_copy_of(READER, "reset_session") is False
    assert artist.widget(READER, "reset_session") is True
    page.evaluate(f"{TRACKER}.checkState()")
    artist.undo_an_edit()
    assert artist.widget(READER, "reset_session") is False

    ours = artist.tab
    artist.set_widget(READER, "reset_session", True)
    page.evaluate("app.extensionManager.command.execute('Comfy.NewBlankWorkflow')")
    expect(page.locator(".sm-panel:visible")).to_have_count(0)
    artist.show_tab(ours)
    eventually(lambda: artist.widget(READER, "reset_session") is False)

    # As an earlier release saved them, and as the job in a PNG has them.
    next(node for node in artist.workflow["nodes"] if node["type"] == READER)["widgets_values"][1] = True
    load_workflow(page, artist.workflow)
    assert artist.widget(READER, "reset_session") is False
    job = {
        "1": {"class_type": READER, "inputs": {"session_id": "my_project", "reset_session": ["2", 0], "max_runs": 0}},
        "2": {"class_type": "PrimitiveBoolean", "inputs": {"value": True}},
        "3": {"class_type": CONTEXT_MANAGER, "inputs": {"force_reset": True}},
    }
    page.evaluate("async job => void await app.loadApiJson(job, 'job')", job)
    assert (artist.widget("PrimitiveBoolean", "value"), artist.widget(CONTEXT_MANAGER, "force_reset")) == (False, False)
    assert artist.widget(READER, "session_id") == "my_project"


def test_a_reset_says_so_and_can_be_undone(artist, tmp_path):
    page, comfy = artist.open(START).page, artist.comfy
    banner = page.locator(".sm-banner")
    artist.run()
    artist.star(1, 5).click()
    eventually(lambda: artist.stored() == [5, 0, 0, 0])
    artist.set_widget(READER, "reset_session", True)
    artist.run()
    expect(banner).to_contain_text(f"Session {artist.session} was reset")
    eventually(lambda: not comfy.get("queue")["queue_running"])
    assert (artist.stored(), artist.widget(READER, "reset_session")) == ([0, 0, 0, 0], False)
    artist.click("Undo", banner)
    expect(banner).to_contain_text("as it was before the reset")
    assert (artist.stored(), artist.widget(READER, "session_id")) == ([5, 0, 0, 0], artist.session)
    artist.click("Dismiss this message", banner)
    expect(banner).to_be_hidden()

    artist.set_widget(READER, "reset_session", True)
    artist.run()
    expect(banner).to_contain_text("was reset")
    eventually(lambda: not comfy.get("queue")["queue_running"])
    comfy.post("session_memory/rename", session=artist.session, to=f"{artist.session} b")
    expect(banner).to_be_hidden()

    path, story = tmp_path / "story.txt", "PROMPT: one\nSTATE: rain\n"
    path.write_text(story)
    page.evaluate("app.extensionManager.command.execute('Comfy.NewBlankWorkflow')")
    artist.add_node(CONTEXT_MANAGER, file_path=str(path))
    look_at(page, CONTEXT_MANAGER)
    for button, place in (("Undo", banner), (f"Restore Context file {path.resolve()}", artist.dialog)):
        artist.set_widget(CONTEXT_MANAGER, "force_reset", True)
        artist.run()
        expect(banner).to_contain_text("story.txt was reset")
        assert not path.exists()
        if place is artist.dialog:
            artist.on_node(CONTEXT_MANAGER, "void node.widgets.find(w => w.name === 'Open the trash').callback()")
        artist.click(button, place)
        eventually(lambda: path.exists() and path.read_text() == story)
