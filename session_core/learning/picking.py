"""The order in which to keep candidates. Pure."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..text import stock
from .examples import Candidate
from .prediction import Predictor
from .process import Floats
from .repeats import NEAR_REPEAT
from .similarity import SAME_PICTURE, rewordings
from .vectors import Vector, stacked

FREE_OVERLAP = 0.22
"""Prompts for different scenes seldom share more of their words."""
OVERLAP_STARS = 7.0
"""For a unit of overlap beyond that. What most resembles a liked prompt is predicted best, but has been seen."""
FEW_WORDS = 8
"""Counted as if they differed, since short prompts share words by chance."""


def order(candidates: Sequence[Candidate], predictor: Predictor, past: Sequence[Candidate] = ()) -> list[int]:
    """The candidates' places, the best first.

    One is marked down for resembling a better one, or one in `past`, and a near copy comes last.
    """
    if not predictor.knows_anything:
        return list(range(len(candidates)))
    stars, count = predictor.stars(candidates), len(candidates)
    copies, costs = _resemblance(candidates, [*candidates, *past])
    is_copy, cost = np.count_nonzero(copies[:, count:], axis=1) > 0, costs[:, count:].max(axis=1, initial=0)
    left, chosen = np.arange(count), []
    while len(left):
        at = int(left[np.lexsort((cost[left] - stars[left], is_copy[left]))[0]])
        chosen.append(at)
        left = left[left != at]
        if not is_copy[at]:
            is_copy, cost = is_copy | copies[:, at], np.maximum(cost, costs[:, at])
    return chosen


def _resemblance(candidates: Sequence[Candidate], others: Sequence[Candidate]) -> tuple[NDArray[np.bool_], Floats]:
    """Which of the `others`, which begin with the candidates, each nearly copies, and what it loses beside each.

    A picture is judged as a picture, since a batch shares its prompt.
    """
    copies = _same([other.picture for other in others], len(candidates))
    overlaps = np.zeros(copies.shape)
    prompts = [at for at, candidate in enumerate(candidates) if candidate.picture is None]
    if prompts:
        meanings = [other.meaning for other in others]
        usual = stock.Stock(other.text for other in others)
        wordings = [usual.wording(other.text) for other in others]
        for at in prompts:
            shared, total = np.array([stock.compared(wordings[at], other) for other in wordings]).T
            copies[at], overlaps[at] = shared / total >= NEAR_REPEAT, shared / (total + FEW_WORDS)
            if (meaning := meanings[at]) is not None:
                copies[at, rewordings(meaning, meanings)] = True
    return copies, OVERLAP_STARS * np.maximum(overlaps - FREE_OVERLAP, 0)


def _same(pictures: Sequence[Vector | None], count: int) -> NDArray[np.bool_]:
    """For each of the first `count` pictures, which of them all are nearly the same."""
    close, (places, rows) = np.zeros((count, len(pictures)), bool), stacked(pictures)
    close[np.ix_(places[places < count], places)] = rows[places < count] @ rows.T >= SAME_PICTURE
    return close
