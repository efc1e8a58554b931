"""Keys, typing and dragging in ComfyUI's own page, where whatever leaves the panel acts on the graph."""

from playwright.sync_api import expect

from support import eventually, fetch
from support.artist import EDITOR, START

OURS = "**/session_memory/**"


def two_runs(artist):
    """The first is on show, with its first prompt selected."""
    artist.open(START)
    artist.run()
    expect(artist.root.locator("img")).to_have_count(4)
    artist.comfy.post("session_memory/rule", session=artist.session, new="A reason for a new run")
    artist.run()
    artist.card(1).locator(".sm-prompt").click()
    eventually(lambda: artist.comfy.run(artist.session)["run_count"] == 2)
    expect(artist.title).to_contain_text("/ 2")
    artist.turn("ArrowLeft", "Run 1 / 2")


def ratings(artist, run):
    return [prompt["rating"] for prompt in artist.comfy.run(artist.session, run=run)["prompts"]]


def test_keys_and_notes_stay_with_the_run_on_show_through_outages_and_deletions(artist):
    two_runs(artist)
    page = artist.page
    artist.on_node(EDITOR, "app.canvas.selectNode(node)")
    before = artist.graph_state()
    page.route(OURS, lambda route: route.abort())
    artist.press("5", "4", "3", "2", "1", "1", "n")
    page.keyboard.type("warm")
    expect(artist.footer).to_contain_text("Not saved")
    page.unroute_all()
    artist.expect_saved()
    page.keyboard.type(" 1")
    eventually(lambda: artist.stored("notes")[3] == "warm 1")
    assert (ratings(artist, 1), ratings(artist, 2)) == ([5, 4, 3, 2], [0, 0, 0, 0])

    item = artist.comfy.post("session_memory/delete_run", session=artist.session, run=1)["item"]
    expect(artist.root).to_contain_text("This run is no longer")
    artist.press("Backspace", "Delete", "2", "w")
    expect(artist.footer).to_contain_text("Not saved")
    artist.comfy.post("session_memory/restore", id=item)
    artist.click("Retry now")
    eventually(lambda: artist.stored("notes")[3] == "warm 2w")
    artist.press("Delete")
    assert artist.graph_state() == before


def drag(page, source, x, y):
    box = source.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(x - 5, y - 5, steps=8)
    page.wait_for_timeout(300)
    page.mouse.move(x, y, steps=2)
    page.mouse.up()


def test_a_picture_dropped_on_the_canvas_opens_its_workflow(artist):
    page = artist.open(START).page
    artist.run()
    expect(artist.root.locator("img")).to_have_count(4)
    ours = page.evaluate("app.extensionManager.workflow.activeWorkflow.filename")
    has_editor = f"app.graph.nodes.some(node => node.type === '{EDITOR}' && node.mode === 0)"
    _, graphs = fetch(artist.comfy.url + artist.stored("pictures")[1][0]["workflow"])
    kinds, asked = sorted(node["type"] for node in graphs["workflow"]["nodes"]), []
    page.on("request", lambda request: "/original?" in request.url and asked.append(request.url))
    for from_lightbox in (False, True):
        source = artist.card(2).locator(".sm-thumbnail")
        if from_lightbox:
            page.locator(".workflow-tabs").get_by_text(ours, exact=True).last.click()
            source.click()
            source = artist.dialog.locator(".sm-frame:visible")
        else:
            slip = artist.note(2).bounding_box()
            drag(page, source, slip["x"] + 20, slip["y"] + 10)
            expect(artist.note(2)).to_have_value("")
            assert asked == []
        drag(page, source, 250, 770)
        page.wait_for_function(f"app.graph.nodes.length && !{has_editor}")
        assert sorted(page.evaluate("app.graph.nodes.map(node => node.type)")) == kinds
