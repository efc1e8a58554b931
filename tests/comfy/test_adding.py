"""From a workflow without the pack to a first rating: one command, one Run and one key."""

import json

import pytest
from playwright.sync_api import expect

from support import eventually
from support.adding import COMMAND, add, job, node, of_kind, overlaps, text_to_image
from support.artist import EDITOR, READER, Artist
from support.sidebar import Sidebar

READY = "Press Run, then 1 to 5"


def rate_first(artist, sidebar, pictures):
    """Returns the run's prompts."""
    artist.run()
    expect(sidebar.root.locator(".sm-card :is(img, video)")).to_have_count(pictures)
    expect(sidebar.stars(1)).to_be_in_viewport(ratio=1)
    sidebar.press("5")
    artist.session = artist.page.locator(".sm-sidebar .sm-picker").inner_text()
    eventually(lambda: artist.stored()[0] == 5)
    return artist.stored("text")


def undo(page, expected):
    page.keyboard.press("Control+z")
    eventually(lambda: job(page) == expected)


def select(page, node_id):
    page.evaluate("id => app.canvas.selectItems([app.graph.getNodeById(id)])", node_id)


def test_a_typed_prompt_from_the_canvas_menu(artist):
    page, sidebar = artist.page, Sidebar(artist.page)
    artist.start().build(text_to_image())
    before = job(page)
    page.evaluate("void (app.canvas.ds.offset = [3000, 0], app.canvas.setDirty(true, true))")
    page.mouse.click(700, 200, button="right")
    page.get_by_text("Add Session Memory").click()
    expect(page.locator(".sm-panel")).to_have_count(2)
    expect(page.locator("[data-capture-wheel] > .sm-panel .sm-footer")).to_be_in_viewport(ratio=1)
    after = job(page)
    assert of_kind(after, EDITOR)["thumbnail_images"] == ["5", 0]
    assert {key: after[key] for key in before} == before and len(after) == len(before) + 1
    assert overlaps(page) == []

    add(page, "has it already")
    assert job(page) == after
    undo(page, before)
    page.keyboard.press("Control+y")
    eventually(lambda: job(page) == after)
    assert rate_first(artist, sidebar, 1) == ["a red fox\n\na barn owl"]


@pytest.mark.parametrize("in_subgraphs", [False, True], ids=["flat", "in-subgraphs"])
def test_a_rating_reaches_the_llm_after_its_own_instructions(artist, tmp_path, in_subgraphs):
    page, sidebar, log = artist.page, Sidebar(artist.page), tmp_path / "read"
    graph = text_to_image(["8", 0])
    if in_subgraphs:
        graph["7"], name = node("ProbeTextGenerate", prompt=["9", 0], log=str(log)), "prompt"
    else:
        graph["7"], name = node("ProbeChat", prompt="Go", system_prompt="Be brief.", log=str(log)), "system_prompt"
    graph["8"] = node("StringConcatenate", string_a=["7", 0], string_b="inkstyle", delimiter=", ")
    graph["9"] = node("PrimitiveStringMultiline", value="Be brief.")
    artist.start().build(graph)
    if in_subgraphs:
        artist.make_subgraph(artist.make_subgraph("7"), "8", "2", "5")
    before = job(page)
    add(page, READY)
    assert overlaps(page) == []
    page.mouse.click(1300, 540)
    undo(page, before)

    add(page, READY)
    after = job(page)
    add(page, "has it already")
    page.evaluate("app.loadGraphData(JSON.parse(JSON.stringify(app.graph.serialize())))")
    eventually(lambda: job(page) == after)
    assert rate_first(artist, sidebar, 2) == ["a paper fox, take 0", "a glass owl, take 0"]
    page.evaluate("app.queuePrompt(0)")
    expect(sidebar.title).to_contain_text("/ 2")
    first, second = (json.loads(line)[name] for line in log.read_text().splitlines())
    assert first == "Be brief."
    assert second.startswith("Be brief.") and "a paper fox" in second
    expect(page.locator(".sm-callout")).to_have_count(0)


def test_a_computed_prompt_and_frames_in_a_subgraph_become_one_clip(page, comfy):
    artist, sidebar = Artist(page, comfy, False), Sidebar(page)
    graph = text_to_image(["7", 0])
    graph["4"]["inputs"]["batch_size"] = 3
    graph["6"] = node("SaveAnimatedWEBP", images=["5", 0], fps=9)
    graph["7"] = node("StringConcatenate", string_a="a fox", string_b="running", delimiter=" ")
    artist.start().build(graph).make_subgraph("2", "5", "6", "7")
    add(page, READY)
    assert of_kind(job(page), "CreateVideo")["fps"] == 9
    assert rate_first(artist, sidebar, 1) == ["a fox running"]
    assert [picture["video"] for picture in artist.stored("pictures")[0]] == [True]


def test_from_the_edit_menu_a_prompt_stays_editable_on_its_subgraph(page, comfy):
    artist = Artist(page, comfy, False).start()
    llm, text = node("ProbeTextGenerate", prompt=["8", 0]), node("PrimitiveStringMultiline", value="")
    artist.build({**text_to_image(["7", 0]), "7": llm, "8": text})
    outer = f"app.graph.getNodeById('{artist.make_subgraph('7')}')"
    prompt = f"{outer}.widgets.find(widget => widget.name === 'prompt')"
    page.evaluate(f"void ({outer}.disconnectInput(0), {prompt}.value = 'Be brief.')")
    assert of_kind(job(page), "ProbeTextGenerate")["prompt"] == "Be brief."
    page.locator(".comfy-menu-button-wrapper, .comfyui-logo-wrapper, [data-testid=comfy-menu-button]").first.click()
    item = page.get_by_text("Add Session Memory")

    def opens():
        """ComfyUI's menu can miss a hover that comes while it opens."""
        for name in ("File", "Edit"):
            page.get_by_role("menuitem", name=name).first.hover()
        page.wait_for_timeout(500)
        return item.is_visible()

    eventually(opens)
    item.click()
    expect(page.get_by_text(READY).last).to_be_visible()
    assert of_kind(job(page), READER)["base_prompt"] == "Be brief."
    page.evaluate("async () => void (await app.loadGraphData(JSON.parse(JSON.stringify(app.graph.serialize()))))")
    assert of_kind(job(page), READER)["base_prompt"] == "Be brief."
    page.evaluate(f"void ({prompt}.value = 'Be bold.')")
    assert of_kind(job(page), READER)["base_prompt"] == "Be bold."


def test_it_asks_which_result_and_wires_behind_a_bypassed_node(page, comfy):
    graph = text_to_image()
    graph["7"] = node("ProbeNoiseSampler", **{**graph["5"]["inputs"], "seed": 2})
    graph["8"] = node("ImageInvert", image=["7", 0])
    graph["9"] = node("SaveImage", images=["8", 0])
    artist = Artist(page, comfy, False).start().build(graph)
    artist.on_node("ImageInvert", "node.mode = 4")
    before = job(page)
    add(page, 'several results: "Save Image" (#6), "Save Image" (#9)')
    assert job(page) == before

    select(page, "9")
    add(page, READY)
    assert of_kind(job(page), EDITOR)["thumbnail_images"] == ["7", 0]
    artist.on_node("ImageInvert", "node.mode = 0")
    assert of_kind(job(page), EDITOR)["thumbnail_images"] == ["8", 0]
    artist.on_node(EDITOR, "node.mode = 2")
    add(page, "muted or bypassed")


def test_a_failure_or_a_change_on_the_way_leaves_the_workflow_as_it_was(page, comfy):
    artist = Artist(page, comfy, False).start()
    artist.build({**text_to_image(["7", 0]), "7": node("ProbeChat", prompt="Go", system_prompt="Be brief.")})
    before = job(page)
    page.route("**/session_memory/additions", lambda route: route.abort())
    add(page, "Nothing was added. The server is not answering.")
    page.unroute_all()

    artist.on_node("ProbeEncoder", "void (node.onConnectInput = () => false)")
    add(page, "Nothing was added. ComfyUI refused a wire")
    assert job(page) == before

    release = artist.hold("**/session_memory/additions")
    with page.expect_request("**/session_memory/additions"):
        page.evaluate(f"void {COMMAND}")
    artist.on_node("SaveImage", "void node.disconnectInput(0)")
    release()
    expect(page.get_by_text("changed meanwhile").last).to_be_visible()
    assert job(page).keys() == before.keys()

    artist.wire("5", "SaveImage", "images")
    page.evaluate(f"Promise.all([{COMMAND}, {COMMAND}])")
    assert of_kind(job(page), READER)["base_prompt"] == "Be brief."
    expect(page.get_by_text("has it already").last).to_be_visible()
