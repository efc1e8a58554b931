"""When a node that reads the store must run again.

The host asks for a fingerprint before any node has run, when a wired session id is not yet known. So each node
remembers what it last read, and its fingerprint stays the same exactly as long as those things do. Every new
fingerprint is derived from the one before, so none comes back and revives an old cached result.
"""

import hashlib
import secrets
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass

from ..model.errors import SessionMemoryError

Probe = Callable[[], object]

MOST_SOURCES = 16
"""A node with a wired input may read another session on every job. Past this many it starts afresh."""


@dataclass(frozen=True)
class _Memory:
    fingerprint: str
    read: Mapping[Hashable, tuple[Probe, object]]


class Fingerprints:
    def __init__(self) -> None:
        self._start = secrets.token_hex(8)
        self._memories: dict[Hashable, _Memory] = {}

    def of(self, slot: Hashable, first_time: Probe) -> str:
        """`slot` is a node with its known inputs. `first_time` stands in for what it will read, until it has run."""
        memory = self._memories.get(slot)
        if memory is None:
            return _digest(self._start, slot, _state(first_time))
        now = [_state(probe) for probe, _ in memory.read.values()]
        unchanged = now == [state for _, state in memory.read.values()] and len(now) <= MOST_SOURCES
        return memory.fingerprint if unchanged else _digest(memory.fingerprint, now)

    def record(self, slot: Hashable, first_time: Probe, source: Hashable, probe: Probe, state: object) -> None:
        """The node has run and found `source` in `state`; `probe` will tell its state later."""
        fingerprint, memory = self.of(slot, first_time), self._memories.get(slot)
        still_true = memory.read if memory and memory.fingerprint == fingerprint else {}
        self._memories[slot] = _Memory(fingerprint, {**still_true, source: (probe, state)})


def _state(probe: Probe) -> object:
    try:
        return probe()
    except SessionMemoryError:
        # Have the node run, so that the user sees the error.
        return secrets.token_hex(8)


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]
