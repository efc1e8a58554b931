"""Batches and renames, as they follow what becomes of ComfyUI's jobs."""

import pytest

from support import eventually
from support.graphs import node


@pytest.fixture
def gate(tmp_path):
    path = tmp_path / "gate"
    yield path
    path.touch()


def job(loop, seed, until="", size=3):
    graph = loop.graph(seed, editor={"mode": "blocking", "batch_count": size, "thumbnail_images": ["gate", 0]})
    return loop.comfy.queue({**graph, "gate": node("ProbeGate", image=["sampler", 0], until=str(until), count=1)})


def reached(gate):
    eventually(gate.with_suffix(".waiting").exists)


def finish(loop, run, foxes, last):
    assert (loop.pause()["runs"], loop.greys(run)[0], loop.run_count) == ([run], foxes, run)
    loop.comfy.rate(loop.session, run, {1: 5})
    loop.resume()
    assert loop.comfy.outputs(last)["liked"] == {"greys": foxes}


def next_click_is_whole(loop, run):
    finish(loop, run, [40, 50, 60], [job(loop, seed) for seed in (40, 50, 60)][-1])


@pytest.mark.parametrize("failing", [0, 1])
def test_a_failed_pass_still_counts(loop, failing):
    jobs = [job(loop, seed, "fail" if at == failing else "") for at, seed in enumerate((10, 20, 30))]
    finish(loop, 1, [(20, 10)[failing], 30], jobs[-1])
    next_click_is_whole(loop, 2)


def test_a_cancelled_pass_still_counts_and_the_pass_is_shown(comfy, loop, gate):
    jobs = [job(loop, 10), job(loop, 20, gate), job(loop, 30)]
    reached(gate)
    shown = [one for one in comfy.get("session_memory/pauses")["batches"] if one["session"] == loop.session]
    assert shown == [{"session": loop.session, "node": "editor", "pass": 2, "passes": 3}]
    comfy.post("interrupt")
    finish(loop, 1, [10, 30], jobs[-1])
    next_click_is_whole(loop, 2)


def test_passes_taken_out_of_the_queue_bring_the_pause_forward(comfy, loop, gate):
    jobs = [job(loop, 10, gate), job(loop, 20), job(loop, 30)]
    comfy.post("queue", delete=jobs[2:])
    gate.touch()
    finish(loop, 1, [10, 20], jobs[1])
    next_click_is_whole(loop, 2)


def test_after_a_cancelled_last_pass_the_reader_sees_what_is_new(comfy, loop, gate):
    jobs = [job(loop, 10), job(loop, 20), job(loop, 30, gate)]
    reached(gate)
    comfy.rate(loop.session, 1, {1: 5})
    comfy.post("interrupt")
    comfy.result(jobs[-1])
    assert "REPLICATE" in loop.execute(editor={"batch_count": 3})["feedback"]["text"][0]


def test_a_single_job_between_clicks_shifts_nothing(comfy, loop):
    comfy.outputs(job(loop, 10))
    next_click_is_whole(loop, 2)
    next_click_is_whole(loop, 3)


def test_a_program_may_send_passes_one_at_a_time(comfy, loop):
    comfy.outputs(job(loop, 10))
    comfy.result(job(loop, 20, "fail"))
    finish(loop, 1, [10, 30], job(loop, 30))
    assert loop.calls == 1


def test_a_computed_batch_count_makes_a_batch_too(comfy, loop):
    def queue(seed):
        graph = loop.graph(seed, editor={"mode": "blocking", "batch_count": ["size", 0]})
        return comfy.queue({**graph, "size": node("ProbeSum", value=1, other=1)})

    finish(loop, 1, [10, 20], [queue(10), queue(20)][-1])


def test_a_pause_can_be_cancelled_by_its_token(comfy, loop):
    queued = job(loop, 10, size=1)
    comfy.post("session_memory/cancel", token=loop.pause()["token"])
    assert comfy.result(queued)["status"]["messages"][-1][0] == "execution_interrupted"


def test_running_and_queued_jobs_follow_a_rename_and_later_ones_do_not(comfy, loop, gate):
    old, new = loop.session, f"{loop.session} renamed"
    jobs = [job(loop, 10, gate, size=2), job(loop, 20, size=2), loop.comfy.queue(loop.graph(30))]
    reached(gate)
    eventually(lambda: loop.run_count)
    comfy.post("session_memory/rename", session=old, to=new)
    gate.touch()
    loop.session = new
    assert loop.pause()["session"] == new
    finish(loop, 1, [10, 20], jobs[1])
    comfy.outputs(jobs[2])
    assert (loop.greys(2), comfy.run(old)["run"], comfy.run(old)["renamed_to"]) == ([[30], [130]], 0, new)
    loop.session = old
    assert loop.execute(40)["feedback"]["text"] == [""]
    assert (loop.greys(1), comfy.run(new)["run_count"]) == ([[40], [140]], 2)
