import random
import sys

import pytest
from playwright.sync_api import expect

from support import ROOT, announced_address, eventually, stop
from support.learned import learned_panel
from support.nodes import greys, rate, review, start_review, write
from support.panel import PanelPage


def test_an_empty_session_says_what_to_do(page, api):
    expect(PanelPage(page).visit(api).root).to_contain_text("Press Run")


@pytest.mark.parametrize(("theme", "width"), [("dark", 1200), ("light", 1200), ("dark", 360)])
def test_every_view_is_accessible_and_fits(page, api, studio, theme, width):
    page.emulate_media(color_scheme=theme)
    page.set_viewport_size({"width": width, "height": 900})
    panel = learned_panel(page, api, 80)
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
        studio.pauses.end(eventually(studio.pauses.current)[0].token)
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
