from playwright.sync_api import expect

from support import eventually, fetch
from support.artist import START
from support.old_pictures import drop, save


def test_a_drop_on_the_panel_imports_and_leaves_the_canvas_alone(artist, tmp_path):
    page, files = artist.open(START).page, [save(tmp_path / "a.png", 10, "an owl"), save(tmp_path / "b.jpg", 20)]
    before = artist.tab, artist.graph_state()
    drop(page, artist.root, files[0])
    drop(page, artist.dialog.get_by_text("a.png"), files[1])
    artist.click("Import 2 files", artist.dialog)
    expect(artist.root).to_contain_text("Imported 2 pictures")
    expect(artist.root.locator(".sm-card").first).to_be_visible()
    assert (artist.tab, artist.graph_state()) == before


def test_the_output_folder_is_comfyuis_and_a_linked_original_is_served(comfy):
    file = save(comfy.base / "output" / "old" / "owl.webp", 10)
    job = comfy.post("session_memory/import_pictures", session="from output", folder="old")
    eventually(lambda: job["job"] in [one["job"] for one in comfy.get("session_memory/jobs")["ended"]])
    (picture,) = comfy.run("from output")["prompts"][0]["pictures"]
    assert fetch(comfy.url + picture["original"]) == (200, file.read_bytes())
    file.unlink()
    assert fetch(comfy.url + picture["original"])[0] == 404
    assert comfy.run("from output")["prompts"][0]["pictures"] == [{**picture, "original": None, "original_name": None}]
