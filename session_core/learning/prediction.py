"""Rated examples -> the stars that a prompt or a picture is likely to get. Pure. docs/prediction.md has the method."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice

import numpy as np

from ..model.feedback import LIKED
from . import accuracy, lookspace
from .accuracy import Accuracy
from .examples import FLAWED_STARS, Candidate, Example
from .lookspace import LookSpace
from .process import Floats
from .settings import with_best_recipes
from .star_model import MIDDLE, TUNED_ON, StarModel, Teacher
from .vectors import Phrases

MOST_EXAMPLES = 320
OLD_EXAMPLES = 64
"""Of those, so many are older ones with the stars that have become rare."""
CHANGE_EVIDENCE = 2.5
"""A log Bayes factor. A longer session needs more: it has more places to break, and more to lose."""
CHANGE_MISS = 1.0
"""In stars."""
LEAST_SINCE_CHANGE = 6
FLAWS_AMONG = 160
CONTRASTING = 32
AT_ONCE = 2000


def fit(examples: Sequence[Example], phrases: Phrases, inherited: Sequence["Predictor"] = ()) -> "Predictor":
    """The `inherited` tastes make the first guess, and the examples show how far each is to be trusted."""
    return Predictor(examples, lookspace.of(phrases), inherited)


class Predictor:
    def __init__(
        self,
        examples: Sequence[Example],
        space: LookSpace | None,
        inherited: Sequence["Predictor"] = (),
        may_change: bool = True,
    ) -> None:
        kept = _remembered([example for example in examples if example.rating and not example.flawed])
        self._teachers = [other._teacher(kept) for other in inherited if other.knows_anything]
        self.space, self._taste = space, StarModel(kept, space, self._teachers)
        if may_change and (since := _since_change(self._taste, space)):
            self._taste = StarModel(kept[:since], space, self._teachers)
        self.examples = self._taste.examples
        """Those that tell the present taste."""
        self.knows_anything = bool(self._teachers) or any(example.rating or example.flawed for example in examples)
        judged = (each for each in examples if each.candidate.is_rendered and (each.rating or each.flawed))
        self._renders_judged = list(islice(judged, FLAWS_AMONG))

    def predict(self, candidates: Sequence[Candidate]) -> tuple[Floats, Floats]:
        """Unrounded stars, and the standard deviation of the rating about them."""
        stars, spread = self._unbounded(candidates)
        return _within_stars(stars), spread

    def _teacher(self, pupils: Sequence[Example]) -> Teacher:
        """A moodboard shows more beside what is not on it, so the pupil's examples stand in, a star lower."""
        least, taught = min((example.rating for example in self.examples), default=0), self
        if pupils and least >= LIKED:
            contrast = [replace(example, rating=least - 1) for example in pupils[:CONTRASTING]]
            taught = Predictor([*self.examples, *contrast], self.space, may_change=False)
        # Near five stars, where all of a moodboard's are, the bounds would flatten it.
        return Teacher(lambda candidates: taught._unbounded(candidates)[0], self.examples)

    def _unbounded(self, candidates: Sequence[Candidate]) -> tuple[Floats, Floats]:
        stars, spread = np.zeros((2, len(candidates)))
        rendered = np.array([candidate.is_rendered for candidate in candidates], bool)
        for chosen, predict in ((rendered, self._renders), (~rendered, lambda some: self._prompts.predict(some))):
            places = np.flatnonzero(chosen)
            for start in range(0, len(places), AT_ONCE):
                part = places[start : start + AT_ONCE]
                stars[part], spread[part] = predict([candidates[at] for at in part.tolist()])
        return stars, spread

    def stars(self, candidates: Sequence[Candidate]) -> Floats:
        return self.predict(candidates)[0]

    @cached_property
    def accuracy(self) -> Accuracy | None:
        """None while there are too few ratings to tell."""
        return accuracy.of(self.examples, _within_stars(self._taste.left_out())) if self.examples else None

    def _renders(self, candidates: Sequence[Candidate]) -> tuple[Floats, Floats]:
        stars, spread = self._taste.predict(candidates)
        if self._flaws:
            soundness, _ = self._flaws.predict([_without_prompt(candidate) for candidate in candidates])
            risk = np.clip((MIDDLE - soundness) / (MIDDLE - 1), 0, 1)
            stars = stars - risk * np.maximum(stars - FLAWED_STARS, 0)
        return stars, spread

    @cached_property
    def _prompts(self) -> StarModel:
        if not any(example.candidate.is_rendered for example in self.examples):
            return self._taste
        return StarModel(with_best_recipes(self.examples), self.space, self._teachers, sees=False)

    @cached_property
    def _flaws(self) -> StarModel | None:
        """It gives a flawed render one star and a sound one three, by picture and recipe alone."""
        if not any(example.flawed for example in self._renders_judged):
            return None
        judged = [
            Example(_without_prompt(example.candidate), 1 if example.flawed else 3, example.weight)
            for example in self._renders_judged
        ]
        return StarModel(judged, None)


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


def _since_change(model: StarModel, space: LookSpace | None) -> int | None:
    """How many examples have come since the taste changed, if it clearly has."""
    if len(model.examples) <= 2 * LEAST_SINCE_CHANGE:
        return None
    evidence = model.breaks()[LEAST_SINCE_CHANGE:-LEAST_SINCE_CHANGE]
    if evidence.max() < CHANGE_EVIDENCE * max(1, len(model.examples) / TUNED_ON):
        return None
    # A run of pictures that are all alike and all liked looks like a break too, but the old taste foresees it.
    since = LEAST_SINCE_CHANGE + int(evidence.argmax())
    new, old = model.examples[:since], model.examples[since:]
    foreseen, _ = StarModel(old, space).predict([example.candidate for example in new])
    return since if np.std(foreseen - [example.rating for example in new]) > CHANGE_MISS else None


def _within_stars(stars: Floats) -> Floats:
    """Bend the ends instead of clipping them, so that the very best still have an order."""
    beyond = np.maximum(abs(stars - MIDDLE) - 1.5, 0)
    return stars - np.sign(stars - MIDDLE) * (beyond - beyond / (1 + 2 * beyond))


def _without_prompt(candidate: Candidate) -> Candidate:
    return Candidate(picture=candidate.picture, recipe=candidate.recipe)
