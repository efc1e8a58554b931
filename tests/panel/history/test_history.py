import re

from playwright.sync_api import expect

from support import eventually
from support.learned import learned_panel
from support.nodes import greys, rate, review, write


def tiles_of(panel):
    return panel.root.locator(".sm-tiles .sm-thumbnail")


def choose_filter(panel, label):
    panel.root.get_by_label("Filter by stars").select_option(label=label)


def test_history_searches_and_jumps(panel):
    rate(1, 2, 5, notes="lovely feathers")
    rate(2, 1, 2)
    panel.click("History")
    expect(tiles_of(panel)).to_have_count(16)
    expect(panel.root.get_by_role("img", name="from 5.0 at run 1 to 2.0 at run 2")).to_be_visible()
    caption = panel.root.get_by_text("tram number 2")
    assert caption.bounding_box()["height"] > 10
    expect(panel.root.get_by_text("Note: lovely feathers")).to_be_visible()
    choose_filter(panel, "1\u20132 stars")
    expect(tiles_of(panel)).to_have_count(2)
    panel.root.get_by_role("searchbox").fill("feathers")
    expect(panel.root).to_contain_text("Nothing matches")
    choose_filter(panel, "All ratings")
    panel.root.get_by_role("button", name="Run 1", exact=True).first.click()
    expect(panel.title).to_have_text("Run 1 / 2")
    expect(panel.card(2).and_(panel.root.locator(":focus-within"))).to_be_visible()
    panel.click("History")
    panel.root.get_by_label("Go to run").fill("2")
    panel.press("Enter")
    expect(panel.title).to_have_text("Run 2 / 2")


def test_each_picture_has_a_tile_with_its_own_verdict_and_is_filtered_by_it(panel, api):
    verdicts = {(1, 0): 1, (1, 1): 2, (2, 0): 3, (2, 1): 4, (3, 1): 5}
    for (prompt, picture), stars in verdicts.items():
        api.post("feedback", session="s", run=1, prompts={prompt: {"pictures": {picture: {"rating": stars}}}})
    api.post("feedback", session="s", run=1, prompts={3: {"pictures": {0: {"rating": 0, "flawed": True}}}})
    panel.click("History")
    for (prompt, picture), stars in verdicts.items():
        choose_filter(panel, f"{stars} star" + "s" * (stars > 1))
        expect(tiles_of(panel)).to_have_count(1)
        expect(tiles_of(panel)).to_have_accessible_name(f"Run 1, prompt {prompt}, image {picture + 1} {stars}★")
    choose_filter(panel, "Flawed")
    expect(tiles_of(panel)).to_have_accessible_name("Run 1, prompt 3, image 1 Flawed")
    choose_filter(panel, "Unrated")
    expect(tiles_of(panel)).to_have_count(10)


def test_a_tile_opens_its_picture(panel, api):
    panel.click("History")
    panel.click("Run 1, prompt 4, image 2")
    expect(panel.title).to_have_text("Run 1 / 2")
    panel.press("4")
    eventually(lambda: [p["rating"] for p in api.get("run", session="s", run=1)["prompts"][3]["pictures"]] == [0, 4])


def test_a_thousand_runs_come_as_they_scroll_into_view_and_the_place_is_kept(page, api):
    panel = learned_panel(page, api, 4000)
    panel.click("History")
    expect(panel.root).to_contain_text("1,000 runs")
    runs = panel.root.locator(".sm-run")
    assert runs.count() <= 90
    while (before := runs.count()) < 260:
        runs.last.evaluate("run => run.scrollIntoView()")
        eventually(lambda: runs.count() > before)
    tile = panel.root.get_by_role("button", name="Run 760, prompt 2:")
    runs.nth(1000 - 760).evaluate("run => run.scrollIntoView({block: 'center'})")
    expect(tile).to_be_visible()
    eventually(lambda: tiles_of(panel).count() < 300)
    tile.click()
    expect(panel.title).to_have_text("Run 760 / 1000")
    stars = api.get("run", session="s", run=760)["prompts"][1]["rating"] % 5 + 1
    rate(760, 2, stars)
    write()
    panel.click("History")
    expect(panel.root).to_contain_text("1,001 runs")
    expect(tile).to_contain_text(f"{stars}★")
    expect(tile).to_be_in_viewport()

    panel.root.get_by_label("Go to run").fill("5000")
    panel.press("Enter")
    error = panel.root.locator(".sm-problem:visible")
    expect(error).to_contain_text("5000")
    expect(error).to_be_in_viewport()
    panel.press("Backspace")
    expect(error).to_have_count(0)


def test_a_tile_clicked_while_the_server_hangs_opens_its_own_run(panel):
    panel.click("History")
    expect(tiles_of(panel)).to_have_count(16)
    release = panel.hold("**/session_memory/run?*")
    panel.click("Run 1, prompt 3, image 1")
    panel.page.wait_for_timeout(2000)
    expect(panel.title).to_have_count(0)
    release()
    expect(panel.title).to_have_text("Run 1 / 2")


def test_tiles_go_with_their_session_and_errors_with_their_cause(panel):
    write(session="other")
    review([greys(10, 20)], session="other")
    panel.click("History")
    expect(tiles_of(panel)).to_have_count(16)
    panel.page.route("**/session_memory/outline?*", lambda route: route.abort())
    panel.click("s")
    panel.dialog.get_by_role("button", name="other").click()
    expect(panel.root).to_contain_text("not answering")
    expect(tiles_of(panel)).to_have_count(0)
    panel.page.unroute_all()
    expect(tiles_of(panel)).to_have_count(2)
    expect(panel.root).not_to_contain_text("not answering")


def test_a_clips_tile_is_marked(panel, api):
    def with_a_clip(route):
        answer = route.fetch().json()
        answer["runs"][0]["prompts"][1]["pictures"][0]["video"] = True
        route.fulfill(json=answer)

    panel.page.route("**/session_memory/prompts?*", with_a_clip)
    panel.click("History")
    expect(tiles_of(panel).filter(has_text="Clip")).to_have_accessible_name("Run 2, prompt 2, image 1 ▶ Clip")


def test_the_space_of_originals_is_told_in_history_and_with_the_sessions(panel):
    panel.click("History")
    expect(panel.root).to_contain_text(re.compile(r"originals take [1-9][\d.]* kB in all sessions"))
    space = {"bytes": 3_460_000_000, "spare_bytes": 812_000_000, "limit": 2_000_000_000}
    panel.page.route("**/session_memory/space", lambda route: route.fulfill(json=space))
    panel.click("s")
    panel.dialog.get_by_text("originals take 3.5 GB").click()
    expect(panel.dialog.get_by_text("2.6 GB is kept for good")).to_be_visible()
    expect(panel.dialog).to_contain_text("The other 812 MB may grow to 2 GB")
