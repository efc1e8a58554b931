import os
import subprocess
import sys
from types import SimpleNamespace

import pytest

from comfyui_session_memory.session_core.store import imported_runs, original_files, uploads
from support import eventually
from support.nodes import load, write
from support.old_pictures import ended, fill, greys_in, hold_at, pictures, save, stars_in

BINARY = {"Content-Type": "application/octet-stream"}


@pytest.fixture
def outputs(studio, tmp_path):
    studio.host.outputs = tmp_path / "output"
    studio.host.outputs.mkdir()
    return studio.host.outputs


@pytest.fixture
def halfway(api, outputs, monkeypatch):
    """An import of 40 pictures that has added the first five and waits."""
    fill(outputs, 40)
    free = hold_at(monkeypatch, "picture_5.png")
    job = api.post("import_pictures", session="s", folder="")
    eventually(lambda: [one["added"] for one in api.get("jobs")["running"]] == [5])
    yield SimpleNamespace(job=job, finish=lambda: free() or ended(api, job))
    free()
    eventually(lambda: not api.get("jobs")["running"])


def test_a_folder_is_chosen_imported_and_reported(api, outputs):
    fill(outputs / "2026" / "夜 & owls", 3)
    save(outputs / "not this.png", 99)
    (outputs / "2026" / "broken.png").write_text("no picture")
    assert api.get("folders") == {"folders": ["2026"], "pictures": 1}
    assert api.get("folders", folder="2026/") == {"folders": ["夜 & owls"], "pictures": 1}
    job = ended(api, api.post("import_pictures", session="s", folder="2026", rating=4))
    assert [job[key] for key in ("state", "total", "done", "added", "unrated", "skipped")] == ["done", 4, 4, 3, 0, 1]
    assert [one["name"] for one in api.get("skipped", job=job["job"])["skipped"]] == ["broken.png"]
    assert stars_in() == [4, 4, 4]
    api.post("dismiss_job", job=job["job"])
    assert api.get("jobs", session="S") == {"running": [], "ended": [{**job, "dismissed": True}]}
    assert api.get("jobs", session="other") == {"running": [], "ended": []}


def test_nothing_outside_the_output_folder_is_read(api, outputs, tmp_path, store):
    private = save(tmp_path / "output-private" / "inner" / "secret.png", 99).parents[1]
    (outputs / "in").mkdir()
    (outputs / "way out").symlink_to(private)
    (outputs / "in" / "secret.png").symlink_to(private / "inner" / "secret.png")
    ways = ["..", "../output-private", "in/../../output-private", str(private), f"/{private}", "way out", "a\0"]
    for folder in [*ways, "way out/inner", "way out/absent", "../absent", 3]:
        assert api.ask("import_pictures", {"session": "s", "folder": folder})[0] == 400, folder
    assert {api.ask("folders", folder=folder)[0] for folder in ways} == {400}
    for folder in ("absent", "x" * 5000, "%2e%2e", "~"):
        assert api.ask("import_pictures", {"session": "s", "folder": folder})[0] == 404
    job = ended(api, api.post("import_pictures", session="s", folder=""))
    assert (job["added"], job["skipped"], store.session_ids()) == (0, 2, [])


def test_the_output_folder_itself_may_be_a_link(api, studio, tmp_path):
    fill(tmp_path / "big disk", 1)
    studio.host.outputs = tmp_path / "output"
    studio.host.outputs.symlink_to(tmp_path / "big disk")
    assert ended(api, api.post("import_pictures", session="s", folder=""))["added"] == 1


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({}, "either folder"),
        ({"folder": ""}, "no output folder"),
        ({"files": [], "rating": 6}, "rating must be"),
        ({"files": ["a.png"]}, "files must be"),
        ({"files": [{"name": "a.png"}]}, "size must be"),
    ],
)
def test_a_bad_request_starts_nothing(api, body, cause):
    assert cause in api.ask("import_pictures", {"session": "s", **body})[1]["error"]
    assert api.get("jobs") == {"running": [], "ended": []}


def test_ratings_runs_and_a_rename_go_on_during_an_import(api, halfway):
    api.post("feedback", session="s", run=1, prompts={"1": {"rating": 2, "notes": "too dark"}})
    write("a fox")
    api.post("rename", session="s", to="t")
    job = halfway.finish()
    assert (job["state"], job["session"], greys_in("t")) == ("done", "t", list(range(40)))
    assert (load("t").runs[1].prompts[0].rating, load("t").runs[1].feedback[1].notes) == (2, "too dark")
    assert api.get("run", session="t")["prompts"][0]["text"] == "a fox"


def test_cancel_keeps_what_is_done_and_the_rest_can_follow(api, halfway, store):
    api.post("cancel_job", job=halfway.job["job"])
    job = halfway.finish()
    assert (job["state"], greys_in()) == ("cancelled", list(range(job["added"])))
    assert 5 <= job["added"] < 20
    assert [path for path in store.scratch().iterdir() if path.is_dir()] == []
    again = ended(api, api.post("import_pictures", session="s", folder=""))
    assert (again["known"], greys_in()) == (job["added"], list(range(40)))


def test_a_second_import_waits_and_doubles_nothing(api, halfway):
    second, third = (api.post("import_pictures", session="s", folder="") for _ in range(2))
    eventually(lambda: [one["state"] for one in api.get("jobs")["running"]] == ["running", "waiting", "waiting"])
    api.post("cancel_job", job=third["job"])
    assert ended(api, third)["state"] == "cancelled"
    halfway.finish()
    assert (ended(api, second)["known"], greys_in()) == (40, list(range(40)))


def test_an_import_does_not_go_on_into_the_session_that_follows_a_reset(api, halfway):
    api.post("delete_session", session="s")
    write("a fox")
    assert "reset or deleted" in halfway.finish()["error"]
    assert (list(load().runs), greys_in()) == ([1], [])


def test_the_disks_last_space_is_left_for_ratings(api, outputs, monkeypatch):
    fill(outputs, 1)
    monkeypatch.setattr(imported_runs, "RESERVE_BYTES", 2**60)
    job = ended(api, api.post("import_pictures", session="s", folder=""))
    assert (job["state"], job["added"], "nearly full" in job["error"]) == ("failed", 0, True)


def announce(api, files):
    listed = [{"name": name, "size": len(data)} for name, data in files.items()]
    return api.post("import_pictures", session="s", files=listed)


def test_uploads_are_kept_as_their_own_originals(api, studio, tmp_path):
    studio.host.upload_limit = 5000
    photo, scan = (save(tmp_path / name, grey).read_bytes() for name, grey in (("a.jpg", 10), ("b.png", 20)))
    files = {"notes.txt": b"x", "big.png": bytes(5001), "trip/.DS_Store": b"x", "a.jpg": photo, "short.png": scan}
    job = announce(api, files)
    assert job["wanted"] == [3, 4]
    assert api.ask("upload_picture", photo, {"Content-Type": "text/plain"}, job=job["job"], file=3)[0] == 415
    assert api.ask("upload_picture", photo + b"x", BINARY, job=job["job"], file=3)[0] == 400
    for number, data in ((3, photo), (3, photo), (4, b"")):
        assert api.ask("upload_picture", data, BINARY, job=job["job"], file=number)[0] == 200
    assert ended(api, job)["added"] == 1
    skipped = api.get("skipped", job=job["job"])["skipped"]
    assert [one["name"] for one in skipped] == ["notes.txt", "big.png", "short.png"]
    studio.originals.make_room(10**9)
    original = original_files.find(pictures()[0])
    assert (original.path.read_bytes(), original.media_type) == (photo, "image/jpeg")
    eventually(lambda: api.ask("upload_picture", photo, BINARY, job=job["job"], file=3)[0] == 409)


def test_dropping_a_file_brings_back_a_deleted_picture_but_doubles_none(api, outputs):
    files = {path.name: path.read_bytes() for path in fill(outputs, 2)}
    ended(api, api.post("import_pictures", session="s", folder=""))
    api.post("delete_image", session="s", run=1, prompt=1, image=0)
    for added in (1, 0):
        job = announce(api, files)
        for number, data in enumerate(files.values()):
            api.ask("upload_picture", data, BINARY, job=job["job"], file=number)
        assert (ended(api, job)["added"], greys_in()) == (added, [1, 0])


def test_a_page_that_goes_quiet_ends_its_job(api, tmp_path, monkeypatch):
    data = save(tmp_path / "a.png", 10).read_bytes()
    job = announce(api, {"a.png": data, "b.png": data})
    api.ask("upload_picture", data, BINARY, job=job["job"], file=0)
    eventually(lambda: api.get("jobs")["running"][0]["done"])
    monkeypatch.setattr(uploads, "PATIENCE_SECONDS", 0)
    assert ("stopped sending" in ended(api, job)["error"], greys_in()) == (True, [10])


def command(*arguments):
    script = (
        "import sys; sys.modules['torch'] = None; from comfyui_session_memory.session_core.http.serving import main"
    )
    line = [sys.executable, "-c", f"{script}; main()", "import", *arguments]
    return subprocess.run(line, capture_output=True, text=True, env={**os.environ, "PYTHONIOENCODING": "ascii"})


def test_the_command_imports_any_folder_without_torch(tmp_path, store):
    fill(tmp_path / "Moodboard", 2)
    (tmp_path / "Moodboard" / "夜.png").write_text("no picture")
    done = command(f"{tmp_path / 'Moodboard'}{os.sep}", "--store", store.root, "--favourites")
    assert (done.returncode, done.stderr) == (0, "")
    assert "Skipped '\\u591c.png': It is damaged" in done.stdout
    assert "2 added, 0 known already, 1 skipped" in done.stdout
    assert stars_in("Moodboard") == [5, 5]
    (tmp_path / "empty").mkdir()
    failed = command(tmp_path / "empty", "--store", store.root)
    assert (failed.returncode, store.session_ids(), "There is no PNG" in failed.stderr) == (1, ["Moodboard"], True)
