import pytest
from playwright.sync_api import expect

from support import eventually
from support.nodes import greys, start_review, stored_greys, write


def stars(store, run):
    return [prompt.feedback.rating for prompt in store.load("s").runs[run].prompts]


def test_the_latest_run_shows_small_lazy_previews_side_by_side(panel):
    expect(panel.title).to_have_text("Run 2 / 2")
    expect(panel.root).not_to_contain_text("a summary")
    first, second = panel.card(1).locator("img").all()
    expect(first).to_have_js_property("naturalWidth", 500)
    expect(first).to_have_attribute("loading", "lazy")
    assert first.bounding_box()["y"] == second.bounding_box()["y"]


def test_four_prompts_are_rated_in_four_keystrokes(panel, store):
    panel.press("5", "1", "4", "2")
    panel.expect_saved()
    eventually(lambda: stars(store, 2) == [5, 1, 4, 2])
    panel.press("0", "ArrowUp", "3", "ArrowLeft", "ArrowDown", "5")
    eventually(lambda: (stars(store, 1), stars(store, 2)) == ([0, 5, 0, 0], [5, 1, 3, 0]))


def test_rating_runs_on_into_the_next_run_and_u_finds_the_unrated(panel, store):
    panel.press("ArrowLeft", "1", "ArrowDown", "2", "3", "4")
    eventually(lambda: (stars(store, 1), stars(store, 2)) == ([1, 0, 2, 3], [4, 0, 0, 0]))
    panel.press("4", "4", "4", "u")
    expect(panel.title).to_have_text("Run 1 / 2")
    expect(panel.card(2)).to_be_focused()
    panel.press("5", "u")
    expect(panel.footer).to_contain_text("Every prompt is rated")


def test_notes_copying_and_help_by_keyboard(panel, store):
    panel.press("n")
    panel.page.keyboard.type("5 times better?")
    panel.press("Escape", "c")
    eventually(lambda: store.load("s").runs[2].prompts[0].feedback.notes == "5 times better?")
    assert (stars(store, 2), panel.page.evaluate("navigator.clipboard.readText()")) == ([0] * 4, "fox number 2")
    panel.press("?")
    expect(panel.dialog).to_contain_text("Next unrated prompt")


def test_a_star_is_cleared_by_clicking_it_again(panel):
    for expected in (4, 0):
        panel.star(2, 4).click()
        panel.expect_stars(2, expected)


def test_a_new_run_is_followed_unless_a_note_is_being_typed(panel):
    write("third")
    expect(panel.title).to_have_text("Run 3 / 3")
    panel.note(1).fill("typing")
    write("fourth")
    expect(panel.title).to_have_text("Run 3 / 4")
    expect(panel.note(1)).to_be_focused()
    panel.click("Latest")
    expect(panel.title).to_have_text("Run 4 / 4")
    panel.click("Previous run")
    expect(panel.note(1)).to_have_value("typing")


def test_markup_stays_text_in_every_view(panel, api):
    markup = '<img src=x onerror="window.hit=1"><b>bold</b>'
    write([markup, "other"])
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
    panel.click("Repeats run 1")
    expect(panel.title).to_have_text("Run 1 / 3")


def test_the_lightbox_zooms_compares_rates_marks_and_deletes(panel, store):
    panel.press("Enter")
    pictures = panel.dialog.locator("img:visible")
    expect(pictures).to_have_js_property("naturalWidth", 600)
    width = pictures.bounding_box()["width"]
    panel.press("z")
    eventually(lambda: pictures.bounding_box()["width"] == pytest.approx(3 * width))
    panel.press("z", "c")
    expect(pictures).to_have_count(2)
    panel.press("b", "4")
    expect(pictures.last).to_have_attribute("alt", "Prompt 2, image 1 of 2")
    panel.press("Delete")
    eventually(lambda: stored_greys(2)[2] == [120])
    panel.press("Escape")
    expect(panel.card(1)).to_contain_text("Best")
    expect(panel.card(2)).to_be_focused()
    assert (stars(store, 2)[0], store.load("s").runs[2].feedback[1].best_image) == (4, 1)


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
    expect(panel.title).to_have_text("Run 3 / 3")
    panel.star(2, 5).click()
    assert not waiting.done()
    panel.click("Save Feedback")
    expect(panel.footer).not_to_contain_text("Waiting for you")
    assert [int(image.mean() * 255) for image in waiting.result(10)] == [20]
    assert bool(panel.page.evaluate("tones")) != muted
