"""Edits that come late, twice or from two places."""

import random
import time

import pytest

from comfyui_session_memory.session_core.text.notes import merged
from support.nodes import document, greys, review, write
from support.processes import restart


@pytest.fixture(autouse=True)
def run():
    write("a fox")
    review([greys(10, 20)])


def send(api, author, number, age, **fields):
    edit = {"author": author, "number": number, "made_at": time.time() - age}
    api.post("feedback", session="s", run=1, edit=edit, prompts={"1": fields})
    return api.get("run", session="s")["prompts"][0]


def test_saving_an_edit_twice_equals_saving_it_once(api):
    send(api, "a", 1, 9, notes="red", notes_was="", rating=5)
    send(api, "b", 1, 8, notes="", notes_was="red", rating=2)
    before = document()
    restart()
    send(api, "a", 1, 0, notes="red", notes_was="", rating=5)
    assert document() == before


def test_an_old_edit_that_comes_late_overwrites_nothing_newer(api):
    send(api, "new", 1, 1, pictures={"0": {"rating": 5}}, best_image=0)
    prompt = send(api, "old", 1, 60, rating=2, best_image=1, notes="late", notes_was="")
    assert [picture["rating"] for picture in prompt["pictures"]] == [5, 2]
    assert (prompt["best_image"], prompt["notes"]) == (0, "late")


def test_a_clock_that_runs_ahead_locks_nothing(api):
    send(api, "ahead", 1, -3600, rating=1)
    assert send(api, "right", 1, -0.1, rating=4)["rating"] == 4


def test_a_time_in_the_future_locks_nothing(api, monkeypatch):
    later = time.time() + 3600
    with monkeypatch.context() as patched:
        patched.setattr(time, "time", lambda: later)
        send(api, "a", 1, 0, pictures={"0": {"rating": 1}}, best_image=0)
    prompt = send(api, "b", 1, 1, rating=4, best_image=1)
    assert ([picture["rating"] for picture in prompt["pictures"]], prompt["best_image"]) == ([4, 4], 1)


@pytest.mark.parametrize("seed", range(10))
def test_stars_end_the_same_in_whatever_order_they_arrive(api, seed):
    rng, expected, edits = random.Random(seed), {}, []
    for age in range(12, 0, -1):
        rating, seen = rng.randint(0, 5), rng.choice([[0], [1], [0, 1]])
        whole = len(seen) > 1 or rng.random() < 0.3
        flawed = not whole and not rating and rng.random() < 0.7
        fields = (
            {"rating": rating, "seen": seen} if whole else {"pictures": {seen[0]: {"rating": rating, "flawed": flawed}}}
        )
        expected |= dict.fromkeys(seen, (rating, flawed))
        edits.append((str(age), 100 * age, fields))
    for author, age, fields in rng.sample(edits, len(edits)):
        prompt = send(api, author, 1, age, **fields)
    assert {one["number"]: (one["rating"], one["flawed"]) for one in prompt["pictures"]} == expected
    assert prompt["rating"] == max(rating for rating, _ in expected.values())


def test_a_mark_on_a_deleted_picture_blocks_nothing(api):
    api.post("delete_image", session="s", run=1, prompt=1, image=1)
    prompt = send(api, "a", 1, 0, best_image=1, rating=4, notes="kept")
    assert (prompt["rating"], prompt["notes"], prompt["best_image"]) == (4, "kept", None)
    status, body = api.ask("feedback", {"session": "s", "run": 1, "prompts": {"1": {"pictures": {"1": {"rating": 5}}}}})
    assert (status, body["code"]) == (409, "conflict")


@pytest.mark.parametrize(
    ("was", "stored", "sent", "expected"),
    [
        ("", "red", "too blurred", "red\ntoo blurred"),
        ("", "too blurred", "red", "too blurred\nred"),
        ("re", "red", "re\nblurred", "red\nblurred"),
        ("one\ntwo", "two", "one\ntwo\nthree", "two\nthree"),
        ("mine", "theirs\nmine", "", "theirs"),
    ],
)
def test_notes_merge_by_whole_lines(was, stored, sent, expected):
    assert merged(was, stored, sent) == merged(was, expected, sent) == expected
