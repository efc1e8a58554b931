from playwright.sync_api import expect

from support.learned import learned_panel
from support.nodes import read, write


def test_a_session_starts_from_another_and_gets_only_its_shared_rules(page, api):
    panel = learned_panel(page, api, 120)
    for rule in ("No <b>text</b>", "Show the label"):
        api.post("rule", session="s", new=rule)
    write(session="perfume")
    panel.click("Taste")
    shared = panel.root.get_by_role("checkbox", name="Everywhere: No <b>text</b>")
    page.route("**/rule", lambda route: route.abort(), times=1)
    shared.click()
    expect(shared).not_to_be_checked()
    with page.expect_response("**/rule"):
        shared.click()
    panel.click("Remove rule: No <b>text</b>")
    expect(shared).to_have_count(0)
    panel.click("Undo")
    expect(shared).to_be_checked()

    page.goto(page.url.replace("session=s", "session=perfume"))
    panel.click("Taste")
    panel.root.get_by_role("combobox", name="Start from a session").select_option("s")
    expect(panel.root).to_contain_text("sepia · asked for · from s")
    expect(panel.root).to_contain_text("Rule: No <b>text</b>")
    assert "sepia" in read("perfume").system_prompt and "label" not in read("perfume").system_prompt
    panel.click("Stop starting from s")
    expect(panel.root).not_to_contain_text("sepia")
