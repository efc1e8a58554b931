"""Blocking mode. The waiting node and the routes are on different event loops, so they meet at a threading.Event."""

import asyncio
import secrets
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from ..model.errors import NotFound
from .host import Host

POLL_SECONDS = 0.05


@dataclass(frozen=True)
class Pause:
    session: str
    identity: str
    runs: Sequence[int]
    node: str
    deadline: float | None
    token: str = field(default_factory=lambda: secrets.token_hex(16))
    over: threading.Event = field(default_factory=threading.Event)
    cancelled: threading.Event = field(default_factory=threading.Event)

    @property
    def seconds_left(self) -> float | None:
        return None if self.deadline is None else max(0.0, self.deadline - time.monotonic())


async def wait_until(host: Host, done: Callable[[], bool]) -> None:
    """Other branches of the graph go on meanwhile, and Cancel ends the wait."""
    while not done():
        host.raise_if_cancelled()
        await asyncio.sleep(POLL_SECONDS)


class Pauses:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._waiting: dict[str, Pause] = {}

    def current(self) -> list[Pause]:
        return [pause for pause in list(self._waiting.values()) if not pause.over.is_set()]

    async def wait(self, session_id: str, identity: str, runs: Sequence[int], node: str, seconds: float) -> None:
        pause = Pause(session_id, identity, runs, node, time.monotonic() + seconds if seconds > 0 else None)
        self._waiting[pause.token] = pause
        try:
            self._host.announce("pauses", {})
            await wait_until(self._host, lambda: pause.over.is_set() or pause.seconds_left == 0)
        finally:
            del self._waiting[pause.token]
            self._host.announce("pauses", {})
        if pause.cancelled.is_set():
            self._host.cancel()

    def end(self, token: str, cancel: bool = False) -> None:
        pause = self._waiting.get(token)
        if pause is None:
            raise NotFound("That pause is over: the workflow has already gone on or been cancelled.")
        if cancel:
            pause.cancelled.set()
        pause.over.set()
