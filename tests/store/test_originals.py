import errno
import os
import shutil

import pytest
import torch

from comfyui_session_memory.session_core.model import limits
from support import eventually
from support.nodes import greys, judge, load, rate, review, stored_greys, write


def render(number, session="s", **settings):
    """A run of one picture, whose original has about 12 kB."""
    write(f"fox {number}", session=session, max_runs=settings.pop("max_runs", 0))
    review([torch.rand(1, 64, 64, 3)], session, **settings)


def with_original(api, session="s"):
    runs = api.get("history", session=session)["runs"][::-1]
    return [run["run"] for run in runs if any(one["original"] for p in run["prompts"] for one in p["pictures"])]


def test_spare_originals_go_oldest_first_across_sessions(api, monkeypatch):
    render(1, "older")
    for number in range(1, 6):
        render(number, keep_originals="all" if number == 3 else "liked")
    rate(1, 1, 4)
    rate(2, 1, best_image=0)
    render(6, keep_originals="none")
    space = api.get("space")
    assert space["bytes"] == pytest.approx(2 * space["spare_bytes"], 0.05)
    monkeypatch.setattr(limits, "SPARE_ORIGINALS_BYTES", 30_000)
    render(7)
    eventually(lambda: with_original(api) == [1, 2, 3, 5, 7])
    assert (with_original(api, "older"), len(stored_greys(4))) == ([], 1)


def test_a_damaged_session_keeps_its_originals(studio, store, monkeypatch):
    render(1)
    store.files("s").document.write_text("{")
    monkeypatch.setattr(limits, "SPARE_ORIGINALS_BYTES", 0)
    studio.originals.tidy()
    assert len(list(store.root.glob("s/*/*/*.png"))) == 1


def test_the_writers_window_spares_liked_originals(api):
    write(["fox", "owl"])
    review([greys(10, 20, 30, 40)])
    judge(1, 1, 1, 5)
    judge(1, 1, 0, 3)
    judge(1, 2, 0, 2)
    render(2, max_runs=1)
    assert (stored_greys(1), with_original(api)) == ({1: [30]}, [1, 2])
    assert [(prompt.text, prompt.rating) for prompt in load().runs[1].prompts] == [("fox", 5), ("owl", 2)]


def test_a_nearly_full_disk_takes_thumbnails_only(api, monkeypatch, caplog):
    usage = shutil.disk_usage(".")
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage._replace(free=2**20))
    render(1)
    assert (with_original(api), len(stored_greys(1)), "only a thumbnail" in caplog.text) == ([], 1, True)


def test_a_full_disk_gives_up_spare_originals_for_a_rating(api, store, monkeypatch):
    for number in (1, 2):
        render(number)
    rate(1, 1, 5)
    fsync = os.fsync

    def full_while_spare(descriptor):
        if list(store.root.glob("s/run_2/*/*.png")):
            raise OSError(errno.ENOSPC, "No space left on device")
        fsync(descriptor)

    monkeypatch.setattr(os, "fsync", full_while_spare)
    rate(2, 1, 2)
    assert (with_original(api), load().runs[2].prompts[0].rating) == ([1], 2)
