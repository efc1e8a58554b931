from playwright.sync_api import expect

from support.learned import learned_panel
from support.nodes import rate, read


def test_taste_dismissal_and_rules_show_in_what_the_llm_reads(page, api):
    panel = learned_panel(page, api, 120)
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
    expect(panel.root.get_by_role("listitem").last).to_contain_text("No logos")
    panel.click("LLM")
    text = panel.root.locator("pre")
    expect(text).to_contain_text("- No logos")
    assert text.text_content() == read()[4]
    assert "Never use: pixel art" not in read()[4]
    expect(panel.root).to_contain_text("of 1,000 tokens")
    expect(panel.root).to_contain_text("Left out")
    rate(30, 1, notes="a fresh note")
    expect(text).to_contain_text("a fresh note")


def test_a_double_click_dismisses_one_trait_or_removes_one_rule_and_undo_brings_it_back(page, api):
    panel = learned_panel(page, api, 120)
    for rule in ("No text", "No logos", "No hands"):
        api.post("rule", session="s", new=rule)
    panel.click("Taste")
    panel.root.get_by_role("button", name="Dismiss sepia").dblclick(delay=150)
    expect(panel.root).to_contain_text("Dismissed: sepia")
    assert api.get("taste", session="s")["dismissed"] == ["sepia"]
    panel.click("Undo")
    expect(panel.root.get_by_role("button", name="Dismiss sepia")).to_be_visible()

    panel.root.get_by_role("button", name="Remove rule: No text").dblclick(delay=150)
    expect(panel.root).to_contain_text("Rule removed: No text")
    assert api.get("taste", session="s")["rules"] == ["No logos", "No hands"]
    panel.click("Undo")
    expect(panel.root.get_by_role("button", name="Remove rule: No text")).to_be_visible()


def test_rewording_a_rule_can_be_cancelled(panel, api):
    api.post("rule", session="s", new="No text")
    panel.click("Taste")
    field = panel.root.get_by_role("textbox", name="Standing rule")
    for cancel in (lambda: panel.click("Cancel"), lambda: panel.press("Escape")):
        panel.click("Edit rule: No text")
        field.fill("No")
        cancel()
        expect(field).to_have_value("")
    field.fill("No logos")
    panel.click("Add rule")
    expect(field).to_have_value("")
    assert api.get("taste", session="s")["rules"] == ["No text", "No logos"]


def test_the_llm_tab_says_when_it_shows_default_settings(panel):
    panel.click("LLM")
    expect(panel.root).to_contain_text("Shown with default settings")
    read(token_budget=77)
    expect(panel.root).to_contain_text("of 77 tokens")
    expect(panel.root).not_to_contain_text("default settings")
