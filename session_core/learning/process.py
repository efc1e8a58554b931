"""Gaussian-process regression with a sum of kernels (Rasmussen and Williams 2006, chapters 2 and 5). Pure."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]

ROUNDS = 4


def weigh(kernels: Floats, targets: Floats, expected: Floats, firmness: Floats) -> Floats:
    """The variance to give each kernel, by MacKay's updates of the marginal likelihood.

    Each is drawn towards `expected`, as if `firmness` independent observations had shown that.
    """
    variances = expected
    for _ in range(ROUNDS):
        inverse = np.linalg.inv(np.einsum("k,kij->ij", variances, kernels))
        pull = inverse @ targets
        used = variances**2 * np.einsum("kij,i,j->k", kernels, pull, pull)
        free = variances * np.einsum("kij,ij->k", kernels, inverse)
        variances = (used + firmness * expected) / (free + firmness)
    return variances


def whitener(covariance: Floats) -> Floats:
    """The inverse of the Cholesky factor. It is built from halves, as numpy has no triangular solver."""

    def inverted(factor: Floats) -> Floats:
        if len(factor) <= 48:
            return np.linalg.inv(factor)
        half, inverse = len(factor) // 2, np.zeros_like(factor)
        inverse[:half, :half], inverse[half:, half:] = inverted(factor[:half, :half]), inverted(factor[half:, half:])
        inverse[half:, :half] = -inverse[half:, half:] @ factor[half:, :half] @ inverse[:half, :half]
        return inverse

    return inverted(np.linalg.cholesky(covariance))


def breaks(covariance: Floats, targets: Floats) -> Floats:
    """At [k], the log Bayes factor of the first k targets and the rest coming from two unrelated functions."""

    def running(covariance: Floats, targets: Floats) -> Floats:
        # Bordered with the targets, the factor's last row is their forward substitution.
        factor = np.linalg.cholesky(np.block([[covariance, targets[:, None]], [targets, np.array([1e12])]]))
        return np.concatenate([[0], np.cumsum(-np.log(factor.diagonal()[:-1]) - factor[-1, :-1] ** 2 / 2)])

    heads, tails = running(covariance, targets), running(covariance[::-1, ::-1], targets[::-1])[::-1]
    return heads + tails - heads[-1]


def steps(white: Floats, targets: Floats, variance: float) -> Floats:
    """At [k], the log Bayes factor of the first k targets being shifted together, by an amount of this variance."""
    shifts = np.cumsum(np.hstack([np.zeros((len(white), 1)), white]), axis=1)
    own = 1 + variance * np.square(shifts).sum(axis=0)
    return (variance * np.square(white @ targets @ shifts) / own - np.log(own)) / 2


def left_out(white: Floats, targets: Floats, groups: NDArray[np.intp]) -> Floats:
    """Each target as it is predicted with its whole group left out."""
    inverse = white.T @ white
    pull = inverse @ targets
    errors = pull / inverse.diagonal()
    for group in np.flatnonzero(np.bincount(groups) > 1):
        rows = np.flatnonzero(groups == group)
        errors[rows] = np.linalg.solve(inverse[np.ix_(rows, rows)], pull[rows])
    return targets - errors
