import random
import weakref

import pytest

from comfyui_session_memory.session_core.graph import passes
from comfyui_session_memory.session_core.graph.host import Execution, Host
from comfyui_session_memory.session_core.graph.workflow import EDITOR, Workflow
from support.graphs import node


class Queue:
    def __init__(self):
        self.passes, self.waiting, self.count = passes.Passes(Host()), [], 0

    def click(self, size, jobs, session="s"):
        graph = {"e": node(EDITOR, session_id=session, batch_count=size)}
        ids = [str(self.count + at) for at in range(jobs)]
        self.count += jobs
        for job in ids:
            self.passes.queued(job, Workflow.from_api(graph), ["e"])
        self.waiting += [(job, size, session) for job in ids]
        return ids

    def run(self, fails=False, kept=None):
        """The jobs that the pause covers, if this one pauses."""
        job, size, session = self.waiting.pop(0)
        covered = None
        if not fails:
            with self.passes.passing(Execution(job, "e"), size, session) as batch:
                batch.kept.append(kept or job)
                covered = batch.kept if batch.ends_with(job) else None
        self.passes.ended(job)
        return covered


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(passes, "GATHER_SECONDS", 0)


@pytest.mark.parametrize("seed", range(200))
def test_whatever_becomes_of_its_jobs_a_click_pauses_once_at_its_end_on_its_own_passes(seed):
    rng, queue, click_of, done = random.Random(seed), Queue(), {}, set()
    for _ in range(60):
        choice = rng.random()
        if choice < 0.25 or not queue.waiting:
            size, session = rng.choice([2, 3]), rng.choice("st")
            if not queue.waiting and rng.random() < 0.3 and not queue.passes.underway():
                queue.click(size, 1, session)
                assert queue.run() is None
                ids = queue.click(size, size, session)
                queue.passes.awaited(ids[0])
            else:
                ids = queue.click(size, size, session)
            click_of |= dict.fromkeys(ids, ids)
        elif choice < 0.35:
            queue.passes.ended(queue.waiting.pop(rng.randrange(len(queue.waiting)))[0])
        else:
            job, fails = queue.waiting[0][0], rng.random() < 0.2
            covered = queue.run(fails)
            done |= set() if fails else {job}
            is_last = not fails and not any(other[0] in click_of[job] for other in queue.waiting)
            assert covered == ([one for one in click_of[job] if one in done] if is_last else None)


@pytest.mark.parametrize("ending", ["the last job fails", "the artist moves on"])
def test_what_a_batch_kept_is_let_go(ending):
    class Images:
        pass

    queue, images = Queue(), Images()
    queue.click(2, 2 if ending == "the last job fails" else 1)
    queue.run(kept=images)
    images = weakref.ref(images)
    assert images()
    queue.run(fails=True) if queue.waiting else queue.passes.abandon("S")
    assert images() is None
