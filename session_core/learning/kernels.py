"""The ways in which a candidate can resemble the examples. Pure.

A kernel is made from the examples. Called with candidates, it gives the places of those that have its part, and a row
of likenesses to the examples for each. Whatever has the part is like itself by 1.
"""

import math
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Sequence

import numpy as np

from .examples import Candidate
from .vectors import Placed

TYPICAL_DISTANCE = 0.3
"""The squared distance expected between two unit vectors of one session, until the examples tell."""


Kernel = Callable[[Sequence[Candidate]], Placed]


class Near:
    """A Gaussian kernel on unit vectors, as wide as the examples are spread."""

    def __init__(
        self, examples: Sequence[Candidate], part: Callable[[Sequence[Candidate]], Placed], width: float
    ) -> None:
        self._part, self._count = part, len(examples)
        self._places, self._rows = part(examples)
        known = len(self._places)
        scatter = 2 * (known - float(np.square(self._rows.sum(axis=0)).sum()) / max(known, 1))
        self._sharpness = 2 * max(known, 1) / (width * (scatter + TYPICAL_DISTANCE))

    def __call__(self, candidates: Sequence[Candidate]) -> Placed:
        places, rows = self._part(candidates)
        likeness = np.zeros((len(places), self._count), np.float32)
        if rows.size and self._rows.size:
            likeness[:, self._places] = np.exp(self._sharpness * np.minimum(rows @ self._rows.T - 1, 0))
        return places, likeness


class Shared:
    """The cosine between sets, such as of words. The more examples hold a member, the less it counts."""

    def __init__(self, examples: Sequence[Candidate], members: Callable[[Candidate], Collection[Hashable]]) -> None:
        self._members, self._count = members, len(examples)
        sets = [members(example) for example in examples]
        counts, total = Counter(member for held in sets for member in held), sum(map(bool, sets))
        self._numbers = {member: at for at, member in enumerate(counts)}
        self._weights = np.log((total + 1) / np.array([*counts.values()], np.float32)) ** 2
        self._unseen = math.log(total + 2) ** 2
        self._table = np.zeros((len(counts), len(sets)), np.float32)
        for at, held in enumerate(sets):
            own = [self._numbers[member] for member in held]
            self._table[own, at] = self._weights[own] / np.sqrt(self._weights[own].sum())

    def __call__(self, candidates: Sequence[Candidate]) -> Placed:
        sets = {at: held for at, candidate in enumerate(candidates) if (held := self._members(candidate))}
        likeness = np.zeros((len(sets), self._count), np.float32)
        for row, held in zip(likeness, sets.values(), strict=True):
            own = [self._numbers[member] for member in held if member in self._numbers]
            length = self._weights[own].sum() + self._unseen * (len(held) - len(own))
            row[:] = self._table[own].sum(axis=0) / math.sqrt(length)
        return np.array(list(sets), np.intp), likeness
