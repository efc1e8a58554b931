import io
import json
import shutil
import zipfile

import pytest

from comfyui_session_memory.session_core.model import limits
from comfyui_session_memory.session_core.store.drop_in import adopt
from support import FIXTURES
from support.nodes import document, greys, load, rate, read, review, stored_greys, write

ZIP = {"Content-Type": "application/zip"}
PICTURES = {1: [10, 30], 2: [20, 40]}


@pytest.fixture(autouse=True)
def rated_run():
    write()
    review([greys(10, 20, 30, 40)])
    rate(1, 1, 5, notes="東京\u2028", best_image=1)


def contents(session="s"):
    """All of a session's file that a copy shares with it."""
    return {key: value for key, value in document(session).items() if key not in ("identity", "revision")}


def listed(api):
    return sorted(one["session"] for one in api.get("sessions")["sessions"])


def restore_newest(api):
    return api.post("restore", id=api.get("trash")["items"][0]["id"])


def test_rename_and_duplicate_carry_everything_and_overwrite_nothing(api):
    before = contents()
    api.post("rename", session="s", to="new name")
    api.post("rename", session="new name", to="New Name")
    api.post("duplicate", session="new name", to="copy")
    assert listed(api) == ["New Name", "copy"]
    for name in listed(api):
        assert (contents(name), stored_greys(1, name)) == (before, PICTURES)
    for route in ("rename", "duplicate"):
        assert api.ask(route, {"session": "new name", "to": "COPY"})[0] == 409
        assert api.ask(route, {"session": "s", "to": "x"})[0] == 404


def test_the_name_of_a_session_deleted_by_hand_is_free_and_its_images_do_not_linger(api, store):
    write(session="t")
    store.files("s").document.unlink()
    api.post("rename", session="t", to="s")
    assert (listed(api), stored_greys(1), len(api.get("trash")["items"])) == (["s"], {}, 1)


def test_a_reset_session_is_restored_beside_its_successor(api):
    before = document()
    read(reset=True)
    write("new")
    assert restore_newest(api)["name"] == "s-2"
    assert (document("s-2"), stored_greys(1, "s-2"), read()[0]) == (before, PICTURES, "--- RUN 1 ---\nnew")
    assert api.get("trash")["items"] == []


def test_a_deleted_run_keeps_its_number_and_comes_back(api, store):
    run = load("s").runs[1]
    api.post("delete_run", session="s", run=1)
    write("second")
    assert list(load("s").runs) == [2]
    restore_newest(api)
    assert (list(load("s").runs), load("s").runs[1], stored_greys(1)) == ([1, 2], run, PICTURES)


def test_a_run_whose_session_is_gone_for_good_joins_its_successor_under_a_new_number(api):
    item = {"id": api.post("delete_run", session="s", run=1)["item"]}
    api.post("empty_trash", ids=[api.post("delete_session", session="s")["item"]])
    write("new")
    assert api.post("restore", id=item["id"])["run"] == 2
    assert (stored_greys(1), stored_greys(2)) == ({}, PICTURES)
    assert "REPLICATE (run 2, prompt 1" in read()[1]


def test_a_deleted_image_comes_back_only_to_its_own_run(api):
    api.post("delete_image", session="s", run=1, prompt=1, image=1)
    assert api.get("run", session="s")["prompts"][0]["best_image"] is None
    assert stored_greys(1)[1] == [10]
    restore_newest(api)
    assert stored_greys(1) == PICTURES
    api.post("delete_image", session="s", run=1, prompt=1, image=0)
    (item,) = api.get("trash")["items"]
    api.post("empty_trash", ids=[api.post("delete_session", session="s")["item"]])
    write()
    assert api.ask("restore", {"id": item["id"]})[0] == 409


def test_emptying_the_trash_leaves_nothing(api, store):
    api.post("delete_session", session="s")
    api.post("empty_trash")
    api.post("empty_trash")
    assert [path.name for path in store.root.rglob("*") if path.is_file() and path.name != ".lock"] == []


def test_the_last_good_copy_holds_the_last_rating(api, store):
    before = document()
    store.files("s").document.write_text("{\n oops")
    status, body = api.ask("run", session="s")
    assert (status, body["good_copy"]) == (409, True)
    assert "line 2" in body["error"]
    api.post("recover", session="s")
    assert document() == before
    assert [item["name"] for item in api.get("trash")["items"]] == ["s-damaged"]


def test_a_zip_round_trip_never_overwrites(api):
    archive = api.get("export", session="s")
    assert api.ask("import", archive, ZIP) == (200, {"session": "s-2"})
    assert api.ask("import", archive, ZIP, session="🎨 art")[1] == {"session": "🎨 art"}
    assert api.ask("import", api.get("export", session="🎨 art"), ZIP)[1] == {"session": "🎨 art-2"}
    assert (contents("🎨 art-2"), stored_greys(1, "🎨 art-2")) == (contents(), PICTURES)


def test_rated_prompts_export_as_json_lines(api):
    lines = api.get("export_rated", session="s").decode().splitlines()
    expected = {"session": "s", "run": 1, "number": 1, "text": "a red fox", "rating": 5, "notes": "東京\u2028"}
    picture = {"rating": 5, "flawed": False, "seed": None, "settings": {"width": 16, "height": 16}}
    assert [json.loads(line) for line in lines] == [
        {**expected, "pictures": [{"number": n, **picture} for n in (0, 1)]}
    ]


def zipped(entries, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def test_a_folder_zipped_by_hand_imports(api):
    source = FIXTURES / "earlier-packs" / "sessions"
    files = [source / "legacy.json", *source.glob("legacy/*/*/*")]
    entries = {f"backup/{path.relative_to(source).as_posix()}": path.read_bytes() for path in files}
    entries |= {"__MACOSX/backup/._legacy.json": b"x", "backup/legacy/run_1/Thumbs.db": b"x"}
    assert api.ask("import", zipped(entries), ZIP)[1] == {"session": "legacy"}
    assert stored_greys(1, "legacy") == {1: [80], 2: [90]}


EMPTY = b'{"entries": []}'


@pytest.mark.parametrize(
    ("archive", "cause"),
    [
        (b"not a zip", "not a readable zip"),
        (zipped({"readme.txt": b""}), "0 .json files"),
        (zipped({"t.json": b"{"}), "line 1"),
        (zipped({"t.json": EMPTY, "t/../../escaped.jpg": b""}), "leads outside"),
        (zipped({"..\\t.json": EMPTY}), "leads outside"),
        (zipped({"t.json": EMPTY}, zipfile.ZIP_BZIP2), "unusual compression"),
        (zipped({"t.json": EMPTY, "t/run_1/prompt_1/img_0.jpg": bytes(limits.IMPORT_IMAGE_BYTES + 1)}), "32 MB"),
    ],
    ids=range(7),
)
def test_a_bad_zip_imports_nothing(api, store, tmp_path, archive, cause):
    status, body = api.ask("import", archive, ZIP)
    assert (status, listed(api), list(tmp_path.iterdir())) == (400, ["s"], [store.root])
    assert cause in body["error"]
    assert not list(store.root.glob(".staging/*"))


@pytest.mark.parametrize("linked", ["s.json", "s", "s/run_1", "s/run_1/prompt_1", "s/run_1/prompt_1/img_0.jpg"])
def test_links_do_not_lead_out_of_the_store(api, store, tmp_path, linked):
    outside = tmp_path / "outside"
    outside.mkdir()
    (store.root / linked).symlink_to((store.root / linked).rename(outside / "real"))
    before = {path: path.read_bytes() for path in outside.rglob("*") if path.is_file()}
    assert api.ask("image", session="s", run=1, prompt=1, image=0)[0] == 400
    status, archive = api.ask("export", session="s")
    assert status == 400 or "s/run_1/prompt_1/img_0.jpg" not in zipfile.ZipFile(io.BytesIO(archive)).namelist()
    api.ask("delete_image", {"session": "s", "run": 1, "prompt": 1, "image": 0})
    api.ask("delete_session", {"session": "s"})
    api.post("empty_trash")
    assert {path: path.read_bytes() for path in outside.rglob("*") if path.is_file()} == before


def test_paths_in_requests_stay_names(api):
    assert api.ask("restore", {"id": "../s"})[0] == 404
    assert api.ask("web/..%2Fpyproject.toml")[0] == api.ask("web/docs")[0] == 404


def test_the_drop_in_folder_is_moved_in_overwriting_nothing(store, tmp_path):
    drop_in = shutil.copytree(FIXTURES / "earlier-packs" / "sessions", tmp_path / "drop-in")
    (drop_in / "legacy.json").rename(drop_in / "S.json")
    (drop_in / "legacy").rename(drop_in / "S")
    (drop_in / "README.md").write_text("stays")
    before = document()
    adopt(store, drop_in)
    assert sorted(store.session_ids()) == ["S-2", "paired", "s", "trimmed", "xml"]
    assert (document(), stored_greys(1, "S-2")) == (before, {1: [80], 2: [90]})
    assert [path.name for path in drop_in.iterdir()] == ["README.md"]
