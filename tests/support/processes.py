"""Forked workers for the fault trials."""

import multiprocessing
import os
import signal
import sys

import pytest

from comfyui_session_memory import comfy_host
from comfyui_session_memory.session_core.nodes.studio import Studio

needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="the fault trials fork their workers")
_CHANGES = {"open", "os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.truncate", "os.utime"}


def restart():
    """Forget all that is in memory, as a new process would."""
    comfy_host.studio = Studio(comfy_host.studio.library.root)
    return comfy_host.studio.library


def spawn(work):
    def worker():
        restart()
        work()

    process = multiprocessing.get_context("fork").Process(target=worker)
    process.start()
    return process


def exit_code(process, seconds=300):
    process.join(seconds)
    process.kill()
    process.join()
    return process.exitcode


def killed_at(step, work):
    """Run `work`, with a kill -9 just before its `step`th use of the disk. Says whether the kill came."""

    def doomed():
        steps = iter(range(step))

        def count(event, _):
            if event in _CHANGES and next(steps, None) is None:
                os.kill(os.getpid(), signal.SIGKILL)

        sys.addaudithook(count)
        work()

    code = exit_code(spawn(doomed))
    assert code in (0, -signal.SIGKILL)
    return code != 0
