"""Similar pictures, search by meaning, and reworded repeats. Pure. docs/prediction.md measures the thresholds."""

from collections.abc import Sequence

import numpy as np

from .examples import Candidate
from .vectors import Rows, Vector, stacked

REWORDED = 0.93
"""Two meanings this alike say the same."""
SIMILAR_PICTURE = 0.7
SAME_PICTURE = 0.96
PICTURE_MATCH = 0.06
"""Between a query and a picture that shows it."""
MEANING_MATCH = 0.75
"""Between a query and a prompt that speaks of it."""


def likeness(vector: Vector, others: Sequence[Vector | None]) -> Rows:
    """The cosine to each of the others, or -1 for one that is missing. Any of them may be a picture or a meaning."""
    found, (places, rows) = np.full(len(others), -1, np.float32), stacked(others)
    if len(places):
        found[places] = np.einsum("ij,j", rows, vector[: rows.shape[1]])
    return found


def similar_pictures(picture: Vector, pictures: Sequence[Vector | None]) -> list[int]:
    """The places of those that look like it, the closest first."""
    return _above(likeness(picture, pictures), SIMILAR_PICTURE)


def rewordings(meaning: Vector, meanings: Sequence[Vector | None]) -> list[int]:
    """The places of those that say the same, the closest first."""
    return _above(likeness(meaning, meanings), REWORDED)


def search(query: Vector, candidates: Sequence[Candidate]) -> list[int]:
    """The places of those whose picture or prompt matches the query's meaning, the best first."""
    seen = likeness(query, [candidate.picture for candidate in candidates]) - PICTURE_MATCH
    said = likeness(query, [candidate.meaning for candidate in candidates]) - MEANING_MATCH
    return _above(np.maximum(seen, said), 0)


def _above(scores: Rows, least: float) -> list[int]:
    return np.argsort(-scores, kind="stable")[: np.count_nonzero(scores >= least)].tolist()
