from playwright.sync_api import expect

from support.nodes import append


def test_sessions_are_managed_from_the_picker(panel, store, tmp_path):
    dialog = panel.dialog
    panel.click("s")
    for verb, name in (("Duplicate", "copy"), ("Rename", "main")):
        panel.click(verb, dialog)
        dialog.get_by_label("New name").fill(name)
        panel.press("Enter")
        expect(dialog.locator(".sm-notice")).to_contain_text(name)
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


def test_a_deleted_session_comes_back_with_undo(panel, api):
    panel.click("s")
    panel.dialog.get_by_role("button", name="Delete", exact=True).dblclick(delay=150)
    expect(panel.dialog).to_contain_text("s is in the trash")
    panel.click("Undo", panel.dialog)
    expect(panel.dialog).to_contain_text("Restored as s")
    assert api.get("run", session="s")["run_count"] == 2


def test_the_trash_is_emptied_only_after_its_question_and_only_of_what_it_showed(panel, api):
    api.post("delete_run", session="s", run=1)
    panel.click("s")
    panel.dialog.get_by_text("Trash (1)").click()
    panel.dialog.get_by_role("button", name="Empty the trash").dblclick(delay=150)
    confirmation = panel.dialog.get_by_role("button", name="Delete 1 item for good")
    expect(confirmation).to_be_visible()
    unseen = api.post("delete_run", session="s", run=2)["item"]
    assert len(api.get("trash")["items"]) == 2
    confirmation.click()
    expect(panel.dialog).to_contain_text("Deleted 1 item for good")
    assert [item["id"] for item in api.get("trash")["items"]] == [unseen]


def test_pruned_blocks_are_named_in_the_trash(panel, tmp_path):
    path = (tmp_path / "story.txt").resolve()
    for chapter in range(3):
        append(path, f"PROMPT: chapter {chapter}\nSTATE: rain", count=1)
    panel.click("s")
    panel.dialog.get_by_text("Trash (1)").click()
    panel.click(f"Restore Older blocks pruned from {path}", panel.dialog)
    expect(panel.dialog).to_contain_text("Trash (0)")
    assert path.read_text().count("PROMPT:") == 3


def test_export_and_duplicate_say_that_a_session_is_damaged(panel, api, store):
    panel.click("s")
    expect(panel.dialog.get_by_role("link", name="Export zip")).to_be_visible()
    (store.root / "s.json").write_text('{"runs": [')
    cause = api.ask("run", session="s")[1]["error"]
    for label in ("Export zip", "Export rated (JSONL)"):
        panel.dialog.get_by_role("link", name=label).click()
        expect(panel.dialog).to_contain_text(f"Could not export it. {cause}")
        panel.click("Dismiss this message", panel.dialog)
    panel.click("Duplicate", panel.dialog)
    panel.press("Enter")
    expect(panel.dialog).to_contain_text("Could not duplicate it.")
    assert [known["session"] for known in api.get("sessions")["sessions"]] == ["s"]
