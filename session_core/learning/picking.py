"""The order in which to keep candidates. Pure."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..text import phrases
from .examples import Candidate
from .prediction import Predictor
from .repeats import NEAR_REPEAT
from .similarity import SAME_PICTURE, rewordings
from .vectors import Vector, stacked

LEAST_FOR_BOILERPLATE = 4


def order(candidates: Sequence[Candidate], predictor: Predictor, past: Sequence[Candidate] = ()) -> list[int]:
    """The candidates' places, the best first. Near copies of a better one, or of one in `past`, come last."""
    if not predictor.knows_anything:
        return list(range(len(candidates)))
    copies = _copies(candidates, [*candidates, *past])
    taken, fresh, stale = np.arange(copies.shape[1]) >= len(candidates), [], []
    for at in np.argsort(-predictor.predict(candidates)[0], kind="stable").tolist():
        taken[at] = not (copies[at] & taken).any()
        (fresh if taken[at] else stale).append(at)
    return fresh + stale


def _copies(candidates: Sequence[Candidate], others: Sequence[Candidate]) -> NDArray[np.bool_]:
    """`others` begin with the candidates. A picture is judged as a picture, since a batch shares its prompt."""
    copies = _same([other.picture for other in others], len(candidates))
    prompts = [at for at, candidate in enumerate(candidates) if candidate.picture is None]
    if prompts:
        meanings = [other.meaning for other in others]
        words = {other.text: phrases.content_words(other.text) for other in others}
        stock = phrases.boilerplate(words.values(), LEAST_FOR_BOILERPLATE)
        own = [words[other.text] - stock or words[other.text] for other in others]
        for at in prompts:
            copies[at] = [phrases.overlap(own[at], other) >= NEAR_REPEAT for other in own]
            if (meaning := meanings[at]) is not None:
                copies[at, rewordings(meaning, meanings)] = True
    return copies


def _same(pictures: Sequence[Vector | None], count: int) -> NDArray[np.bool_]:
    """For each of the first `count` pictures, which of them all are nearly the same."""
    close, (places, rows) = np.zeros((count, len(pictures)), bool), stacked(pictures)
    close[np.ix_(places[places < count], places)] = rows[places < count] @ rows.T >= SAME_PICTURE
    return close
