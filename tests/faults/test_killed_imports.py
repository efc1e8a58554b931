import itertools
import shutil

from comfyui_session_memory.session_core.store import imported_runs, importing, original_files, trash
from support.nodes import rate, write
from support.old_pictures import bring_in, counts, fill, greys_in, pictures, stars_in
from support.processes import killed_at, needs_fork, restart

pytestmark = needs_fork


def test_a_kill_at_any_step_of_an_import_loses_only_the_unfinished_part(store, tmp_path, monkeypatch, size):
    files = fill(tmp_path / "old", 4, "owl {}")
    for module in (importing, imported_runs):
        monkeypatch.setattr(module, "PICTURES_PER_RUN", 2)
    for constant in ("COMMIT_SECONDS", "WORK_PER_WRITE"):
        monkeypatch.setattr(importing, constant, 0)
    monkeypatch.setattr(importing, "FILLING_SECONDS", 60)
    survivors = set()
    for step in itertools.count(0, size(3, 1)):
        shutil.rmtree(store.root, ignore_errors=True)
        restart()
        write("a fox")
        rate(1, 1, 2)
        was_killed = killed_at(step, lambda: bring_in(tmp_path / "old", 5))
        restart()
        survivors.add(kept := len(greys_in()))
        assert stars_in() == [2] + [5] * kept
        if step % 2:
            write("a tram")
        assert counts(bring_in(tmp_path / "old", 5)) == (4 - kept, kept, 0)
        assert [original_files.find(picture).path for picture in pictures()] == files
        assert (greys_in(), trash.items(store)) == ([0, 1, 2, 3], {})
        if not was_killed:
            break
    assert survivors == {0, 2, 4}
