"""What the trash, a rename and a copy carry, and whom they follow."""

import gzip
import io
import json
import os
import random
import stat
import urllib.parse
import urllib.request
import zipfile
from pathlib import PureWindowsPath

import pytest

from comfyui_session_memory.session_core.store import disk
from support import fetch
from support.nodes import greys, judge, load, rate, read, review, stored, stored_greys, write

ZIP = {"Content-Type": "application/zip"}


@pytest.fixture(autouse=True)
def rated_run(store):
    write()
    review([greys(10, 20, 30, 40, 50, 60)])
    (store.root / "s/run_1/prompt_1/img_1.workflow.json.gz").write_bytes(gzip.compress(b'{"prompt": {}}'))
    rate(1, 1, 3, best_image=1)
    judge(1, 1, 1, 5)
    judge(1, 1, 2, flawed=True)
    rate(1, 2, 4)


def everything(api, session="s"):
    def with_contents(picture):
        urls = {key: picture[key] and fetch(api.url + picture[key]) for key in ("url", "original", "workflow")}
        return {**picture, **urls, "original_name": None}

    prompts = api.get("run", session=session, run=1)["prompts"]
    return [(p["rating"], p["best_image"], [with_contents(one) for one in p["pictures"]]) for p in prompts]


def test_copies_carry_all_that_a_picture_has(api):
    before = everything(api)
    api.post("duplicate", session="s", to="copy")
    api.ask("import", api.get("export", session="s"), ZIP, session="imported")
    api.post("rename", session="s", to="renamed")
    assert [everything(api, name) for name in ("copy", "imported", "renamed")] == [before] * 3
    assert len({load(name).identity for name in ("copy", "imported", "renamed")}) == 3


@pytest.mark.parametrize("seed", range(12))
def test_whatever_is_deleted_and_renamed_comes_back_whole_in_any_order(api, seed):
    rng, name, before = random.Random(seed), "s", everything(api)
    places = rng.sample([(prompt, image) for prompt in (1, 2) for image in range(3)], rng.randint(1, 6))
    steps = [("delete_image", {"run": 1, "prompt": prompt, "image": image}) for prompt, image in places]
    steps += [step for step in (("delete_run", {"run": 1}), ("delete_session", {})) if rng.random() < 0.6]
    for at, (route, place) in enumerate(steps):
        if rng.random() < 0.4:
            name = api.post("rename", session=name, to=f"name {at}")["session"]
        api.post(route, session=name, **place)
    while items := api.get("trash")["items"]:
        assert api.post("restore", id=rng.choice(items)["id"])["name"] == name
    assert everything(api, name) == before


def test_a_restored_picture_takes_its_place_among_newer_ones(api):
    item = api.post("delete_image", session="s", run=1, prompt=2, image=2)["item"]
    review([greys(70, 80)])
    api.post("restore", id=item)
    assert stored_greys(1)[2] == [20, 40, 60, 80]
    assert [one["rating"] for one in api.get("run", session="s")["prompts"][1]["pictures"]] == [4, 4, 4, 0]


def test_a_run_goes_back_to_its_own_session_and_not_to_one_that_took_its_name(api):
    item = api.post("delete_run", session="s", run=1)["item"]
    read(reset=True)
    write("another story")
    assert api.post("restore", id=item)["name"] == "s-2"
    assert (list(load().runs), load().runs[1].texts, stored_greys(1, "s-2")[1]) == (
        [1],
        ("another story",),
        [10, 30, 50],
    )


def test_the_longest_id_is_restored_while_its_name_is_taken(api):
    name = "東" * 73
    api.post("rename", session="s", to=name)
    item = api.post("delete_session", session=name)["item"]
    write("new", session=name)
    assert stored_greys(1, api.post("restore", id=item)["name"])[1] == [10, 30, 50]


def test_a_second_device_and_a_held_session_follow_a_rename(api):
    held, identity = stored(), api.get("run", session="s")["identity"]
    held.load()
    api.post("rename", session="s", to="t")
    write("a new session under the old name")
    api.post("feedback", session="s", identity=identity, run=1, prompts={"2": {"rating": 1}})
    assert (api.get("run", session="s", identity=identity)["session"], load().runs[1].feedback) == ("t", {})
    assert (held.load().runs[1].prompts[1].rating, held.name) == (1, "t")


def test_the_backup_has_the_files_permissions_and_outlives_it(api, store):
    files, before = store.files("s"), everything(api)
    files.document.chmod(0o600)
    rate(1, 1, notes="private")
    assert stat.S_IMODE(files.backup.stat().st_mode) == 0o600
    files.document.unlink()
    assert api.get("run", session="s")["good_copy"]
    api.post("recover", session="s")
    assert (everything(api), stat.S_IMODE(files.document.stat().st_mode)) == (before, 0o600)


def test_a_newer_releases_file_is_never_replaced_by_the_backup(api, store):
    store.files("s").document.write_text(newer := '{"format_version": 99}')
    status, body = api.ask("run", session="s")
    assert (status, body["good_copy"], "newer release" in body["error"]) == (409, False, True)
    assert (api.ask("recover", {"session": "s"})[0], store.files("s").document.read_text()) == (404, newer)


def test_a_damaged_session_is_not_exported_or_duplicated_in_silence(api, store):
    store.files("s").document.write_text("{")
    answers = api.ask("export", session="s"), api.ask("duplicate", {"session": "s", "to": "t"})
    assert [(status, body["code"]) for status, body in answers] == [(409, "unreadable")] * 2


@pytest.mark.parametrize("document", ["s (1).json", "s/s.json", "s/session.JSON", "elsewhere/notes.json"])
def test_a_zip_imports_its_pictures_wherever_its_file_was_put(api, document):
    source, moved = zipfile.ZipFile(io.BytesIO(api.get("export", session="s"))), io.BytesIO()
    with zipfile.ZipFile(moved, "w") as archive:
        for name in source.namelist():
            archive.writestr(document if name == "s.json" else name, source.read(name))
    assert everything(api, api.ask("import", moved.getvalue(), ZIP)[1]["session"]) == everything(api)


def test_names_that_a_zip_does_not_mark_as_utf8_are_read_as_such(api):
    with zipfile.ZipFile(made := io.BytesIO(), "w") as archive:
        archive.writestr("XXXXXX.json", json.dumps({"entries": ["a fox"]}))
    assert api.ask("import", made.getvalue().replace(b"XXXXXX", "夜景".encode()), ZIP)[1] == {"session": "夜景"}


@pytest.mark.parametrize(("session", "name"), [("Summer shots", "Summer shots.zip"), ("../a:b", "_._a_b.zip")])
def test_a_download_is_named_after_its_session(api, session, name):
    api.post("rename", session="s", to=session)
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(f"{api.url}/session_memory/export?session={urllib.parse.quote(session)}") as response:
        assert response.headers.get_filename() == name


def test_reads_and_unlinks_wait_for_a_scanner(api, store, monkeypatch):
    def held_twice(real):
        tries = {}

        def patched(path, *arguments, **options):
            tries[path] = tries.get(path, 0) + 1
            if str(path).startswith(str(store.root)) and not str(path).endswith(".tmp") and tries[path] % 3:
                raise PermissionError(13, "Access is denied")
            return real(path, *arguments, **options)

        return patched

    before = everything(api)
    store.files("s").document.touch()
    monkeypatch.setattr(disk, "open", held_twice(open), raising=False)
    monkeypatch.setattr(os, "unlink", held_twice(os.unlink))
    monkeypatch.setattr("pathlib.Path.read_bytes", held_twice(lambda path: open(path, "rb").read()))  # noqa: SIM115
    api.post("rename", session="s", to="t")
    assert everything(api, "t") == before


@pytest.mark.parametrize(
    ("path", "spelled"),
    [(r"C:\a\b", r"\\?\C:\a\b"), (r"\\nas\share\a", r"\\?\UNC\nas\share\a"), (r"\\?\C:\a", r"\\?\C:\a")],
)
def test_the_store_is_not_bound_by_windows_path_limit(path, spelled):
    assert disk.without_length_limit(PureWindowsPath(path)) == spelled
