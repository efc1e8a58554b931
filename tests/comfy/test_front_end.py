"""The panel in ComfyUI's own page, in both renderers."""

import asyncio
import re

import aiohttp
import pytest
from aiohttp import web
from playwright.sync_api import expect

from support import eventually
from support.artist import EDITOR, PAUSE, START, TRACKER, Artist
from support.browser import look_at, wait_for_comfy
from support.panel import PanelPage
from support.server import Server


def test_a_new_user_runs_rates_and_runs_again(artist):
    artist.open(START)
    expect(artist.root).to_contain_text("No runs yet")
    artist.run()
    expect(artist.root.locator("img")).to_have_count(4)
    expect(artist.card(1).locator("img")).to_have_js_property("naturalWidth", 500)
    assert not artist.root.evaluate("root => root.contains(document.activeElement)")
    assert artist.root.locator(".sm-cards").evaluate("grid => grid.scrollHeight <= grid.clientHeight + 1")

    artist.on_node(EDITOR, "app.canvas.selectNode(node)")
    artist.on_node("PreviewAny", f"(node.pos = [node.pos[0] + 10, node.pos[1]], {TRACKER}.checkState())")
    before = artist.graph_state()
    artist.card(1).get_by_text("a wheat field").click()
    artist.press("5", "1", "4", "3", "Delete", "Backspace", "Control+z", "Control+m", "Control+Enter", "w", "n")
    artist.page.keyboard.type("warm")
    artist.press("Escape")
    eventually(lambda: artist.stored() == [5, 1, 4, 3] and artist.stored("notes")[3] == "warm")
    assert (artist.graph_state(), artist.comfy.run(artist.session)["run_count"]) == (before, 1)

    artist.run()
    expect(artist.title).to_have_text("Run 2 / 2")
    # From the server: front end 1.62.3 loses the previews of a job this quick.
    eventually(lambda: not artist.comfy.get("queue")["queue_running"])
    (latest,) = artist.comfy.get("history", max_items=1)
    shown = "".join(output["text"][0] for output in artist.comfy.outputs(latest).values())
    assert re.search(r"REPLICATE \(run 1, prompt 1.*\nAVOID \(run 1, prompt 2", shown)
    saved = artist.on_node(EDITOR, "node.serialize().widgets_values")
    assert saved[1:] == ["non_blocking", 0, 1, "interleaved", 0, "liked"]


def test_an_unsaved_note_survives_undo_and_a_change_of_tab(artist):
    page = artist.open(START).page
    artist.run()
    page.route("**/session_memory/feedback", lambda route: route.abort())
    artist.note(1).fill("not saved yet")
    artist.on_node("PreviewAny", f"(node.title = 'changed', window.oldNode = node, {TRACKER}.checkState())")
    page.evaluate(f"{TRACKER}.undo()")
    eventually(lambda: not page.evaluate("app.graph.nodes.includes(oldNode)"))
    expect(artist.note(1)).to_have_value("not saved yet")

    rename = "node.widgets[0].value = '{}'"
    artist.on_node("SessionMemory_Reader", rename.format("elsewhere"))
    expect(artist.root).to_contain_text("elsewhere")
    artist.on_node("SessionMemory_Reader", rename.format(artist.session))

    ours = page.evaluate("app.extensionManager.workflow.activeWorkflow.filename")
    page.evaluate("app.extensionManager.command.execute('Comfy.NewBlankWorkflow')")
    expect(page.locator(".sm-panel:visible")).to_have_count(0)
    page.locator(".workflow-tabs").get_by_text(ours, exact=True).last.click()
    expect(artist.note(1)).to_have_value("not saved yet")
    page.unroute_all()
    eventually(lambda: artist.stored("notes")[0] == "not saved yet")


def test_a_pause_is_announced_off_screen_and_comes_back_after_a_reload(artist):
    page = artist.open(PAUSE).page
    page.evaluate("app.canvas.ds.offset[0] += 9000; app.canvas.setDirty(true, true)")
    artist.run()
    banner = page.locator(".sm-banner")
    expect(banner).to_contain_text("Waiting for your review")
    page.on("dialog", lambda dialog: dialog.accept())
    page.reload()
    wait_for_comfy(page)
    artist.click("Review", banner)
    expect(artist.dialog.locator("img")).to_have_count(4)
    saved_before = len(list(artist.comfy.base.glob("output/liked*")))
    artist.press("5", "1", "4", "Control+Enter")
    expect(banner).to_be_hidden()
    eventually(lambda: len(list(artist.comfy.base.glob("output/liked*"))) == saved_before + 2)


def test_the_editor_works_inside_a_subgraph(artist):
    page = artist.open(PAUSE).page
    artist.on_node(EDITOR, "void (window.outer = app.graph.convertToSubgraph(new Set([node])).node)")
    page.wait_for_timeout(500)
    page.evaluate("app.canvas.openSubgraph(outer.subgraph, outer)")
    page.wait_for_timeout(500)
    look_at(page, EDITOR, scale=0.85)
    expect(artist.root).to_contain_text(artist.session)
    artist.run()
    expect(artist.footer).to_contain_text("Waiting for you")
    assert ":" in artist.comfy.pauses()[0]["node"]
    artist.card(2).get_by_text("a harbour").click()
    artist.press("4")
    artist.click("Save Feedback")
    eventually(lambda: artist.comfy.pauses() == [])
    assert artist.stored() == [0, 4, 0, 0]


def test_the_picker_fills_the_wired_id_and_reset_switches_itself_off(artist):
    artist.open(START)
    reader, name = "SessionMemory_Reader", f"{artist.session} b"
    artist.click(artist.session)
    artist.dialog.get_by_role("textbox").fill(name)
    expect(artist.dialog).to_contain_text("New session")
    artist.press("Enter")
    eventually(lambda: artist.widget(reader, "session_id") == name)
    artist.on_node(reader, "node.widgets.find(w => w.name === 'reset_session').value = true")
    artist.run()
    expect(artist.title).to_have_text("Run 1 / 1")
    assert artist.widget(reader, "reset_session") is False
    artist.on_node(reader, "node.widgets.find(w => w.name === 'token_budget').value = 77")
    artist.click("LLM")
    expect(artist.root).to_contain_text("of 77 tokens")
    artist.on_node(reader, "void node.widgets.at(-1).callback()")
    expect(artist.dialog).to_contain_text("Export zip")


@pytest.mark.parametrize("theme", ["dark", "light"])
def test_both_themes_have_enough_contrast(page, comfy, theme):
    artist = Artist(page, comfy, False).open(PAUSE, **{"Comfy.ColorPalette": theme})
    artist.run()
    artist.star(1, 3).click()
    expect(artist.footer).to_contain_text("Waiting for you")
    assert artist.accessibility_faults(".sm-root") == []
    assert (int(artist.root.evaluate("e => getComputedStyle(e).color.match(/\\d+/)[0]")) > 128) == (theme == "dark")


def proxy_to(comfy):
    async def relay(upstream, socket):
        async for message in upstream:
            if isinstance(message.data, str):
                await socket.send_str(message.data)

    async def forward(request):
        target = comfy.url + request.raw_path.removeprefix("/behind/here")
        async with aiohttp.ClientSession() as client:
            if request.match_info["path"] == "ws":
                await (socket := web.WebSocketResponse()).prepare(request)
                async with client.ws_connect(target) as upstream:
                    relaying = asyncio.ensure_future(relay(upstream, socket))
                    while not socket.closed:
                        await socket.receive()
                    relaying.cancel()
                return socket
            headers = {"Content-Type": request.content_type}
            async with client.request(request.method, target, data=await request.read(), headers=headers) as answer:
                return web.Response(body=await answer.read(), status=answer.status, content_type=answer.content_type)

    app = web.Application()
    app.router.add_route("*", "/behind/here/{path:.*}", forward)
    return app


def test_behind_a_sub_path_in_the_node_and_on_the_full_page(page, comfy):
    proxy = Server(lambda: proxy_to(comfy))
    try:
        artist = Artist(page, comfy, False).open(START, f"{proxy.url}/behind/here/")
        artist.run()
        expect(artist.card(1).locator("img")).to_have_js_property("naturalWidth", 500)
        with page.context.expect_page() as opened:
            artist.root.get_by_role("link", name="Open as a full page").click()
        full = PanelPage(opened.value)
        expect(full.card(1).locator("img")).to_have_js_property("naturalWidth", 500)
        full.star(1, 5).click()
        page.bring_to_front()
        artist.expect_stars(1, 5)
    finally:
        page.context.close()
        proxy.stop()
