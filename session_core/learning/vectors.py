"""The layout of the encoder's vectors, and arithmetic on rows of them. Pure."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float32]
Rows = NDArray[np.float32]
Placed = tuple[NDArray[np.intp], Rows]
"""The places, in some list, of those that have a row, and their rows."""
Phrases = Mapping[str, Vector]
"""The vectors of the phrases encoded so far. Without the encoder there are none."""

WIDTH = 768
"""A meaning is a unit vector this long. A picture is two: its CONTENT, in the space of meanings, and its TEXTURE."""
CONTENT, TEXTURE = slice(WIDTH), slice(WIDTH, None)
WORTH_THREADS = 20_000_000


def unit(rows: Rows) -> Rows:
    """Rows of zeros stay so."""
    return rows / np.maximum(np.sqrt(np.einsum("...i,...i", rows, rows)), 1e-9)[..., None]


def products(first: NDArray[np.floating], second: NDArray[np.floating]) -> Rows:
    """Each row of the first with each of the second. While a sampler has the cores, waking BLAS's threads is slow."""
    return np.einsum("ik,jk->ij", first, second) if first.size * len(second) < WORTH_THREADS else first @ second.T


def stacked(vectors: Sequence[Vector | None], part: slice = CONTENT) -> Placed:
    """The places of the vectors that are there, and that part of each."""
    found = {at: vector[part] for at, vector in enumerate(vectors) if vector is not None}
    rows = np.array(list(found.values()), np.float32) if found else np.zeros((0, 0), np.float32)
    return np.array(list(found), np.intp), rows
