"""What the server finds wrong is shown on the node, and under the sidebar's panel."""

from playwright.sync_api import expect

from support import eventually
from support.adding import add, job, node, text_to_image
from support.artist import EDITOR, Artist
from support.browser import look_at
from support.sidebar import Sidebar

UNWIRED = "Connect that node's text"


def unwired(artist):
    """A computed prompt that the Editor does not get."""
    graph = text_to_image(["7", 0])
    graph["7"] = node("StringConcatenate", string_a="a fox", string_b="")
    graph["8"] = node(EDITOR, session_id=artist.session, thumbnail_images=["5", 0])
    artist.build(graph).on_node("StringConcatenate", "node.title = '<b>Joiner</b>'")
    return artist.page.locator(".sm-callout")


def test_a_problem_points_at_its_node_until_it_is_mended(artist):
    page, callout = artist.page, unwired(artist.start())
    look_at(page, EDITOR, scale=0.5)
    artist.run()
    expect(callout).to_contain_text('"<b>Joiner</b>" (#7) computes it')
    expect(callout).to_be_in_viewport(ratio=1)
    assert artist.accessibility_faults(".sm-callouts") == []
    left = callout.bounding_box()["x"]
    assert abs(left - artist.root.bounding_box()["x"]) < 20
    artist.on_node(EDITOR, "void (node.pos = [node.pos[0] + 200, node.pos[1]])")
    eventually(lambda: round(callout.bounding_box()["x"] - left) == 100)

    artist.click("Hide until the next Run", callout)
    expect(callout).to_have_count(0)
    artist.run()
    expect(callout).to_contain_text(UNWIRED)
    add(page, "Its prompt comes from")
    artist.run()
    expect(callout).to_have_count(0)


def test_the_sidebar_leads_to_a_problem_in_a_subgraph_and_rates_that_editors_pause(artist):
    page, sidebar, callout = artist.page, Sidebar(artist.page), unwired(artist.start())
    artist.set_widget(EDITOR, "mode", "blocking")
    artist.make_subgraph("8")
    sidebar.open()
    artist.run()
    listed = page.get_by_role("group", name="Problems in this workflow")
    expect(listed).to_contain_text(UNWIRED)
    expect(callout).to_contain_text(UNWIRED)
    expect(sidebar.footer).to_contain_text("Waiting for you")
    expect(sidebar.card(1).locator("img")).to_be_visible()
    sidebar.press("4", "Control+Enter")
    eventually(lambda: artist.comfy.pauses() == [])
    assert artist.stored() == [4]

    listed.get_by_role("button", name="Show").click()
    expect(page.locator("[data-capture-wheel] > .sm-panel .sm-footer")).to_be_in_viewport()
    expect(callout.get_by_role("button", name="Show")).to_have_count(0)
    expect(callout).to_be_in_viewport(ratio=1)


def test_a_problem_stays_with_the_tab_that_queued_its_job(page, comfy, tmp_path):
    artist = Artist(page, comfy, False).start()
    callout, gate = unwired(artist), tmp_path / "gate"
    first, from_a_script = artist.tab, job(page)
    held = artist.add_node("ProbeGate", until=str(gate), count=1)
    artist.wire("5", "ProbeGate", "image")
    artist.wire(held, EDITOR, "thumbnail_images")
    artist.run()
    eventually(gate.with_suffix(".waiting").exists)
    unwired(artist)
    look_at(page, EDITOR)
    gate.touch()
    comfy.execute(from_a_script)
    expect(artist.root.locator("img")).not_to_have_count(0)
    expect(callout).to_have_count(0)
    artist.show_tab(first)
    expect(callout).to_contain_text(UNWIRED)
    artist.on_node(EDITOR, "node.mode = 4")
    expect(callout).to_have_count(0)
