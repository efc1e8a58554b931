from concurrent.futures import ThreadPoolExecutor

from comfyui_session_memory import comfy_host
from comfyui_session_memory.session_core.store import reviewing
from comfyui_session_memory.session_core.text import blocks
from support.nodes import another_worker, append, document, greys, load, rate, review, stored_greys, write
from support.processes import exit_code, needs_fork, spawn


@needs_fork
def test_four_workers_share_one_session(store, size):
    writes = size(12, 250)

    def work(worker):
        for number in range(writes):
            run = comfy_host.studio.writer.write("s", [f"{worker} {number}"], [], 0).run
            review([greys(251 + worker, number)])
            rate(run.number, 1, worker + 1, notes=str(number))

    workers = [spawn(lambda worker=worker: work(worker)) for worker in range(4)]
    assert [exit_code(worker) for worker in workers] == [0] * 4
    runs = load("s").runs
    assert list(runs) == list(range(1, 4 * writes + 1))
    assert len({run.reply for run in runs.values()}) == 4 * writes
    for run in runs.values():
        worker, number = map(int, run.reply.split())
        assert (run.feedback[1].rating, run.feedback[1].notes) == (worker + 1, str(number))
        assert stored_greys(run.number) == {1: [251 + worker, number]}


@needs_fork
def test_four_workers_share_one_context_file(tmp_path, size):
    path, count = tmp_path / "story.txt", size(15, 250)
    workers = [spawn(lambda w=w: [append(path, f"{w} {n}", 9999) for n in range(count)]) for w in range(4)]
    assert [exit_code(worker) for worker in workers] == [0] * 4
    assert len(set(blocks.parse(path.read_text()))) == 4 * count


def test_ratings_saved_while_the_writer_writes(api, size):
    count = size(25, 100)
    write([f"prompt {n}" for n in range(count)])
    with ThreadPoolExecutor(4) as pool:
        writing = pool.submit(lambda: [write(f"run {n}") for n in range(count)])
        list(pool.map(lambda n: api.post("feedback", session="s", run=1, prompts={n + 1: {"rating": 4}}), range(count)))
        writing.result()
    assert len(document()["entries"]) == count + 1
    assert [given["rating"] for given in document()["feedback"]["1"]["prompts"].values()] == [4] * count


def test_only_the_runs_that_another_worker_changed_are_read_again(store):
    for text in ("fox", "owl", "tram"):
        write(text)
    rate(1, 1, 5)
    before = load("s").runs
    reviewing.save_feedback(another_worker(), 2, {"1": {"rating": 1}})
    after = load("s").runs
    assert [after[number] is before[number] for number in (1, 2, 3)] == [True, False, True]
    assert after == another_worker().load().runs


def test_an_edit_by_hand_in_the_same_instant_is_kept(store):
    write()
    for _ in range(20):
        rate(1, 1, 5)
        with open(store.files("s").document, "r+b") as file:
            file.seek(file.read().index(b'"rating": 5'))
            file.write(b'"rating": 2')
        assert load("s").runs[1].feedback[1].rating == 2
