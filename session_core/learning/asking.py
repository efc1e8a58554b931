"""The order in which to ask for ratings. Pure. docs/prediction.md measures it."""

from collections.abc import Sequence

import numpy as np

from . import star_model
from .examples import Candidate
from .prediction import Predictor

MOST_WEIGHED = 400
MOST_RATED = 200
MOST_CHOSEN = 64


def order(candidates: Sequence[Candidate], predictor: Predictor) -> list[int]:
    """The candidates' places. Each next one most lessens the doubt about the others (A-optimal design, greedily).

    An even sample is weighed, and those that are not chosen follow in the order given.
    """
    seen = [at for at, candidate in enumerate(candidates) if candidate.picture is not None]
    # While the encoder catches up, what it has not seen cannot be compared with what it has.
    pool = seen if len(seen) >= MOST_CHOSEN else range(len(candidates))
    pool = pool[:: len(pool) // (MOST_WEIGHED + 1) + 1]
    rated = [example.candidate for example in predictor.examples[:MOST_RATED]]
    doubt = star_model.prior([*(candidates[at] for at in pool), *rated], predictor.space) + star_model.LEVEL

    def learn(at: int) -> None:
        doubt[:] -= np.outer(doubt[at], doubt[at] / (doubt[at, at] + star_model.NOISE))

    for at in range(len(pool), len(doubt)):
        learn(at)
    doubt, chosen = doubt[: len(pool), : len(pool)], []
    for _ in range(min(MOST_CHOSEN, len(pool))):
        gains = np.einsum("ij,ij->i", doubt, doubt) / (doubt.diagonal() + star_model.NOISE)
        gains[chosen] = -1
        chosen.append(int(gains.argmax()))
        learn(chosen[-1])
    return list(dict.fromkeys([*(pool[at] for at in chosen), *range(len(candidates))]))
