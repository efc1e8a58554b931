"""A mapping that forgets what has gone unused the longest."""

import threading
from collections.abc import Hashable
from typing import Generic, TypeVar

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")


class Lru(Generic[Key, Value]):
    """Safe to share between threads. The heaviest entry is not counted, and the two newest always stay."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._entries: dict[Key, tuple[Value, int]] = {}
        self._lock = threading.Lock()

    def get(self, key: Key) -> Value | None:
        with self._lock:
            if key not in self._entries:
                return None
            entry = self._entries[key] = self._entries.pop(key)
            return entry[0]

    def put(self, key: Key, value: Value, weight: int = 1) -> None:
        with self._lock:
            self._entries.pop(key, None)
            self._entries[key] = (value, weight)
            while len(self._entries) > 2 and self._load() > self._capacity:
                del self._entries[next(iter(self._entries))]

    def _load(self) -> int:
        weights = [weight for _, weight in self._entries.values()]
        return sum(weights) - max(weights)

    def pop(self, key: Key) -> Value | None:
        with self._lock:
            return self._entries.pop(key, (None,))[0]

    def items(self) -> list[tuple[Key, Value]]:
        """The most recently used last."""
        with self._lock:
            return [(key, value) for key, (value, _) in self._entries.items()]
