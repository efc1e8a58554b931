import json

import pytest
from playwright.sync_api import expect

from support import eventually
from support.nodes import read, write
from support.panel import PanelPage, stored


def feedback(api, run, prompt):
    return stored(api, run)[prompt - 1], stored(api, run, "notes")[prompt - 1]


def test_a_note_survives_an_instant_reload(panel, api):
    panel.note(1).fill("just typed")
    panel.page.reload()
    expect(panel.note(1)).to_have_value("just typed")
    eventually(lambda: feedback(api, 2, 1) == (0, "just typed"))


def test_a_failed_save_is_shown_and_retried_after_a_restart(panel, api):
    api.stop()
    panel.star(1, 5).click()
    panel.note(1).fill("while away")
    expect(panel.footer).to_contain_text("Not saved")
    panel.expect_stars(1, 5)
    api.start()
    panel.expect_saved()
    assert feedback(api, 2, 1) == (5, "while away")


def test_typing_through_slow_saves_loses_and_repeats_nothing(panel, api):
    held, slow = [], True
    panel.page.route("**/feedback", lambda route: held.append(route) if slow else route.continue_())
    panel.note(1).click()
    for word in ("one ", "two ", "three"):
        panel.page.keyboard.type(word)
        panel.page.wait_for_timeout(500)
        panel.page.keyboard.press("Backspace")
        slow = word != "three"
        while held:
            held.pop().continue_()
    panel.expect_saved()
    expect(panel.note(1)).to_have_value("onetwothre")
    assert feedback(api, 2, 1) == (0, "onetwothre")


def test_two_tabs_stay_in_step_and_overwrite_nothing(panel, api):
    other = PanelPage(panel.page.context.new_page()).visit(api)
    panel.star(1, 4).click()
    other.note(1).fill("from the second")
    for tab in (panel, other):
        tab.expect_stars(1, 4)
        expect(tab.note(1)).to_have_value("from the second")
    api.stop()
    panel.note(2).fill("left")
    other.note(2).fill("right")
    api.start()
    eventually(lambda: sorted(feedback(api, 2, 2)[1].split()) == ["left", "right"])


def test_a_stale_tab_cannot_rate_the_new_run_1_and_its_rating_waits_for_a_restore(panel, api):
    panel.click("Previous run")
    expect(panel.title).to_have_text("Run 1 / 2")
    panel.page.route("**/run?*", lambda route: route.abort())
    read(reset=True)
    write("after the reset")
    panel.star(1, 5).click()
    expect(panel.footer).to_contain_text("has been reset or deleted")
    assert stored(api, 1) == [0]
    api.post("delete_session", session="s")
    api.post("restore", id=api.get("trash")["items"][-1]["id"])
    panel.click("Retry now")
    eventually(lambda: feedback(api, 1, 1) == (5, ""))


def test_a_damaged_file_is_named_and_the_last_good_copy_offered(panel, store):
    panel.press("Shift+5")
    panel.expect_saved()
    store.files("s").document.write_text("{\n\n broken")
    expect(panel.root).to_contain_text("s.json cannot be read (line 3")
    panel.click("Restore the last good copy")
    panel.expect_stars(1, 5)


def test_a_deleted_file_is_offered_back(panel, api, store):
    panel.press("5")
    panel.expect_saved()
    store.files("s").document.unlink()
    panel.click("Latest")
    panel.click("Restore the last good copy")
    panel.expect_stars(1, 5, image=1)


def test_keys_past_the_end_of_a_run_act_on_nothing_while_the_server_is_away(simple, api):
    simple.turn("ArrowLeft", "Run 2 / 3")
    api.stop()
    simple.press("5", "4", "3", "2", "1", "1")
    expect(simple.footer).to_contain_text("Waiting for run 3")
    api.start()
    expect(simple.title).to_have_text("Run 3 / 3")
    eventually(lambda: stored(api, 2) == [5, 4, 3, 2])
    assert stored(api, 3) == [0, 0, 0, 0]


def test_a_history_tile_opens_its_own_run_or_none(simple):
    simple.click("History")
    tile = simple.root.get_by_role("button", name="Run 1, prompt 2")
    expect(tile).to_be_visible()
    simple.page.route("**/run?*", lambda route: route.abort())
    tile.click()
    expect(simple.footer).to_contain_text("Waiting for run 1")
    expect(tile).to_be_visible()
    simple.page.unroute_all()
    expect(simple.title).to_have_text("Run 1 / 3")
    expect(simple.card(2)).to_be_focused()


@pytest.mark.parametrize("meanwhile", ["the next run loads", "the run is deleted", "the file is damaged"])
def test_the_rest_of_a_note_is_never_taken_for_shortcuts(simple, api, store, meanwhile):
    simple.turn("ArrowLeft", "Run 2 / 3")
    release = simple.hold("**/run?*")
    simple.press("ArrowRight", "n", "o")
    eventually(lambda: simple.page.wait_for_timeout(50) or feedback(api, 2, 1) == (0, "o"))
    if meanwhile == "the run is deleted":
        api.post("delete_run", session="s", run=2)
    if meanwhile == "the file is damaged":
        store.files("s").document.write_text("broken")
    with simple.page.expect_response(lambda response: "/run?" in response.url and "run=2" in response.url):
        release()
    simple.page.keyboard.type("nly 1 cup", delay=30)
    expect(simple.note(1)).to_have_value("only 1 cup")
    expect(simple.title).to_have_text("Run 2 / 3")
    expect(simple.root.locator(".sm-lit")).to_have_count(0)


def test_a_note_that_is_edited_after_a_lost_reply_is_stored_once(panel, api):
    panel.page.route("**/feedback", lambda route: (route.fetch(), route.abort()))
    panel.note(1).fill("too red")
    expect(panel.footer).to_contain_text("Not saved")
    panel.note(1).fill("red")
    panel.page.unroute_all(behavior="wait")
    panel.page.reload()
    eventually(lambda: feedback(api, 2, 1) == (0, "red"))
    expect(panel.note(1)).to_have_value("red")


def test_a_draft_left_by_the_first_release_is_sent(panel, api):
    run_id = api.get("run", session="s")["run_id"]
    fields = {"rating": 4, "notes": "from before", "notes_was": "", "best_image": 1}
    draft = json.dumps({"session": "s", "run": 2, "runId": run_id, "prompt": 3, "fields": fields})
    panel.page.evaluate("pair => localStorage.setItem(...pair)", [f"session_memory.draft./|s|2|{run_id}|3", draft])
    panel.page.reload()
    eventually(lambda: panel.page.evaluate("localStorage.length === 0"))
    assert (*feedback(api, 2, 3), stored(api, 2, "best_image")[2]) == (4, "from before", 1)


def test_a_rename_elsewhere_is_followed_in_mid_note_and_the_old_name_leads_to_the_new(panel, api):
    panel.turn("ArrowLeft", "Run 1 / 2")
    panel.press("n", "a")
    api.post("rename", session="s", to="summer")
    expect(panel.page).to_have_title("summer · Session Memory")
    panel.press("b")
    eventually(lambda: stored(api, 1, "notes", "summer")[0] == "ab")
    assert [one["session"] for one in api.get("sessions")["sessions"]] == ["summer"]
    panel.visit(api).click("Use summer")
    expect(panel.title).to_have_text("Run 2 / 2")


def test_errors_and_broken_thumbnails_go_when_the_server_is_back(panel, api):
    panel.page.route("**/image?*", lambda route: route.abort())
    panel.turn("ArrowLeft", "Run 1 / 2")
    image = panel.card(1).locator("img").first
    api.stop()
    expect(panel.footer).to_contain_text("not answering")
    expect(image).to_have_js_property("naturalWidth", 0)
    panel.click("Delete this run")
    expect(panel.footer.locator(".sm-notice")).to_contain_text("not answering")
    panel.page.unroute_all()
    api.start()
    expect(image).to_have_js_property("naturalWidth", 500)
    expect(panel.footer).not_to_contain_text("not answering")


def test_a_failed_save_shows_in_the_lightbox_and_all_fits_a_narrow_phone(panel):
    panel.page.set_viewport_size({"width": 320, "height": 568})
    panel.page.route("**/feedback", lambda route: route.abort())
    panel.press("Enter", "5", "4", "3", "2", "1", "5", "4")
    for name in ("Close", "Retry now"):
        expect(panel.dialog.get_by_role("button", name=name)).to_be_in_viewport(ratio=1)
    assert panel.accessibility_faults() == []
    panel.press("Escape")
    expect(panel.footer.get_by_role("button", name="Retry now")).to_be_in_viewport(ratio=1)
    panel.click("Discard them")
    expect(panel.footer).not_to_contain_text("aved")
    expect(panel.root.locator(".sm-lit")).to_have_count(0)
