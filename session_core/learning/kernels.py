"""The ways in which a candidate can resemble the examples. Pure.

A kernel is made from the examples, and is scaled so that a typical one is like itself by 1.
"""

import math
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .examples import Candidate
from .vectors import Placed, Rows

CENTRING = 0.75
"""The share of the examples' mean that is taken out. The rest lets liked pictures alone point towards their kind."""
TYPICAL_SPREAD = 0.3
"""The variance of one session's unit vectors, with the weight of one example."""


class Likeness(NamedTuple):
    places: NDArray[np.intp]
    """Of the candidates that have this kernel's part."""
    to_examples: Rows
    to_itself: Rows


class Linear:
    def __init__(self, examples: Sequence[Candidate], part: Callable[[Sequence[Candidate]], Placed]) -> None:
        self._part = part
        places, rows = part(examples)
        self._centre = CENTRING * rows.sum(axis=0) / (len(rows) + 1)
        self._rows = np.zeros((len(examples), rows.shape[1]), np.float32)
        self._rows[places] = rows - self._centre
        self._scale = (len(rows) + 1) / (float(np.vdot(self._rows, self._rows)) + TYPICAL_SPREAD)
        self.examples = self._likeness(places, self._rows[places])

    def compare(self, candidates: Sequence[Candidate]) -> Likeness:
        places, rows = self._part(candidates)
        return self._likeness(places, rows - self._centre if len(rows) else self._rows[:0])

    def _likeness(self, places: NDArray[np.intp], rows: Rows) -> Likeness:
        return Likeness(places, self._scale * (rows @ self._rows.T), self._scale * np.einsum("ij,ij->i", rows, rows))


class Shared:
    """The cosine between sets, such as of words. The more examples hold a member, the less it counts."""

    def __init__(self, examples: Sequence[Candidate], members: Callable[[Candidate], Collection[Hashable]]) -> None:
        self._members = members
        sets = [members(example) for example in examples]
        counts, total = Counter(member for held in sets for member in held), sum(map(bool, sets))
        self._numbers = {member: at for at, member in enumerate(counts)}
        self._weights = np.log((total + 1) / np.array([*counts.values()], np.float32)) ** 2
        self._unseen = math.log(total + 1) ** 2
        self._table = np.zeros((len(counts), len(sets)), np.float32)
        for at, held in enumerate(sets):
            own = [self._numbers[member] for member in held]
            self._table[own, at] = self._weights[own] / np.sqrt(self._weights[own].sum())
        self.examples = self._likeness(sets)

    def compare(self, candidates: Sequence[Candidate]) -> Likeness:
        return self._likeness([self._members(candidate) for candidate in candidates])

    def _likeness(self, sets: Sequence[Collection[Hashable]]) -> Likeness:
        places = np.flatnonzero([len(held) for held in sets])
        rows = np.zeros((len(places), self._table.shape[1]), np.float32)
        for row, held in zip(rows, filter(None, sets), strict=True):
            own = np.array([self._numbers[member] for member in held if member in self._numbers], np.intp)
            length = self._weights[own].sum() + self._unseen * (len(held) - len(own))
            row[:] = self._table[own].sum(axis=0) / math.sqrt(length)
        return Likeness(places, rows, np.ones(len(places), np.float32))
