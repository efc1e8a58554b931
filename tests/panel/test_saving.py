from playwright.sync_api import expect

from support import eventually
from support.nodes import read, write
from support.panel import PanelPage


def feedback(store, run, prompt):
    given = store.load("s").runs[run].prompts[prompt - 1].feedback
    return given.rating, given.notes


def test_a_note_survives_an_instant_reload(panel, store):
    panel.note(1).fill("just typed")
    panel.page.reload()
    expect(panel.note(1)).to_have_value("just typed")
    eventually(lambda: feedback(store, 2, 1) == (0, "just typed"))


def test_a_failed_save_is_shown_and_retried_after_a_restart(panel, api, store):
    api.stop()
    panel.star(1, 5).click()
    panel.note(1).fill("while away")
    expect(panel.footer).to_contain_text("Not saved")
    panel.expect_stars(1, 5)
    api.start()
    panel.expect_saved()
    assert feedback(store, 2, 1) == (5, "while away")


def test_typing_through_slow_saves_loses_and_repeats_nothing(panel, store):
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
    assert feedback(store, 2, 1) == (0, "onetwothre")


def test_two_tabs_stay_in_step_and_overwrite_nothing(panel, api, store):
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
    eventually(lambda: sorted(feedback(store, 2, 2)[1].split()) == ["left", "right"])


def test_a_stale_tab_cannot_rate_the_new_run_1_and_its_rating_waits_for_a_restore(panel, api, store):
    panel.click("Previous run")
    expect(panel.title).to_have_text("Run 1 / 2")
    panel.page.route("**/run?*", lambda route: route.abort())
    read(reset=True)
    write("after the reset")
    panel.star(1, 5).click()
    expect(panel.footer).to_contain_text("has been reset or deleted")
    assert not store.load("s").runs[1].feedback
    api.post("delete_session", session="s")
    api.post("restore", id=api.get("trash")["items"][-1]["id"])
    panel.click("Retry now")
    eventually(lambda: feedback(store, 1, 1) == (5, ""))


def test_a_damaged_file_is_named_and_the_last_good_copy_offered(panel, store):
    panel.press("5")
    panel.expect_saved()
    store.files("s").document.write_text("{\n\n broken")
    expect(panel.root).to_contain_text("s.json cannot be read (line 3")
    panel.click("Restore the last good copy")
    panel.expect_stars(1, 5)
