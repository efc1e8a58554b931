"""The encoder's vectors, a file each, by the model and by what was encoded. The folder is safe to delete."""

import hashlib
import os
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from . import disk
from .library import Library

REMEMBERED = 20_000
_WIDTH_BYTES = 768 * 4

Vector = NDArray[np.float32]


def key_of(content: str | bytes) -> str:
    data = content if isinstance(content, bytes) else content.encode("utf-8", "replace")
    return hashlib.sha256(data).hexdigest()[:32]


class VectorCache:
    def __init__(self, library: Library, model: str) -> None:
        self._library = library
        self._folder = library.root / ".cache" / model
        self._read = lru_cache(REMEMBERED)(self._read_file)

    def stamp(self) -> int:
        """Changes when vectors come or go. 0 while there are none."""
        with suppress(OSError):
            return self._folder.stat().st_mtime_ns
        return 0

    def keys(self) -> set[str]:
        with suppress(OSError):
            return set(os.listdir(self._folder))
        return set()

    def has(self, key: str) -> bool:
        return (self._folder / key).exists()

    def get(self, key: str) -> Vector | None:
        with suppress(OSError):
            return self._read(key)
        return None

    def _read_file(self, key: str) -> Vector:
        data = disk.read(path := f"{self._folder}{os.sep}{key}")
        if not data or len(data) % _WIDTH_BYTES:
            # A power cut can leave one empty. Without its file it is encoded again.
            disk.remove(Path(path))
            raise FileNotFoundError(path)
        return np.frombuffer(data, "<f4")

    def put(self, vectors: Mapping[str, Vector]) -> None:
        with self._library.locked():
            folder = self._library.path(*self._folder.parts[-2:])
            for key, vector in vectors.items():
                disk.write(folder / key, [vector.astype("<f4").tobytes()], durable=False)
            disk.touch(folder)
