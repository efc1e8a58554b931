"""How strongly ratings speak for a feature: Bayes factors, with a random effect for each prompt. Pure."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .examples import FLAWED_STARS, Example, prompt_groups
from .process import Floats
from .vectors import products

NOISE = 0.5
"""The variance of a rating that is expected, with the weight of NOISE_RATINGS ratings."""
NOISE_RATINGS = 2
PROMPT_SHARE = 1.0
"""The variance that the pictures of one prompt share, against that of each."""
SHUFFLES = 399


def probability(log_odds: float) -> float:
    return 0.5 + math.tanh(log_odds / 2) / 2


class Evidence:
    def __init__(self, examples: Sequence[Example]) -> None:
        self.stars = np.array([example.rating or FLAWED_STARS for example in examples], float)
        self.weights = np.array([example.weight for example in examples], float)
        self._groups = prompt_groups(examples)
        self._level = self._whitened(np.ones((1, len(examples))))[0]
        self._unexplained = self.prepared(self.stars[None])[0]
        self._judgements = float(self.weights.sum()) - 1

    def mean(self, chosen: NDArray[np.bool_]) -> float:
        return float(np.average(self.stars[chosen], weights=self.weights[chosen]))

    def prepared(self, features: Floats) -> Floats:
        """Features, a row each, in the form that `weigh` takes: centred, and with the examples made independent."""
        return _without(self._whitened(features), self._level)

    def weigh(self, features: Floats, typical_effect: float) -> tuple[Floats, Floats]:
        """For each feature, the stars that a unit of it adds, and the log Bayes factor of its mattering."""
        ridge = NOISE / typical_effect**2
        own, shared = np.einsum("ij,ij->i", features, features), np.einsum("ij,j", features, self._unexplained)
        effects = shared / (own + ridge)
        explained = effects * shared / (self._unexplained @ self._unexplained + NOISE * NOISE_RATINGS)
        return effects, -((self._judgements + NOISE_RATINGS) * np.log1p(-explained) + np.log1p(own / ridge)) / 2

    def chance(self, features: Floats) -> float:
        """How often shuffled ratings follow the features, taken together, as closely as the real ones do."""
        shuffled = np.random.default_rng(0).permuted(np.tile(self._unexplained, (SHUFFLES, 1)), axis=1)
        closeness = np.square(products(np.vstack([self._unexplained, shuffled]), features)).sum(axis=1)
        return float(np.mean(closeness >= closeness[0] * (1 - 1e-9)))

    def explain(self, features: Floats, at: int) -> Floats:
        """Credit one feature, so that the others are weighed on what it leaves. Returns what is left of them."""
        self._unexplained = _without(self._unexplained[None], features[at])[0]
        self._judgements -= 1
        return _without(features, features[at])

    def _whitened(self, rows: Floats) -> Floats:
        totals = np.bincount(self._groups, self.weights)
        sums = np.zeros((len(totals), len(rows)))
        np.add.at(sums, self._groups, (rows * self.weights).T)
        common = sums.T / totals * (1 - (1 + PROMPT_SHARE * totals) ** -0.5)
        return (rows - common[:, self._groups]) * np.sqrt(self.weights)


def _without(rows: Floats, direction: Floats) -> Floats:
    return rows - np.outer(np.einsum("ij,j", rows, direction) / max(direction @ direction, 1e-12), direction)
