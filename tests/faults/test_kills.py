import io
import itertools
import json
import os
import random
import shutil
import time

import pytest

from comfyui_session_memory import comfy_host
from comfyui_session_memory.session_core.model.session import Run, Session
from comfyui_session_memory.session_core.nodes import tensors
from comfyui_session_memory.session_core.store import archives, copies, discarding, renaming, restoring, trash
from comfyui_session_memory.session_core.store.drop_in import adopt
from comfyui_session_memory.session_core.store.picture_files import RunFolder
from comfyui_session_memory.session_core.store.stored_session import StoredSession
from comfyui_session_memory.session_core.text import blocks
from support import FIXTURES
from support.nodes import append, document, greys, load, rate, read, review, stored, stored_greys, write
from support.processes import exit_code, killed_at, needs_fork, restart, spawn

pytestmark = needs_fork
PICTURES = {1: [10], 2: [20]}


def acknowledged_before_a_kill(work, rng):
    """`work(n)` is done again and again until a kill -9. Returns the last n that was acknowledged."""
    reading, writing = os.pipe()

    def worker():
        for number in itertools.count(1):
            work(number)
            os.write(writing, b".")

    process = spawn(worker)
    os.close(writing)
    with open(reading, "rb", buffering=0) as acknowledgements:
        first = acknowledgements.read(1)
        time.sleep(rng.uniform(0, 0.05))
        exit_code(process, 0)
        return len(first + acknowledgements.readall())


def test_kills_during_back_to_back_writes_to_a_2_mb_session(store, size):
    runs = {n: Run(n, str(n), "x" * 4000, texts=("x" * 4000,)) for n in range(1, 501)}
    stored().update(lambda _: Session(500, runs))
    rng = random.Random(0)
    for trial in range(size(6, 100)):
        start = StoredSession(restart(), "s").load().run_count

        def work(number):
            write(f"trial {trial}, write {number}")  # noqa: B023
            rate(start + number, 1, 5)  # noqa: B023

        done = acknowledged_before_a_kill(work, rng)
        after = document()
        assert json.loads(store.files("s").backup.read_bytes())["run_count"] >= start + done
        assert len(after["entries"]) == after["run_count"] >= start + done > start
        assert all(after["feedback"][str(start + n)]["prompts"]["1"]["rating"] == 5 for n in range(1, done + 1))


def test_kills_during_back_to_back_appends(tmp_path, size):
    path, rng = tmp_path / "story.txt", random.Random(0)
    for _ in range(size(6, 100)):
        path.unlink(missing_ok=True)
        done = acknowledged_before_a_kill(lambda n: append(path, f"PROMPT: {'x' * 50_000}\nSTATE: {n}", 9), rng)
        found = blocks.parse(path.read_text())
        last = int(found[-1].split()[-1])
        assert last >= done > 0
        assert found == [f"PROMPT: {'x' * 50_000}\nSTATE: {n}" for n in range(max(1, last - 8), last + 1)]


def whole(session):
    """With its pictures' originals, records, stars and best mark."""
    found, feedback = RunFolder(stored(session), 1).pictures(), load(session).runs[1].feedback[1]
    kept = all(one.original and one.record.pixels for listed in found.values() for one in listed)
    return stored_greys(1, session) == PICTURES and kept and (feedback.verdict(0).stars, feedback.best_image) == (5, 0)


def restore_everything():
    store = comfy_host.studio.library
    while items := trash.items(store):
        restoring.restore(store, next(iter(items)), comfy_host.studio.contexts.files)


def zip_of(store):
    archives.export_zip(stored("s"), archive := io.BytesIO())
    return archive


OPERATIONS = {
    "rename": lambda store: renaming.rename(stored(), "t"),
    "rename to another case": lambda store: renaming.rename(stored(), "S"),
    "reset": lambda store: read(reset=True),
    "delete a run": lambda store: discarding.run(stored(), 1),
    "delete an image": lambda store: discarding.picture(stored(), 1, None, 1, 0),
    "reset and restore": lambda store: (read(reset=True), restore_everything()),
    "delete a run and restore": lambda store: (discarding.run(stored(), 1), restore_everything()),
    "delete an image and restore": lambda store: (discarding.picture(stored(), 1, None, 1, 0), restore_everything()),
    "duplicate": lambda store: copies.duplicate(stored(), "t"),
    "import": lambda store: archives.import_zip(store, zip_of(store)),
}


@pytest.mark.parametrize("operation", OPERATIONS)
def test_a_kill_at_any_step_leaves_every_session_whole(store, tmp_path, operation, size):
    write()
    review([greys(10, 20)])
    rate(1, 1, best_image=0, pictures={"0": {"rating": 5}})
    pristine = shutil.copytree(store.root, tmp_path / "pristine")
    for step in itertools.count(0, size(2, 1)):
        shutil.rmtree(store.root)
        shutil.copytree(pristine, store.root)
        killed = killed_at(step, lambda: OPERATIONS[operation](comfy_host.studio.library))
        restart()
        restore_everything()
        sessions = store.session_ids()
        assert 1 <= len(sessions) <= 1 + (operation in ("duplicate", "import")), step
        assert all(map(whole, sessions)), step
        if not killed:
            break
    assert step > 5


def test_a_good_backup_exists_at_every_step_of_a_write(store):
    write()
    for step in itertools.count():
        killed = killed_at(step, lambda: (rate(1, 1, notes="one"), rate(1, 1, notes="two")))
        assert restoring.has_good_copy(stored()), step
        if not killed:
            break


def test_a_kill_during_thumbnails_leaves_only_whole_images(store):
    tensors.frames(batch := greys(10, 20))
    for step in itertools.count():
        shutil.rmtree(store.root, ignore_errors=True)
        killed = killed_at(step, lambda: (write(), review([batch])))
        restart()
        assert stored_greys(1) in ({}, {1: [10]}, PICTURES)
        write("the next run")
        if not killed:
            break
    assert stored_greys(1) == PICTURES


def test_a_kill_during_the_drop_in_move_is_finished_at_the_next_start(store, tmp_path):
    source, drop_in = FIXTURES / "earlier-packs" / "sessions", tmp_path / "drop-in"
    for step in itertools.count():
        shutil.rmtree(store.root, ignore_errors=True)
        shutil.copytree(source / "legacy", drop_in / "legacy", dirs_exist_ok=True)
        shutil.copy(source / "legacy.json", drop_in)
        killed = killed_at(step, lambda: adopt(comfy_host.studio.library, drop_in))
        adopt(restart(), drop_in)
        assert (store.session_ids(), stored_greys(1, "legacy")) == (["legacy"], {1: [80], 2: [90]}), step
        assert store.files("legacy").document.read_bytes() == (source / "legacy.json").read_bytes()
        assert not [path for path in drop_in.rglob("*") if path.is_file()]
        if not killed:
            break
