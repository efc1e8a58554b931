import errno
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from comfyui_session_memory import comfy_host
from comfyui_session_memory.session_core.model.errors import StorageFailure
from comfyui_session_memory.session_core.nodes.studio import Studio
from comfyui_session_memory.session_core.store import disk, renaming, trash
from support.nodes import append, context, document, greys, rate, read, review, stored, stored_greys, write
from support.processes import exit_code, needs_fork, spawn


def refusing(code, times, real):
    left = iter(range(times))

    def refuse(*arguments):
        if next(left, None) is not None:
            raise OSError(code, os.strerror(code))
        return real(*arguments)

    return refuse


def test_a_full_disk_is_reported_and_the_retry_works(api, store, monkeypatch):
    write()
    before, body = document(), {"session": "s", "run": 1, "prompts": {"1": {"rating": 5}}}
    monkeypatch.setattr(os, "fsync", refusing(errno.ENOSPC, 1, os.fsync))
    status, answer = api.ask("feedback", body)
    assert (status, answer["code"], "disk is full" in answer["error"]) == (409, "storage", True)
    assert (document(), read()[1], list(store.root.glob(".*.tmp"))) == (before, "", [])
    api.post("feedback", **body)
    assert "REPLICATE" in read()[1]


@needs_fork
def test_a_write_that_the_kernel_cuts_short_changes_nothing(tmp_path):
    import resource

    path = tmp_path / "story.txt"
    write()
    append(path, "first")
    before = document(), context(path)

    def work():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))
        for action in (lambda: write("x" * 9000), lambda: append(path, "x" * 9000)):
            with pytest.raises(StorageFailure):
                action()

    assert exit_code(spawn(work)) == 0
    assert (document(), context(path)) == before


@needs_fork
def test_a_read_only_folder_still_reads():
    with tempfile.TemporaryDirectory() as folder:
        comfy_host.studio = Studio(Path(folder))
        write()
        rate(1, 1, 5)
        expected = read()
        os.chmod(folder, 0o555)

        def work():
            if os.getuid() == 0:
                os.setuid(65534)
            assert read() == expected
            with pytest.raises(StorageFailure, match="writable"):
                write("another")

        assert exit_code(spawn(work)) == 0
        assert read() == expected


def test_a_scanner_holding_the_file_is_waited_for(monkeypatch):
    write()
    replace = os.replace
    monkeypatch.setattr(os, "replace", refusing(errno.EACCES, 5, replace))
    rate(1, 1, 5)
    monkeypatch.setattr(os, "replace", refusing(errno.EACCES, 10**6, replace))
    monkeypatch.setattr(disk, "BUSY_SECONDS", 0.05)
    with pytest.raises(StorageFailure, match="no other program holds the file"):
        rate(1, 1, 1)
    assert document()["feedback"]["1"]["prompts"]["1"]["rating"] == 5


def test_no_write_changes_what_a_reader_or_a_snapshot_already_has(store, tmp_path):
    write()
    files = store.files("s")
    before = files.document.read_bytes()
    os.link(files.backup, tmp_path / "snapshot")
    with open(files.document, "rb") as reader:
        for stars in (1, 2, 3):
            rate(1, 1, stars)
        assert reader.read() == (tmp_path / "snapshot").read_bytes() == before


def test_a_damaged_backup_never_becomes_the_file(store):
    write()
    with open(store.files("s").backup, "r+b") as backup:
        backup.write(b"damage" * 20)
    rate(1, 1, 5)
    assert document()["entries"][0]["prompt"].endswith("a grey owl\n")


def test_a_rename_that_is_refused_halfway_is_undone(store, monkeypatch):
    write()
    review([greys(10)])
    rename = os.rename
    busy = refusing(errno.EBUSY, 1, rename)
    monkeypatch.setattr(os, "rename", lambda source, target: (busy if source.is_dir() else rename)(source, target))
    with pytest.raises(StorageFailure):
        renaming.rename(stored(), "t")
    assert (store.session_ids(), stored_greys(1)) == (["s"], {1: [10]})


def test_a_file_deleted_by_hand_can_still_be_had_from_the_trash(api, store):
    write()
    review([greys(10)])
    rate(1, 1, 5)
    store.files("s").document.unlink()
    write("new")
    api.post("restore", id=next(iter(trash.items(store))))
    assert ("REPLICATE" in read("s-2")[1], stored_greys(1, "s-2"), stored_greys(1)) == (True, {1: [10]}, {})


ASCII_WORLD = r"""
import logging, sys
from pathlib import Path
from comfyui_session_memory.session_core.store import reviewing
from comfyui_session_memory.session_core.store.drop_in import adopt
from comfyui_session_memory.session_core.store.stored_session import StoredSession
from comfyui_session_memory.session_core.learning.briefing import Options
from comfyui_session_memory.session_core.nodes.studio import Studio

logging.basicConfig(level=logging.INFO, stream=sys.stdout)
studio, tokyo = Studio(Path(sys.argv[1])), "\u6771\u4eac"
adopt(studio.library, Path(sys.argv[2]))
studio.writer.write(tokyo, [tokyo], [], 0)
reviewing.save_feedback(StoredSession(studio.library, tokyo), 1, {"1": {"rating": 5, "notes": "\u2744"}})
studio.contexts.manage(f"{sys.argv[2]}/{tokyo}.txt", 2, True, False, tokyo)
studio.host.warn(tokyo)
assert "\u2744" in Studio(studio.library.root).reader.read(tokyo, False, 0, False, Options()).system_prompt
"""


def test_a_locale_and_console_that_are_not_utf8(store, tmp_path):
    (tmp_path / "café.json").write_text('{"entries": []}')
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "PYTHONIOENCODING": "ascii"}
    command = [sys.executable, "-c", ASCII_WORLD, store.root, tmp_path]
    result = subprocess.run(command, env=os.environ | ascii_only, capture_output=True)
    assert (result.returncode, result.stderr) == (0, b"")
    assert store.session_ids() == ["café", "東京"]
    assert '"東京"' in read("東京")[1]
    assert "東京" in context(tmp_path / "東京.txt")
