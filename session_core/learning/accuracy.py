"""How well held-out predictions matched the ratings. Pure."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .examples import Example, prompt_groups
from .process import Floats

LEAST_PROMPTS = 8


@dataclass(frozen=True)
class Accuracy:
    ratings: int
    agreement: float
    """Of two examples with different stars, how often the better one was predicted higher. Guessing gives 0.5."""
    margin: float
    """The agreement that guessing exceeds one time in twenty is 0.5 plus this."""
    error: float
    """The mean miss, in stars."""
    plain_error: float
    """The mean miss of always saying the average of the other prompts' ratings."""

    @property
    def beats_guessing(self) -> bool:
        return self.agreement > 0.5 + self.margin and self.error < self.plain_error


def of(examples: Sequence[Example], predicted: Floats) -> Accuracy | None:
    """`predicted` holds each example's stars as told without its prompt's ratings. None if too few to judge."""
    groups = prompt_groups(examples)
    stars, weights = np.array([(example.rating, example.weight) for example in examples], float).reshape(-1, 2).T
    totals = np.bincount(groups, weights)
    if len(totals) < LEAST_PROMPTS or not np.ptp(stars):
        return None
    pairs = (stars[:, None] > stars) * np.outer(weights, weights)
    agreement = float((pairs * (1 + np.sign(predicted[:, None] - predicted))).sum() / (2 * pairs.sum()))
    # The variance of Kendall's statistic with ties in the stars, counting each prompt as one judgement at most.
    shares = np.bincount(stars.astype(int), weights) / weights.sum()
    variance = (1 - (shares**3).sum()) / (9 * np.minimum(totals, 1).sum() * (1 - (shares**2).sum()) ** 2)
    average = (weights @ stars - np.bincount(groups, weights * stars)[groups]) / (weights.sum() - totals[groups])
    errors = (float(np.average(abs(guess - stars), weights=weights)) for guess in (predicted, average))
    return Accuracy(len(examples), agreement, 1.645 * math.sqrt(variance), *errors)
