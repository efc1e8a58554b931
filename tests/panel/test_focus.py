"""More like this."""

from playwright.sync_api import expect

from comfyui_session_memory.session_core.store import steering
from support import eventually
from support.nodes import load, read, stored


def focus():
    found = load().focus
    return found and (found.run, found.prompt, found.picture)


def chip(panel):
    return panel.footer.get_by_role("button", name="Next run: more like")


def test_a_picture_is_the_focus_until_it_is_used_or_cleared(panel):
    star = panel.star(4, 1, image=2).bounding_box()
    panel.card(2).get_by_role("button", name="More like this").last.click()
    expect(chip(panel)).to_have_accessible_name("Next run: more like this (run 2, prompt 2)")
    eventually(lambda: focus() == (2, 2, 1))
    assert panel.star(4, 1, image=2).bounding_box() == star
    assert panel.accessibility_faults() == []
    panel.press("m")
    eventually(lambda: focus() is None)
    panel.press("Enter", "ArrowRight", "m")
    expect(panel.dialog.get_by_role("button", name="More like this")).to_have_attribute("aria-pressed", "true")
    eventually(lambda: focus() == (2, 3, 0))
    panel.press("Escape")
    panel.click("Clear the focus")
    eventually(lambda: focus() is None)

    panel.click("History")
    panel.click("More like this", panel.root.locator(".sm-cell", has_text="Run 1, prompt 4, image 2"))
    eventually(lambda: focus() == (1, 4, 1))
    panel.page.reload()
    chip(panel).click()
    expect(panel.title).to_have_text("Run 1 / 2")
    assert "kite number 1" in read()[4]
    steering.clear_focus(stored())
    expect(chip(panel)).to_have_count(0)


def test_the_key_acts_on_what_is_on_show_or_on_nothing_and_a_failure_is_told(simple):
    release = simple.hold("**/run?*")
    simple.press("ArrowLeft", "m")
    release()
    expect(simple.title).to_have_text("Run 2 / 3")
    assert focus() is None
    release = simple.hold("**/focus")
    simple.press("m")
    expect(simple.footer).to_contain_text("Saving…")
    simple.turn("ArrowLeft", "Run 1 / 3")
    release()
    eventually(lambda: simple.page.wait_for_timeout(50) or focus() == (2, 1, 0))
    simple.page.route("**/focus", lambda route: route.abort())
    simple.press("m")
    expect(simple.footer).to_contain_text("not answering")
    expect(chip(simple)).to_have_accessible_name("Next run: more like this (run 2, prompt 1)")
