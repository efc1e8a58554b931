import pytest
import torch

from comfyui_session_memory.session_core.model.errors import InvalidInput
from comfyui_session_memory.session_core.nodes.writer import draft
from comfyui_session_memory.session_core.store import new_runs
from comfyui_session_memory.session_memory import Reader
from support import eventually
from support.nodes import another_worker, greys, load, rate, read, review, start_review, stored_greys, write


@pytest.mark.parametrize(
    ("batches", "order", "expected"),
    [
        ([[10, 20, 30, 40]], "interleaved", {1: [10, 30], 2: [20, 40]}),
        ([[10, 20, 30, 40]], "grouped", {1: [10, 20], 2: [30, 40]}),
        ([[10, 20, 30]], "grouped", {1: [10, 20], 2: [30]}),
        ([[10]], "grouped", {1: [10]}),
        ([[10, 20, 30], [40]], "interleaved", {1: [10, 20, 30], 2: [40]}),
        ([[10], [20], [30], [40]], "interleaved", {1: [10, 30], 2: [20, 40]}),
        ([[10], [20], [30]], "interleaved", {1: [10], 2: [20], 3: [30]}),
    ],
)
def test_images_go_to_their_prompts(store, batches, order, expected):
    write()
    review([greys(*levels, size=8 + at) for at, levels in enumerate(batches)], image_order=order)
    assert stored_greys(1) == expected
    assert len(load("s").runs[1].texts) == max(2, *expected)


def test_num_prompts_splits_plain_lines_but_never_a_rated_run(store):
    write("fox\nowl")
    review([greys(10, 20)], num_prompts=2)
    assert load("s").runs[1].texts == ("fox", "owl")
    write("tram\nkite")
    rate(2, 1, 5)
    review([greys(10, 20)], num_prompts=2)
    assert load("s").runs[2].texts[0] == "tram\nkite"


def test_images_beyond_the_split_can_be_rated():
    write("one long description")
    review([greys(10, 20, 30)], num_prompts=3)
    rate(1, 3, 5)
    assert stored_greys(1) == {1: [10], 2: [20], 3: [30]}
    assert read()[1] == 'REPLICATE (run 1, prompt 3, 5 of 5 stars): "one long description"'


def test_images_go_to_this_workers_run_not_the_latest(store):
    write()
    new_runs.record(another_worker(), draft(["another worker's"], []), 0)
    review([greys(10, 20)])
    assert (stored_greys(1), stored_greys(2)) == ({1: [10], 2: [20]}, {})


def test_images_of_a_failed_or_reset_run_land_nowhere(store, caplog):
    write()
    with pytest.raises(InvalidInput):
        write("")
    review([greys(10, 20)])
    assert "images were not stored" in caplog.text
    write()
    read(reset=True)
    new_runs.record(another_worker(), draft(["another worker's"], []), 0)
    review([greys(10, 20)])
    assert stored_greys(1) == {}


def test_stray_images_do_not_join_a_new_run(earlier_sessions, store):
    (store.root / "paired" / "run_3").rename(store.root / "paired" / "run_4")
    write(session="paired")
    assert stored_greys(4, "paired") == {}


def test_too_many_images_are_refused_before_any_is_stored():
    write()
    with pytest.raises(InvalidInput, match="10,000"):
        review([torch.zeros(10_001, 1, 1, 3)])
    assert stored_greys(1) == {}


def test_passes_hold_the_reader_and_end_in_one_pause(studio):
    fingerprint, outputs = Reader.IS_CHANGED("s"), read()
    for level in (10, 30):
        write()
        assert review([greys(level, level + 10)], mode="blocking", batch_count=3) == []
        assert (Reader.IS_CHANGED("s"), read()) == (fingerprint, outputs)
    write()
    last = start_review([greys(50, 60, size=1100)], mode="blocking", batch_count=3)
    (pause,) = eventually(studio.pauses.current)
    rate(1, 1, 3)
    rate(1, 2, 4)
    studio.pauses.end(pause.token)
    liked = last.result(10)
    assert [(image.shape[:2], int(image.mean() * 255)) for image in liked] == [
        ((1, 16), 20),
        ((1, 16), 40),
        ((1, 1100), 60),
    ]
    assert stored_greys(1) == {1: [10, 30, 50], 2: [20, 40, 60]}
    assert Reader.IS_CHANGED("s") != fingerprint


@pytest.mark.parametrize("ending", ["feedback", "reply", "reset"])
def test_an_unfinished_batch_lets_the_reader_go(api, ending):
    write("earlier")
    read()
    write()
    review(batch_count=3)
    assert read()[2] == 1
    if ending == "feedback":
        api.post("feedback", session="s", run=2, prompts={"1": {"rating": 5}})
    elif ending == "reply":
        write("different")
    else:
        api.post("delete_session", session="s")
    assert read()[2] == {"feedback": 2, "reply": 3, "reset": 0}[ending]


def test_a_timeout_goes_on_with_what_is_rated(studio):
    write()
    review([greys(10, 20)])
    rate(1, 1, 5)
    assert len(review([greys(10, 20)], mode="blocking", timeout_seconds=0.2)) == 1
    assert studio.pauses.current() == []
