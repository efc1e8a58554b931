"""The banner of a pause, and its Review dialog."""

from playwright.sync_api import expect

from support import eventually
from support.artist import PAUSE, Artist
from support.browser import wait_for_comfy


def test_a_pause_that_ends_under_a_note_leaves_the_dialog_and_the_note(artist):
    page, comfy = artist.open(PAUSE).page, artist.comfy
    banner = page.locator(".sm-banner")
    artist.run()
    artist.click("Review", banner)
    note = artist.dialog.get_by_role("article", name="Prompt 1", exact=True).get_by_role("textbox")
    note.click()
    page.keyboard.type("more ")
    before = artist.graph_state()
    comfy.post("session_memory/resume", token=comfy.pauses()[0]["token"])
    expect(banner).to_be_hidden()
    page.keyboard.type("warm, 2 men")
    expect(note).to_be_focused()
    eventually(lambda: artist.stored("notes")[0] == "more warm, 2 men")
    assert (artist.stored(), artist.graph_state()) == ([0, 0, 0, 0], before)


def test_failures_are_said_and_a_pause_can_be_cancelled_after_a_reload(page, comfy):
    artist = Artist(page, comfy, False).open(PAUSE)
    banner = page.locator(".sm-banner")
    artist.run()
    expect(banner).to_contain_text("Waiting for your review")
    page.on("dialog", lambda dialog: dialog.accept())
    page.reload()
    wait_for_comfy(page)
    for route, button in (("resume", "Continue"), ("cancel", "Cancel job")):
        page.route(f"**/session_memory/{route}", lambda route: route.abort())
        artist.click(button, banner)
        expect(banner).to_contain_text(f"Could not {button.split()[0].lower()}")
    page.unroute_all()
    (job,) = comfy.get("queue")["queue_running"]
    artist.click("Cancel job", banner)
    expect(banner).to_be_hidden()
    assert comfy.result(job[1])["status"]["messages"][-1][0] == "execution_interrupted"
