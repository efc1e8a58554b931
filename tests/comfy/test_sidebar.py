"""Rating with no panning or zooming, on a small laptop."""

from playwright.sync_api import expect

from support import eventually
from support.adding import add, node
from support.artist import EDITOR, PAUSE, READER, START, Artist
from support.browser import look_at
from support.sidebar import Sidebar


def test_the_nodes_panel_can_be_used_zoomed_out(artist):
    look_at(artist.open(START).page, EDITOR, scale=0.3)
    artist.run()
    artist.star(2, 4).click()
    eventually(lambda: artist.stored() == [0, 4, 0, 0])


def test_one_key_after_run_rates_in_the_sidebar_and_a_pause_ends_there(artist):
    sidebar = Sidebar(artist.open(PAUSE).page).open()
    artist.run()
    expect(sidebar.footer).to_contain_text("Waiting for you")
    expect(sidebar.card(1).locator("img")).to_be_in_viewport(ratio=1)
    expect(sidebar.stars(1)).to_be_in_viewport(ratio=1)
    assert sidebar.accessibility_faults(".sm-sidebar") == []
    artist.page.route("**/session_memory/feedback", lambda route: route.abort())
    sidebar.press("5", "2")
    expect(sidebar.footer).to_contain_text("Not saved")
    sidebar.toggle()
    look_at(artist.page, EDITOR, scale=0.4)
    artist.expect_stars(1, 5)
    artist.page.unroute_all()
    sidebar.toggle()
    sidebar.click("Save Feedback")
    eventually(lambda: artist.comfy.pauses() == [])
    assert artist.stored() == [5, 2, 0, 0]


def test_the_sidebar_takes_no_typing_and_follows_the_open_workflow(page, comfy):
    artist = Artist(page, comfy, False).open(START)
    sidebar = Sidebar(page).open()
    look_at(page, READER)
    field = page.get_by_placeholder("base_prompt")
    field.fill("")
    page.keyboard.press("Control+Enter")
    expect(sidebar.root.locator("img")).to_have_count(4)
    page.keyboard.type("35mm")
    expect(field).to_have_value("35mm")
    sidebar.toggle()
    sidebar.toggle()
    sidebar.press("3")
    sidebar.expect_stars(1, 0)

    ours, other = artist.tab, f"{artist.session} b"
    page.evaluate("app.extensionManager.command.execute('Comfy.NewBlankWorkflow')")
    expect(sidebar.root).to_contain_text("No session chosen")
    artist.show_tab(ours)
    sidebar.click(artist.session)
    sidebar.dialog.get_by_role("textbox").fill(other)
    expect(sidebar.dialog).to_contain_text("New session")
    sidebar.press("Enter")
    eventually(lambda: artist.widget(READER, "session_id") == other)
    assert artist.stored() == [0, 0, 0, 0]


def test_the_sidebar_and_the_node_show_each_others_ratings_and_lose_none(artist):
    page, sidebar = artist.open(START).page, Sidebar(artist.page).open()
    artist.root = page.locator("[data-capture-wheel] > .sm-panel:visible")
    artist.run()
    expect(sidebar.root.locator("img")).to_have_count(4)
    add(page, "has it already")
    release = artist.hold("**/session_memory/feedback")
    artist.star(2, 4).click()
    sidebar.expect_stars(2, 4)
    # The key is for the panel that was used last.
    artist.press("3")
    sidebar.star(1, 5).click()
    sidebar.note(1).fill("warm")
    expect(artist.note(1)).to_have_value("warm")
    artist.note(1).fill("warm light")

    ours, session = artist.tab, artist.session
    artist.build({"1": node(EDITOR, session_id=f"{session} b")})
    expect(sidebar.root).to_contain_text("No runs yet")
    sidebar.press("1")
    release()
    page.unroute_all()
    eventually(lambda: "light" in artist.stored("notes")[0])
    assert (artist.stored(), artist.stored("notes")[0]) == ([5, 3, 0, 0], "warm light")
    artist.show_tab(ours)
    sidebar.expect_stars(2, 3)
    expect(sidebar.note(1)).to_have_value("warm light")
