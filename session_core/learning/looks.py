"""Rated examples -> the looks that the artist likes and dislikes, by name. Pure. docs/prediction.md has the method."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ..text.phrases import FUNCTION_WORDS, clauses, length_in_words, spell
from . import lookspace
from .evidence import Evidence, probability
from .examples import Candidate, Example
from .lookspace import LookSpace
from .prediction import Predictor
from .process import Floats
from .settings import with_best_recipes
from .star_model import MIDDLE
from .vectors import Phrases, products, stacked
from .vocabulary import FIXED_TEXTS, LOOKS, UNPOPULAR

PHRASES = FIXED_TEXTS
"""Every fixed text whose vector is needed."""
OWN = "own"
"""The aspect of a phrase taken from the session's prompts."""
MOST_OWN, OWN_FROM_PROMPTS, OWN_WORDS = 120, 200, (2, 5)
LEAST_EXAMPLES, LEAST_SHOWN, MOST_SHOWN, MOST_A_SIDE = 8, 2, 6, 4
BY_CHANCE = 0.025
"""Nothing is named if shuffled ratings follow the looks as closely more often than this, unless one is decisive."""
DECISIVE = 3.0
"""A log Bayes factor, averaged over all the looks."""
TYPICAL_EFFECT = 0.4
PRIOR_ODDS, LEAST_CONFIDENCE = 0.3, 0.5
LEAST_STRENGTH = 0.5
"""Of the strongest look's. In a long session even a faint echo of a real look is no accident."""
PRESENT, OBVIOUS = 1.0, 2.0
"""By how many standard deviations a look stands out among all the looks of one example."""
SYNONYMS, SAME_EXAMPLES = 0.42, 0.92
"""The cosine of two phrases, and the correlation of their scores, from which one says what the other does."""
LIKED, LEAST_IN_COMMON, COMMON_SHARE = 4, 3, 0.7
GUESSED = 0.0
"""The confidence of a guess."""
DESCRIBING = 5


@dataclass(frozen=True)
class Look:
    phrase: str
    aspect: str
    effect: float
    """The stars of the examples that have more of it than usual, less those of the rest. Below 0 it is a dislike."""
    confidence: float
    examples: tuple[Example, ...]
    """Those that speak for it, the clearest first."""
    source: str = ""
    """The session that it is inherited from."""
    imported: bool = False
    """It rests on stars that came with an import."""

    @property
    def origin(self) -> tuple[str, bool]:
        return self.source, self.imported

    @property
    def is_guess(self) -> bool:
        return self.confidence == GUESSED


def wanted(examples: Sequence[Example]) -> list[str]:
    """The session's own phrases whose vectors would help: the short clauses and tags that recur."""
    texts = dict.fromkeys(example.candidate.text for example in examples if example.rating and not example.flawed)
    counts = Counter(phrase for text in list(texts)[:OWN_FROM_PROMPTS] for phrase in _own_phrases(text))
    return [phrase for phrase, count in counts.most_common(MOST_OWN) if count > 1 and phrase not in LOOKS]


@lru_cache(maxsize=2 * OWN_FROM_PROMPTS)
def _own_phrases(text: str) -> tuple[str, ...]:
    short = (clause for clause in clauses(text) if OWN_WORDS[0] <= length_in_words(clause) <= OWN_WORDS[1])
    whole = (spell(clause) for clause in short if FUNCTION_WORDS.isdisjoint((clause[0], clause[-1])))
    return tuple(dict.fromkeys(phrase for phrase in whole if "<" not in phrase))


def name(
    examples: Sequence[Example],
    phrases: Phrases,
    dismissed: Sequence[str] = (),
    fitted: Predictor | None = None,
    allowed: Callable[[str], object] = bool,
) -> list[Look]:
    """The strongest first. A dismissed look is left out, and no synonym takes its place.

    `fitted` is the predictor of these examples, which saves most of the time if it is at hand.
    """
    if not (space := lookspace.of(phrases)):
        return []
    rated = [one for one in with_best_recipes((fitted or Predictor(examples, space)).examples) if one.candidate.is_seen]
    if len(rated) < LEAST_IN_COMMON:
        return []
    table = _Table(rated, space, {phrase: phrases[phrase] for phrase in wanted(examples) if phrase in phrases})
    looks = table.distinct(table.contrasting(), allowed) or table.distinct(table.in_common(), allowed)
    unwanted = {phrase.casefold() for phrase in dismissed}
    return [look for look in looks if look.phrase.casefold() not in unwanted]


def described(candidate: Candidate, phrases: Phrases) -> list[str]:
    """Its plainest looks, each of another aspect. None until it has been encoded."""
    if not (space := lookspace.of(phrases)) or not len(points := space.points([candidate])[1]):
        return []
    by_aspect: dict[str, str] = {}
    for _, phrase in sorted(zip((space.looks @ points[0]).tolist(), LOOKS, strict=True), reverse=True):
        if phrase not in UNPOPULAR:
            by_aspect.setdefault(LOOKS[phrase], phrase)
    return list(by_aspect.values())[:DESCRIBING]


class _Table:
    """How much of each look (row) each example (column) has."""

    def __init__(self, rated: Sequence[Example], space: LookSpace, own: Phrases) -> None:
        self._rated, self._names, self._evidence = rated, [*LOOKS, *own], Evidence(rated)
        self._directions = space.looks
        if own:
            self._directions = np.vstack([space.looks, space.directions(stacked(list(own.values()))[1])])
        raw = products(self._directions, space.points([example.candidate for example in rated])[1]).astype(float)
        self._presence = (raw - raw.mean(axis=0)) / (raw.std(axis=0) + 1e-9)
        # Pictures and texts answer to a phrase on different scales.
        self._scores, seen = np.zeros_like(raw), np.array([each.candidate.picture is not None for each in rated])
        for kind in filter(np.any, (seen, ~seen)):
            centred = raw[:, kind] - raw[:, kind].mean(axis=1, keepdims=True)
            self._scores[:, kind] = centred / (centred.std() + 1e-6)

    def contrasting(self) -> Iterator[tuple[int, Look]]:
        """The looks that tell the better examples from the worse, the strongest first."""
        evidence, features = self._evidence, self._evidence.prepared(self._scores)
        if evidence.weights.sum() < LEAST_EXAMPLES - 0.5 or not np.ptp(evidence.stars):
            return
        slopes, factors = evidence.weigh(features, TYPICAL_EFFECT)
        if np.logaddexp.reduce(factors) - math.log(len(factors)) < DECISIVE and evidence.chance(features) > BY_CHANCE:
            return
        # Halfway from correlation to covariance: a look that hardly varies here correlates only by proxy.
        strengths = abs(slopes) * features.std(axis=1) ** 1.5
        better = evidence.stars - np.average(evidence.stars, weights=evidence.weights)
        for at in np.argsort(-strengths)[: np.count_nonzero(strengths >= LEAST_STRENGTH * strengths.max())].tolist():
            confidence, more = probability(float(factors[at]) + math.log(PRIOR_ODDS)), self._scores[at] > 0
            speaking = more & (self._presence[at] > PRESENT) & (better * slopes[at] > 0)
            if confidence >= LEAST_CONFIDENCE and speaking.sum() >= LEAST_SHOWN:
                effect = evidence.mean(more) - evidence.mean(~more)
                if effect * slopes[at] > 0:
                    clearness = speaking * self._scores[at] * abs(better)
                    yield at, self._look(at, effect, min(confidence, 1 - BY_CHANCE), clearness)

    def in_common(self) -> Iterator[tuple[int, Look]]:
        """With nothing disliked to compare with, as on a moodboard: the looks that most examples plainly have."""
        stars, obvious = self._evidence.stars, self._presence > OBVIOUS
        if stars.min() < LIKED:
            return
        least = max(LEAST_IN_COMMON, COMMON_SHARE * len(stars))
        for at in np.argsort(-self._presence.mean(axis=1)).tolist():
            # A fault that every render has is not what they are liked for.
            if obvious[at].sum() >= least and self._names[at] not in UNPOPULAR:
                effect = self._evidence.mean(obvious[at]) - MIDDLE
                yield at, self._look(at, effect, LEAST_CONFIDENCE, obvious[at] * self._presence[at])

    def distinct(self, ranked: Iterator[tuple[int, Look]], allowed: Callable[[str], object]) -> list[Look]:
        kept: dict[int, Look] = {}
        for at, look in ranked:
            side = [other for other, earlier in kept.items() if earlier.effect * look.effect > 0]
            is_new = len(side) < MOST_A_SIDE and not any(self._says_the_same(at, other) for other in side)
            if is_new and allowed(look.phrase):
                kept[at] = look
        return list(kept.values())

    def _says_the_same(self, first: int, second: int) -> bool:
        a, b = self._scores[first], self._scores[second]
        together = a @ b > SAME_EXAMPLES * math.sqrt((a @ a) * (b @ b))
        return bool(together or self._directions[first] @ self._directions[second] > SYNONYMS)

    def _look(self, at: int, effect: float, confidence: float, clearness: Floats) -> Look:
        shown = np.argsort(-clearness, kind="stable")[: min(MOST_SHOWN, np.count_nonzero(clearness))]
        phrase = self._names[at]
        return Look(phrase, LOOKS.get(phrase, OWN), effect, confidence, tuple(self._rated[row] for row in shown))
