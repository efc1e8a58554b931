"""Which of many yes/no features move a score: weighted spike-and-slab regression, by mean-field updates. Pure."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

TYPICAL_EFFECT = 0.9
"""The spread, in stars, expected of effects that are real."""
EXPECTED_EFFECTS = 3
"""Real effects expected beyond those already found."""
NOISE_FLOOR = 0.15
"""Variance that whole stars always leave, so that a perfect fit of a few ratings proves little."""
SWEEPS = 30


class Effects(NamedTuple):
    sizes: Floats
    """How far each feature moves the score if it matters, with the others held equal."""
    chances: Floats
    """The probability that it matters."""


def explain(features: Floats, scores: Floats, weights: Floats, priors: Floats) -> Effects:
    """`features` has a row for each score. `priors` is each column's share of the belief that some feature matters."""
    weights = weights * weights.sum() / (weights**2).sum()
    evidence, root = float(weights.sum()), np.sqrt(weights)
    x = np.ascontiguousarray((features - np.einsum("i,ij", weights, features) / evidence).T * root)
    unexplained = (scores - weights @ scores / evidence) * root
    own = np.einsum("ij,ij->i", x, x)

    sizes = chances = expected = np.zeros(len(own))
    noise, real = max(NOISE_FLOOR, 0.4 * float(unexplained @ unexplained) / evidence), 2.0 * EXPECTED_EFFECTS
    for _ in range(SWEEPS):
        variances = 1 / (own / noise + TYPICAL_EFFECT**-2)
        odds = np.log(np.minimum(real * priors, 0.3) * np.sqrt(variances) / TYPICAL_EFFECT)
        # einsum, not BLAS: waking its threads costs more than this product while a sampler has the cores.
        sizes = variances * (np.einsum("ij,j", x, unexplained) + own * expected) / noise
        chances = 1 / (1 + np.exp(-odds - sizes**2 / (2 * variances)))
        # One at a time, the most pressing first, so that of two features that go together only one takes the credit.
        pressure = (chances * sizes - expected) ** 2 * own
        for j in np.argsort(-pressure)[: np.count_nonzero(pressure > 1e-3 * noise)][:30].tolist():
            size = variances[j] * (x[j] @ unexplained + own[j] * expected[j]) / noise
            change = size / (1 + math.exp(-odds[j] - size**2 / (2 * variances[j]))) - expected[j]
            expected[j] += change
            unexplained -= change * x[j]
        doubt = own @ (chances * (variances + (1 - chances) * sizes**2))
        noise = max(NOISE_FLOOR, float(unexplained @ unexplained + doubt) / (evidence - 1))
        real = float(chances.sum()) + EXPECTED_EFFECTS
    return Effects(sizes, chances)
