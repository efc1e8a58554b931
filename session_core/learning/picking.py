"""The order in which to keep candidates. Pure."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..text import phrases
from .examples import Candidate
from .prediction import Predictor
from .repeats import NEAR_REPEAT
from .similarity import REWORDED, SAME_PICTURE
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
    copies = _close([other.picture for other in others], len(candidates), SAME_PICTURE)
    prompts = [at for at, candidate in enumerate(candidates) if candidate.picture is None]
    if prompts:
        reworded = _close([other.meaning for other in others], len(candidates), REWORDED)
        words = {other.text: phrases.content_words(other.text) for other in others}
        stock = phrases.boilerplate(words.values(), LEAST_FOR_BOILERPLATE)
        own = [words[other.text] - stock or words[other.text] for other in others]
        for at in prompts:
            copies[at] = reworded[at] | [phrases.overlap(own[at], other) >= NEAR_REPEAT for other in own]
    return copies


def _close(vectors: Sequence[Vector | None], count: int, least: float) -> NDArray[np.bool_]:
    """For each of the first `count` vectors, which of them all are this alike."""
    close, (places, rows) = np.zeros((count, len(vectors)), bool), stacked(vectors)
    close[np.ix_(places[places < count], places)] = rows[places < count] @ rows.T >= least
    return close
