"""Saving goes before browsing.

Python runs one thread at a time, and a thread that is busy computing keeps another waiting 5 ms after each of its
calls to the disk. So long loops stand aside while something is being saved. Like that lock, this is process-wide.
"""

import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

STRIDE_SECONDS = 0.001
LONGEST_WAIT_SECONDS = 0.5

Item = TypeVar("Item")

_is_urgent = ContextVar("session_memory_urgent", default=False)
_underway: set[object] = set()
_calm = threading.Event()


@contextmanager
def urgent() -> Iterator[None]:
    work, token = object(), _is_urgent.set(True)
    _underway.add(work)
    _calm.clear()
    try:
        yield
    finally:
        _is_urgent.reset(token)
        _underway.discard(work)
        if not _underway:
            _calm.set()


def yielding(items: Iterable[Item]) -> Iterator[Item]:
    due = time.perf_counter() + STRIDE_SECONDS
    for item in items:
        if time.perf_counter() > due and not _is_urgent.get():
            time.sleep(0)
            if _underway:
                _calm.wait(LONGEST_WAIT_SECONDS)
            due = time.perf_counter() + STRIDE_SECONDS
        yield item
