import pytest
from playwright.sync_api import expect

from support import eventually
from support.nodes import greys, review, start_review, write
from support.panel import stored, verdicts


def test_the_latest_run_shows_small_lazy_previews_side_by_side(panel):
    expect(panel.title).to_have_text("Run 2 / 2")
    expect(panel.root).not_to_contain_text("a summary")
    first, second = panel.card(1).locator("img").all()
    expect(first).to_have_js_property("naturalWidth", 500)
    expect(first).to_have_attribute("loading", "lazy")
    assert first.bounding_box()["y"] == second.bounding_box()["y"]


def test_four_prompts_are_rated_in_four_keystrokes(simple, api):
    simple.press("5", "1", "4", "2")
    simple.expect_saved()
    assert stored(api, 3) == [5, 1, 4, 2]
    simple.press("0", "ArrowUp", "3")
    simple.turn("ArrowLeft", "Run 2 / 3")
    simple.press("ArrowDown", "5")
    eventually(lambda: (stored(api, 2), stored(api, 3)) == ([0, 5, 0, 0], [5, 1, 3, 0]))


def test_rating_runs_on_into_the_next_run_and_u_finds_the_unrated(panel, api):
    panel.turn("ArrowLeft", "Run 1 / 2")
    panel.press("1", "ArrowDown", "Shift+2", "Shift+3")
    panel.turn("Shift+4", "Run 2 / 2")
    panel.press("Shift+4", "Shift+4", "Shift+4", "Shift+4")
    panel.turn("u", "Run 1 / 2")
    expect(panel.card(1)).to_be_focused()
    panel.press("5", "u")
    expect(panel.footer).to_contain_text("Every prompt is rated")
    assert verdicts(api, 1) == [[1, 5], [2, 2], [3, 3], [4, 4]]
    write("one more")
    expect(panel.footer).not_to_contain_text("Every prompt is rated")


def test_notes_copying_and_help_by_keyboard(panel, api):
    panel.press("n")
    panel.page.keyboard.type("5 times better?")
    panel.press("Escape", "c")
    eventually(lambda: stored(api, 2, "notes")[0] == "5 times better?")
    assert (stored(api, 2), panel.page.evaluate("navigator.clipboard.readText()")) == ([0] * 4, "fox number 2")
    panel.press("?")
    expect(panel.dialog).to_contain_text("Next unrated prompt")


def test_letter_keys_work_on_a_cyrillic_layout(panel):
    panel.root.dispatch_event("keydown", {"key": "\N{CYRILLIC SMALL LETTER TE}", "code": "KeyN"})
    expect(panel.note(1)).to_be_focused()


def test_a_star_is_cleared_by_clicking_it_again_but_not_by_a_double_click(panel):
    for expected in (4, 0):
        panel.star(2, 4).click()
        panel.expect_stars(2, expected)
    panel.star(2, 3).dblclick()
    panel.expect_stars(2, 3)


def test_enter_after_a_click_on_a_star_opens_the_lightbox(simple, api):
    simple.star(2, 5).click()
    simple.press("Enter")
    expect(simple.dialog).to_contain_text("Prompt 2, image 1 of 1")
    simple.click("4 stars", simple.dialog)
    simple.press("Enter")
    eventually(lambda: stored(api, 3) == [0, 4, 0, 0])
    expect(simple.dialog.locator(".sm-lit")).to_have_count(4)


def test_a_new_run_is_followed_only_from_a_rated_one_with_no_note_being_typed(simple, api):
    simple.press("5", "4")
    write("fourth")
    expect(simple.root).to_contain_text("A new run is ready")
    simple.page.wait_for_timeout(5000)
    simple.press("2")
    simple.star(4, 1).click()
    simple.note(4).fill("typing")
    simple.page.wait_for_timeout(5000)
    expect(simple.title).to_have_text("Run 3 / 4")
    simple.turn("Escape", "Run 4 / 4")
    assert (stored(api, 3), stored(api, 4)) == ([5, 4, 2, 1], [0])


def test_a_double_click_deletes_one_run_and_undo_brings_it_back(simple, api):
    simple.root.get_by_role("button", name="Delete this run").dblclick(delay=200)
    expect(simple.footer).to_contain_text("Run 3 is in the trash")
    expect(simple.title).to_have_text("Run 2 / 3")
    assert [item["run"] for item in api.get("trash")["items"]] == [3]
    simple.click("Undo")
    expect(simple.title).to_have_text("Run 3 / 3")
    assert api.get("trash")["items"] == []


def test_repeats_are_not_asked_for_runs_that_are_paged_through(simple):
    page, asked = simple.page, []
    page.clock.install()
    page.reload()
    expect(simple.title).to_have_text("Run 3 / 3")
    page.clock.pause_at(page.evaluate("Date.now() / 1000") + 5)
    page.on("request", lambda request: "/repeats" in request.url and asked.append(request.url[-1]))
    for key, run in (("ArrowLeft", 2), ("ArrowLeft", 1), ("ArrowRight", 2)):
        simple.turn(key, f"Run {run} / 3")
    assert "2" not in asked
    with page.expect_request("**/repeats?*run=2"):
        page.clock.run_for(1000)


def test_markup_stays_text_in_every_view(panel, api):
    markup = '<img src=x onerror="window.hit=1"><b>bold</b>'
    write([markup, "other"])
    panel.click("Latest")
    api.post("feedback", session="s", run=3, prompts={"1": {"rating": 5, "notes": markup}})
    api.post("rule", session="s", new=markup)
    api.post("duplicate", session="s", to=markup)
    for view in ("Review", "History", "Taste", "LLM"):
        panel.click(view)
        expect(panel.root).to_contain_text(markup)
    panel.click("s")
    expect(panel.dialog).to_contain_text(markup)
    assert (panel.page.locator("b").count(), panel.page.evaluate("window.hit")) == (0, None)


def test_a_repeat_is_flagged_and_leads_to_the_original(panel):
    write(["a heron", "owl number 1"])
    panel.click("Latest")
    panel.click("Repeats run 1")
    expect(panel.title).to_have_text("Run 1 / 3")


@pytest.mark.parametrize("muted", [False, True])
def test_a_pause_counts_down_chimes_and_is_continued_by_saving(panel, muted):
    panel.page.evaluate(
        "window.tones = 0; OscillatorNode.prototype.start = () => tones++; OscillatorNode.prototype.stop = () => {}"
    )
    if muted:
        panel.press("?")
        panel.click("Sound when the workflow pauses", panel.dialog)
        panel.press("Escape")
    write(["heron", "kiln"])
    waiting = start_review([greys(10, 20)], mode="blocking", timeout_seconds=120)
    expect(panel.root.get_by_role("timer")).to_contain_text("Continues in 1:")
    panel.click("Show run 3")
    expect(panel.title).to_have_text("Run 3 / 3")
    panel.star(2, 5).click()
    assert not waiting.done()
    panel.click("Save Feedback")
    expect(panel.footer).not_to_contain_text("Waiting for you")
    assert [int(image.mean() * 255) for image in waiting.result(10)] == [20]
    assert bool(panel.page.evaluate("tones")) != muted


def test_a_failed_resume_is_told_and_a_pause_can_be_cancelled_after_a_reload(panel):
    waiting = start_review(mode="blocking", timeout_seconds=120)
    expect(panel.footer).to_contain_text("Waiting for you")
    panel.page.route("**/resume", lambda route: route.abort())
    panel.click("Save Feedback")
    expect(panel.footer).to_contain_text("could not be continued")
    expect(panel.footer).not_to_contain_text("Saved")
    panel.page.reload()
    panel.click("Cancel job")
    assert waiting.exception(10) is not None
    expect(panel.footer).not_to_contain_text("Waiting for you")


def test_the_pass_of_a_batch_is_shown(panel):
    batches = [{"session": name, "node": "1", "pass": at, "passes": 3} for name, at in (("other", 1), ("S", 2))]
    panel.page.route("**/pauses", lambda route: route.fulfill(json={"pauses": [], "batches": batches}))
    expect(panel.footer).to_contain_text("pass 2 of 3")


def test_history_keeps_up_while_review_stays_on_an_unrated_run(simple):
    simple.click("History")
    write("a heron")
    tile = simple.root.get_by_role("button", name="Run 4, prompt 1")
    expect(tile).to_be_visible()
    review([greys(77)])
    expect(tile.locator("img")).to_be_visible()
    simple.click("Review")
    expect(simple.title).to_have_text("Run 3 / 4")
