"""The ways in which a candidate can resemble the examples. Pure.

A kernel is made from the examples, of which a typical one is like itself by about 1.
"""

import math
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Sequence
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .examples import Candidate
from .vectors import Placed, Rows, products

CENTRING = 0.75
"""The share of the examples' mean that is taken out. The rest lets liked pictures alone point towards their kind."""
TYPICAL_SPREAD = 0.3
"""The variance of one session's unit vectors, with the weight of one example."""


class Likeness(NamedTuple):
    places: NDArray[np.intp]
    """Of the candidates that have this kernel's part."""
    to_examples: Rows
    to_itself: Rows


def _likeness(places: NDArray[np.intp], rows: Rows, examples: Rows) -> Likeness:
    return Likeness(places, products(rows, examples), np.einsum("ij,ij->i", rows, rows))


class Linear:
    """The product of vectors, about the examples' centre."""

    def __init__(self, examples: Sequence[Candidate], part: Callable[[Sequence[Candidate]], Placed]) -> None:
        self._part = part
        places, rows = part(examples)
        self._centre = CENTRING * rows.sum(axis=0) / (len(rows) + 1)
        self._rows = np.zeros((len(examples), rows.shape[1]), np.float32)
        self._rows[places] = rows - self._centre
        self._scale = math.sqrt((len(rows) + 1) / (float(np.vdot(self._rows, self._rows)) + TYPICAL_SPREAD))
        self._rows *= self._scale
        self.examples = _likeness(places, self._rows[places], self._rows)

    def compare(self, candidates: Sequence[Candidate]) -> Likeness:
        places, rows = self._part(candidates)
        return _likeness(places, (rows - self._centre) * self._scale if len(rows) else self._rows[:0], self._rows)


class Additive:
    """Each member of a set, such as a LoRA, has an effect of its own. An unknown set counts as the average one."""

    def __init__(self, examples: Sequence[Candidate], members: Callable[[Candidate], Collection[Hashable]]) -> None:
        self._members = members
        sets = [members(example) for example in examples]
        counts, total = Counter(chain.from_iterable(sets)), sum(map(bool, sets))
        varying = {member: count / total for member, count in counts.items() if count < total}
        self._numbers = {member: at for at, member in enumerate(varying)}
        self._centre = np.array([*varying.values()], np.float32)
        places, rows = self._centred(sets if varying else [])
        self._rows = np.zeros((len(examples), len(varying)), np.float32)
        self._rows[places] = rows
        self.examples = _likeness(places, rows, self._rows)

    def compare(self, candidates: Sequence[Candidate]) -> Likeness:
        return _likeness(*self._centred([self._members(candidate) for candidate in candidates]), self._rows)

    def _centred(self, sets: Sequence[Collection[Hashable]]) -> Placed:
        places = np.flatnonzero([len(held) for held in sets])
        rows = np.zeros((len(places), len(self._numbers)), np.float32)
        for row, held in zip(rows, filter(None, sets), strict=True):
            row[[self._numbers[member] for member in held if member in self._numbers]] = 1
        return places, rows - self._centre


class Shared:
    """The cosine between sets, such as of words. The more examples hold a member, the less it counts."""

    def __init__(self, examples: Sequence[Candidate], members: Callable[[Candidate], Collection[Hashable]]) -> None:
        self._members = members
        sets = [members(example) for example in examples]
        counts, total = Counter(chain.from_iterable(sets)), sum(map(bool, sets))
        self._numbers = {member: at for at, member in enumerate(counts)}
        # The last row is for members that no example has.
        self._weights = np.log((total + 1) / np.array([*counts.values(), 1], np.float32)) ** 2
        self._table = np.zeros((len(self._weights), len(sets)), np.float32)
        numbered = list(map(self._numbered, sets))
        for at, own in enumerate(numbered):
            self._table[own, at] = self._weights[own] / math.sqrt(self._weights[own].sum())
        self.examples = self._likeness(numbered)

    def compare(self, candidates: Sequence[Candidate]) -> Likeness:
        return self._likeness([self._numbered(self._members(candidate)) for candidate in candidates])

    def _numbered(self, held: Collection[Hashable]) -> NDArray[np.intp]:
        return np.fromiter(map(self._numbers.get, held, repeat(-1)), np.intp, len(held))

    def _likeness(self, numbered: Sequence[NDArray[np.intp]]) -> Likeness:
        places = np.flatnonzero([len(own) for own in numbered])
        rows = np.zeros((len(places), self._table.shape[1]), np.float32)
        for row, own in zip(rows, filter(len, numbered), strict=True):
            row[:] = self._table[own].sum(axis=0) / math.sqrt(self._weights[own].sum())
        return Likeness(places, rows, np.ones(len(places), np.float32))
