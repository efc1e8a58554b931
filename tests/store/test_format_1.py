"""A store, a zip and a workflow that the first release wrote."""

import itertools
import shutil

import pytest

from support import FIXTURES
from support.nodes import context, document, greys, judge, load, read, review, stored_greys, write
from support.processes import killed_at, needs_fork, restart

FIXTURE, NAME = FIXTURES / "format-1", "Summer shots"


@pytest.fixture(autouse=True)
def old_store(store, tmp_path, monkeypatch):
    shutil.copytree(FIXTURE / "store", store.root)
    monkeypatch.chdir(tmp_path)


def summary(api, session):
    runs = api.get("history", session=session)["runs"][::-1]
    return [
        (p["text"], p["rating"], p["notes"], p["best_image"], [one["rating"] for one in p["pictures"]])
        for run in runs
        for p in run["prompts"]
    ]


WHOLE = [
    ("a red fox", 5, "Keep the light", 1, [5, 5, 5]),
    ("a grey owl", 1, "", None, [1, 1, 1]),
    ("a night tram", 0, "", None, [0]),
    ("東京の雪", 4, "寒い", None, [4]),
    ("a kite", 2, "", None, [2]),
]


def assert_whole(api, session):
    assert summary(api, session) == WHOLE
    assert stored_greys(1, session) == {1: [10, 30, 50], 2: [20, 40, 60]}
    assert (load(session).rules, load(session).dismissed) == (("No text",), ("sepia",))
    run = api.get("run", session=session, run=1)
    assert (run["seeds"], run["model"], run["prompts"][0]["pictures"][0]["seed"]) == (["7"], "film.safetensors", 7)
    assert all(load(session).runs[1].feedback[1].verdict(picture).together for picture in range(3))


def test_every_session_and_trash_item_opens_whole_even_after_a_rename(api):
    api.post("rename", session=NAME, to="renamed")
    items = api.get("trash")["items"]
    assert sorted((item["kind"], item["name"]) for item in items) == [
        ("context", "story.txt"),
        ("image", "renamed"),
        ("run", "renamed"),
        ("session", "gone"),
        ("session", "mended-damaged"),
    ]
    for item in items:
        api.post("restore", id=item["id"])
    assert_whole(api, "renamed")
    assert summary(api, "gone") == [("a heron", 4, "", None, [4])]
    assert summary(api, "mended") == [("a kiln", 3, "", None, [])]
    assert summary(api, "window")[:2] == [("owl 1", 5, "keep", None, []), ("fox 2", 0, "", None, [0])]
    assert api.ask("run", session="mended-damaged")[0] == 409
    assert context("story.txt") == "PROMPT: a brass key\nSTATE: chapter 1"


def test_its_items_follow_their_session_into_the_trash(api):
    (run,) = [item for item in api.get("trash")["items"] if item["kind"] == "run"]
    read(NAME, reset=True)
    write("another story", session=NAME)
    assert api.post("restore", id=run["id"])["name"] == f"{NAME}-2"
    assert summary(api, f"{NAME}-2")[-1] == WHOLE[-1]


def test_its_zip_imports_whole(api):
    archive = (FIXTURE / f"{NAME}.zip").read_bytes()
    assert_whole(api, api.ask("import", archive, {"Content-Type": "application/zip"})[1]["session"])


def go_on():
    judge(1, 2, 0, 4, session=NAME)
    write(["a night tram", "東京の雪"], session=NAME)
    review([greys(71, 81)], NAME)


@needs_fork
def test_a_kill_at_any_step_of_the_first_changes_loses_nothing(store):
    for step in itertools.count():
        shutil.rmtree(store.root)
        shutil.copytree(FIXTURE / "store", store.root)
        killed = killed_at(step, go_on)
        restart()
        run = load(NAME).runs[1]
        stars = [[run.feedback[prompt].verdict(picture).stars for picture in range(2)] for prompt in (1, 2)]
        assert stars in ([[5, 5], [1, 1]], [[5, 5], [4, 1]]), step
        assert (run.feedback[1].notes, run.feedback[1].best_image) == ("Keep the light", 1)
        if not killed:
            break
    assert (stars[1], document(NAME)["format_version"]) == ([4, 1], 2)
