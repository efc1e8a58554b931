import pytest
from playwright.sync_api import expect

from support import eventually
from support.nodes import greys, review, write
from support.old_pictures import drop, fill, greys_in, hold_at, save, stars_in
from support.panel import PanelPage


@pytest.fixture
def empty(page, api):
    return PanelPage(page).visit(api)


def row_of(panel):
    return panel.root.locator(".sm-import").first


def test_dropped_files_and_folders_come_in_as_favourites_and_the_skipped_are_listed(empty, tmp_path):
    fill(tmp_path / "trip" / "day 1", 105)
    (tmp_path / "trip" / "caption.txt").write_text("passed over")
    (bad := tmp_path / "<img src=x>.png").write_text("no picture")
    gone = save(tmp_path / "gone.png", 201)
    drop(empty.page, empty.root, tmp_path / "trip", bad, gone)
    drop(empty.page, empty.dialog.get_by_text("and 105 more"), save(tmp_path / "late.jpg", 200))
    empty.dialog.get_by_label("These are my favourites").check()
    expect(empty.dialog.get_by_role("button", name="Import 109 files")).to_be_visible()
    assert empty.accessibility_faults("dialog") == []
    release = empty.hold("**/import_pictures")
    empty.click("Import 109 files", empty.dialog)
    gone.unlink()
    release()
    expect(row_of(empty)).to_contain_text("Imported 106 pictures.", timeout=60_000)
    assert (sorted(greys_in()), stars_in()) == ([*range(105), 200], [5] * 106)
    empty.click("2 skipped")
    expect(empty.dialog).to_contain_text("<img src=x>.png: It is damaged")
    expect(empty.dialog).to_contain_text("gone.png: The browser could not read")
    empty.press("Escape")
    empty.click("See them")
    expect(empty.root.get_by_role("button", name="History")).to_have_attribute("aria-pressed", "true")
    empty.click("Dismiss this import")
    expect(row_of(empty)).to_have_count(0)


def test_an_output_folder_is_chosen_rated_while_it_comes_in_and_cancelled(empty, studio, tmp_path, monkeypatch):
    studio.host.outputs = tmp_path / "output"
    fill(tmp_path / "output" / "2026" / "owls", 40)
    save(tmp_path / "output" / "2026" / "not this.png", 99)
    free = hold_at(monkeypatch, "picture_5.png")
    empty.click("Import pictures")
    for name in ("2026", "owls"):
        empty.click(name, empty.dialog)
    expect(empty.dialog).to_contain_text("40 pictures.")
    release = empty.hold("**/import_pictures")
    empty.dialog.get_by_role("button", name="Import this folder").click()
    empty.press("Enter")
    release()
    expect(row_of(empty)).to_contain_text("Importing: 5 of 40 files")
    empty.page.reload()
    expect(row_of(empty)).to_have_count(1)
    assert (len(studio.imports.jobs()), empty.accessibility_faults()) == (1, [])
    expect(empty.root.get_by_role("button", name="Rate the most informative")).to_have_count(1)
    empty.click("History")
    empty.click("Rate the most informative", row_of(empty))
    expect(empty.page.locator("dialog[open] img").first).to_be_visible()
    empty.press("4")
    eventually(lambda: sorted(stars_in()) == [0, 0, 0, 0, 4])
    empty.press("Escape")
    empty.click("Cancel")
    eventually(studio.imports.jobs()[0].cancelled.is_set)
    free()
    expect(row_of(empty)).to_contain_text("Cancelled. Imported")
    assert (len(stars_in()) < 20, sum(stars_in())) == (True, 4)


def test_an_import_leaves_the_run_on_show_and_the_next_own_run_follows_it(page, api, studio, tmp_path):
    write("a fox")
    review([greys(200)])
    api.post("feedback", session="s", run=1, prompts={"1": {"rating": 3}})
    panel = PanelPage(page).visit(api)
    studio.host.outputs = fill(tmp_path / "output", 30)[0].parent
    api.post("import_pictures", session="s", folder="", rating=5)
    expect(row_of(panel)).to_contain_text("Imported 30 pictures")
    page.wait_for_timeout(2000)
    expect(panel.title).to_contain_text("Run 1 /")
    expect(panel.root).not_to_contain_text("A new run is ready")
    write("a tram")
    expect(panel.card(1)).to_contain_text("a tram")


def test_failing_requests_are_tried_again_or_explained(empty, api, studio, tmp_path):
    page, files = empty.page, fill(tmp_path / "old", 3)
    empty.click("Import pictures")
    expect(empty.dialog).to_contain_text("there is no output folder")
    empty.dialog.locator("input[type=file]").set_input_files(files[:2])
    page.route("**/import_pictures", lambda route: route.abort(), times=1)
    empty.click("Import 2 files", empty.dialog)
    expect(empty.dialog).to_contain_text("Could not start. The server is not answering")
    page.route("**/upload_picture?*", lambda route: route.abort(), times=2)
    empty.press("Enter")
    expect(row_of(empty)).to_contain_text("Imported 2 pictures.")

    page.route("**/upload_picture?*", lambda route: route.abort())
    drop(page, empty.root, files[2])
    empty.click("Import 1 file", empty.dialog)
    expect(empty.footer).to_contain_text("Not all the files could be sent")
    expect(row_of(empty)).to_contain_text("Cancelled. Imported 0 pictures.")

    job = api.post("import_pictures", session="s", files=[{"name": "never sent.png", "size": 9}])
    page.reload()
    expect(row_of(empty)).to_contain_text("Importing: 0 of 1 file")
    forgotten = studio.imports.job(job["job"])
    studio.imports._jobs.clear()
    expect(row_of(empty)).to_contain_text("The server stopped during this import")
    forgotten.cancelled.set()
    empty.click("Dismiss this import")
    expect(row_of(empty)).to_have_count(0)
