"""Rated examples -> the stars that a prompt or a picture is likely to get. Pure. docs/prediction.md has the method."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from . import accuracy, lookspace
from .accuracy import Accuracy
from .examples import FLAWED_STARS, Candidate, Example
from .lookspace import LookSpace
from .process import Floats
from .star_model import MIDDLE, StarModel
from .vectors import Phrases

MOST_EXAMPLES = 320
OLD_EXAMPLES = 64
"""Of those, so many are older ones with the stars that have become rare."""
CHANGE_EVIDENCE = 6.0
LEAST_SINCE_CHANGE = 6
AT_ONCE = 2000


def fit(examples: Sequence[Example], phrases: Phrases) -> "Predictor":
    return Predictor(examples, lookspace.of(phrases))


class Predictor:
    def __init__(self, examples: Sequence[Example], space: LookSpace | None) -> None:
        kept = _remembered([example for example in examples if example.rating and not example.flawed])
        self._taste = StarModel(kept, space)
        if since := _since_change(self._taste):
            self._taste = StarModel(kept[:since], space)
        self.examples = self._taste.examples
        """Those that tell the present taste."""
        self.knows_anything = bool(kept) or any(example.flawed for example in examples)
        self._flaws = _Flaws(examples)

    def predict(self, candidates: Sequence[Candidate]) -> tuple[Floats, Floats]:
        """Unrounded stars, and the standard deviation of the rating about them."""
        stars, spread = np.zeros((2, len(candidates)))
        for start in range(0, len(candidates), AT_ONCE):
            part = slice(start, start + AT_ONCE)
            stars[part], spread[part] = self._taste.predict(candidates[part])
            stars[part] -= self._flaws.risk(candidates[part]) * np.maximum(stars[part] - FLAWED_STARS, 0)
        return _within_stars(stars), spread

    @cached_property
    def accuracy(self) -> Accuracy | None:
        """None while there are too few ratings to tell."""
        return accuracy.of(self.examples, _within_stars(self._taste.left_out())) if self.examples else None


def _remembered(examples: list[Example]) -> list[Example]:
    """Cost stays flat, and yet a long run of good pictures does not push out the poor ones that show why they are."""
    if len(examples) <= MOST_EXAMPLES:
        return examples
    newest = MOST_EXAMPLES - OLD_EXAMPLES
    counts, turns = Counter(example.rating for example in examples[:newest]), {}
    for at in range(newest, len(examples)):
        counts[examples[at].rating] += 1
        turns[at] = counts[examples[at].rating]
    return examples[:newest] + [examples[at] for at in sorted(sorted(turns, key=turns.__getitem__)[:OLD_EXAMPLES])]


def _since_change(model: StarModel) -> int | None:
    """How many examples have come since the taste changed, if it clearly has."""
    if len(model.examples) <= 2 * LEAST_SINCE_CHANGE:
        return None
    evidence = model.breaks()[LEAST_SINCE_CHANGE:-LEAST_SINCE_CHANGE]
    return LEAST_SINCE_CHANGE + int(evidence.argmax()) if evidence.max() > CHANGE_EVIDENCE else None


def _within_stars(stars: Floats) -> Floats:
    """Bend the ends instead of clipping them, so that the very best still have an order."""
    beyond = np.maximum(abs(stars - MIDDLE) - 1.5, 0)
    return stars - np.sign(stars - MIDDLE) * (beyond - beyond / (1 + 2 * beyond))


class _Flaws:
    """The chance that a render is flawed, from its picture and recipe alone, so that no prompt is blamed."""

    def __init__(self, examples: Sequence[Example]) -> None:
        judged = [
            replace(example, candidate=_rendering(example.candidate), rating=1 if example.flawed else round(MIDDLE))
            for example in examples[:MOST_EXAMPLES]
        ]
        self._model = StarModel(judged, None) if any(example.flawed for example in judged) else None

    def risk(self, candidates: Sequence[Candidate]) -> Floats:
        if not self._model:
            return np.zeros(len(candidates))
        stars, _ = self._model.predict([_rendering(candidate) for candidate in candidates])
        rendered = [each.picture is not None or bool(each.recipe.settings) for each in candidates]
        return np.clip((MIDDLE - stars) / (MIDDLE - 1), 0, 1) * rendered


def _rendering(candidate: Candidate) -> Candidate:
    return Candidate(picture=candidate.picture, recipe=candidate.recipe)
