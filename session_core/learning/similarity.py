"""Similar pictures, search by meaning, and reworded repeats. Pure. docs/prediction.md measures the thresholds."""

from collections.abc import Sequence

import numpy as np

from . import lookspace
from .examples import Candidate
from .vectors import Phrases, Rows, Vector, products, stacked

REWORDED_SHARE, REWORDED_WITHIN = 0.33, (0.02, 0.1)
"""A rewording is at this share of the usual distance to other prompts, which differs threefold between sessions."""
SIMILAR_PICTURE = 0.72
SAME_PICTURE = 0.955
PICTURE_MATCH = 0.07
"""Between a query and a picture that shows it."""
MEANING_MATCH = 0.17
"""Between a query and a prompt that speaks of it, once what all texts have in common is taken out of both."""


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
    alike = likeness(meaning, meanings)
    usual = 1 - np.median(alike[alike > -1]) if (alike > -1).any() else 0
    return _above(alike, 1 - np.clip(REWORDED_SHARE * usual, *REWORDED_WITHIN))


def search(query: Vector, candidates: Sequence[Candidate], phrases: Phrases) -> list[int]:
    """The places of those whose picture or prompt matches the query's meaning, the best first.

    Prompts are searched only once the vocabulary is among the `phrases`.
    """
    scores = likeness(query, [candidate.picture for candidate in candidates]) / PICTURE_MATCH
    places, meanings = stacked([candidate.meaning for candidate in candidates])
    if len(places) and (space := lookspace.of(phrases)):
        own, asked = space.directions(meanings), space.directions(query[None])
        scores[places] = np.maximum(scores[places], products(own, asked)[:, 0] / MEANING_MATCH)
    return _above(scores, 1)


def _above(scores: Rows, least: float) -> list[int]:
    return np.argsort(-scores, kind="stable")[: np.count_nonzero(scores >= least)].tolist()
