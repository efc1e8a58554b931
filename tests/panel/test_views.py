import random
import sys

import pytest
from playwright.sync_api import expect

from simulation import TUNING, Rater, rated_session
from support import ROOT, announced_address, eventually, stop
from support.nodes import greys, rate, read, review, start_review, write
from support.panel import PanelPage


def learned_panel(page, api, store, prompts):
    store.update("s", lambda _: rated_session(TUNING, Rater(["sepia"], ["pixel art"]), prompts, random.Random(0)))
    return PanelPage(page).visit(api)


def test_history_searches_filters_and_jumps(panel):
    rate(1, 2, 5, notes="lovely feathers")
    rate(2, 1, 2)
    panel.click("History")
    tiles = panel.root.locator(".sm-tiles button")
    expect(tiles).to_have_count(8)
    expect(panel.root.get_by_role("img", name="from 5.0 at run 1 to 2.0 at run 2")).to_be_visible()
    panel.root.get_by_label("Filter by stars").select_option("1,2")
    expect(tiles).to_have_count(1)
    expect(tiles).to_have_accessible_name("Run 2, prompt 1: fox number 2 2★")
    panel.root.get_by_role("searchbox").fill("feathers")
    expect(panel.root).to_contain_text("Nothing matches")
    panel.root.get_by_label("Filter by stars").select_option("")
    tiles.click()
    expect(panel.card(2)).to_be_focused()
    expect(panel.title).to_have_text("Run 1 / 2")
    panel.click("History")
    panel.root.get_by_label("Go to run").fill("2")
    panel.press("Enter")
    expect(panel.title).to_have_text("Run 2 / 2")


def test_a_thousand_runs_are_fetched_as_they_scroll_into_view(page, api, store):
    panel = learned_panel(page, api, store, 4000)
    panel.click("History")
    expect(panel.root).to_contain_text("1,000 runs")
    runs = panel.root.locator(".sm-run")
    before = runs.count()
    assert before <= 90
    runs.last.scroll_into_view_if_needed()
    eventually(lambda: runs.count() > before)


def test_taste_dismissal_and_rules_show_in_what_the_llm_reads(page, api, store):
    panel = learned_panel(page, api, store, 120)
    panel.click("Taste")
    panel.root.get_by_text("sepia", exact=True).click()
    expect(panel.root.get_by_text("stars on average with it").first).to_be_visible()
    panel.click("Dismiss pixel art")
    expect(panel.root.get_by_role("button", name="Bring back pixel art")).to_be_visible()
    field = panel.root.get_by_role("textbox", name="Standing rule")
    field.fill("No text")
    page.reload()
    panel.click("Taste")
    panel.click("Add rule")
    panel.click("Edit rule: No text")
    field.fill("No logos")
    panel.press("Enter")
    expect(panel.root.get_by_role("listitem").last).to_have_text("No logos")
    panel.click("LLM")
    text = panel.root.locator("pre")
    expect(text).to_contain_text("- No logos")
    assert text.text_content() == read()[4]
    assert "Never use: pixel art" not in read()[4]
    expect(panel.root).to_contain_text("of 1,000 tokens")
    expect(panel.root).to_contain_text("Left out")
    rate(30, 1, notes="a fresh note")
    expect(text).to_contain_text("a fresh note")


def test_sessions_are_managed_from_the_picker(panel, store, tmp_path):
    dialog = panel.dialog
    panel.click("s")
    for verb, name in (("Duplicate", "copy"), ("Rename", "main")):
        panel.click(verb, dialog)
        dialog.get_by_label("New name").fill(name)
        panel.press("Enter")
        expect(dialog.get_by_role("status")).to_contain_text(name)
    with panel.page.expect_download() as download:
        dialog.get_by_role("link", name="Export zip").click()
    assert download.value.suggested_filename == "main.zip"
    download.value.save_as(tmp_path / "main.zip")
    dialog.locator("input[type=file]").set_input_files(tmp_path / "main.zip")
    expect(dialog).to_contain_text("Imported as main-2")
    panel.click("Delete", dialog)
    dialog.get_by_text("Trash (1)").click()
    panel.click("Restore Session main", dialog)
    expect(dialog).to_contain_text("Trash (0)")
    assert store.session_ids() == ["copy", "main", "main-2"]
    dialog.get_by_role("textbox").fill("cop")
    panel.press("Enter")
    expect(panel.root.get_by_role("button", name="copy", exact=True)).to_be_visible()

    panel.click("Delete this run")
    expect(panel.title).to_have_text("Run 1 / 2")
    panel.click("copy")
    dialog.get_by_text("Trash (1)").click()
    panel.click("Empty the trash", dialog)
    panel.click("Delete 1 item for good", dialog)
    expect(dialog).to_contain_text("Trash (0)")


def test_an_empty_session_says_what_to_do(page, api):
    expect(PanelPage(page).visit(api).root).to_contain_text("Press Run")


@pytest.mark.parametrize(("theme", "width"), [("dark", 1200), ("light", 1200), ("dark", 360)])
def test_every_view_is_accessible_and_fits(page, api, studio, theme, width):
    page.emulate_media(color_scheme=theme)
    page.set_viewport_size({"width": width, "height": 900})
    panel = learned_panel(page, api, studio.store, 80)
    write(["a fox", "an owl"])
    review([greys(10, 200)])
    rate(21, 1, 4, notes="good", best_image=0)
    waiting = start_review(mode="blocking")
    steps = [
        ("Review", "Waiting for you"),
        ("Prompt 1, image 1, marked best", "Compare"),
        ("History", "21 runs"),
        ("Taste", "You like"),
        ("LLM", "tokens"),
        ("s", "Duplicate"),
        ("Keyboard shortcuts", "Next run"),
    ]
    try:
        for control, shown in steps:
            panel.click(control)
            expect(page.locator("body")).to_contain_text(shown)
            assert panel.accessibility_faults() == []
            assert page.evaluate(
                "[...document.querySelectorAll('.sm-root')].every(e => e.scrollWidth <= e.clientWidth)"
            )
            panel.press("Escape")
    finally:
        studio.pauses.resume(eventually(studio.pauses.current)[0].token)
    assert waiting.result(10) == []


def test_the_demo_closes_the_loop(page):
    process, url = announced_address([sys.executable, ROOT / "examples" / "demo.py"])
    try:
        page.goto(url)
        panel = PanelPage(page)
        expect(panel.root.locator("img")).to_have_count(4)
        panel.star(1, 5).click()
        panel.star(2, 1).click()
        expect(page.locator("#text")).to_contain_text("AVOID (run 1, prompt 2")
        page.locator("#next").click()
        expect(panel.title).to_have_text("Run 2 / 2")
    finally:
        stop(process)


def test_the_demos_writer_follows_directives():
    import stand_ins

    def share(instructions):
        return stand_ins.write_prompts(instructions, random.Random(0), 6).count("neon glow")

    assert share('REPLICATE: "neon glow"\n' * 3) >= 5
    assert share('AVOID: "neon glow"\n' * 3) == 0
