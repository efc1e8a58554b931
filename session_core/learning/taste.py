"""Rated prompts -> the phrases that raise or lower them. Pure. docs/taste.md explains the method."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ..model.session import Prompt
from ..text import phrases
from ..text.phrases import Phrase
from . import naming, regression
from .regression import Floats

LEAST_RATINGS = 8
LEAST_PROMPTS = 3
LEAST_WITHOUT = 2
"""A phrase needs so many rated prompts with it, and so many without. One that the LLM has taken up is in nearly all."""
HALF_LIFE = 120
NEWEST_RATINGS = 480
"""So that the cost stays flat as a session grows."""
FIRST_RATINGS = 40
LEAST_WEIGHT = 0.15
"""The first ratings always count a little: once every new prompt holds a trait, only they show what it is worth."""
CHANGE_WINDOWS = (12, 16, 20, 28, 40, 64, 96)
SHORTLIST = 200
LEAST_EFFECT = 0.3
CONVINCING = 0.95
"""Nothing is claimed until some phrase is this likely to matter."""
LEAST_CONFIDENCE = 0.2
FALSE_SHARE = 0.33
"""The share of the listed traits that may be expected to be wrong."""
TAG_PRIOR = 3
"""A phrase written as a tag of its own is a choice, and this much likelier to matter than a scrap of a sentence."""
NAMING_SAMPLE = 12


@dataclass(frozen=True)
class Trait:
    phrase: str
    effect: float
    """Stars gained or lost, with the other traits held equal."""
    confidence: float
    """The probability that the effect is real."""
    prompts: tuple[Prompt, ...]
    mean_with: float
    mean_without: float


@dataclass(frozen=True)
class Taste:
    replicate: tuple[Trait, ...] = ()
    avoid: tuple[Trait, ...] = ()
    ratings: int = 0


def learn(examples: Sequence[Prompt], dismissed: Sequence[str] = ()) -> Taste:
    """`examples` come the most recently rated first."""
    rated = _rated(examples)
    found = _Table(rated).traits() if len(rated) >= LEAST_RATINGS else []
    traits = [
        trait
        for trait in sorted(found, key=lambda trait: -trait.confidence * abs(trait.effect))
        if not any(_is_dismissed(trait, phrase) for phrase in dismissed)
    ]
    return Taste(tuple(t for t in traits if t.effect > 0), tuple(t for t in traits if t.effect < 0), len(rated))


def _rated(examples: Sequence[Prompt]) -> list[Prompt]:
    """Newest first. The same text rated again is one piece of evidence, not two."""
    by_text: dict[str, Prompt] = {}
    for source, most in ((examples, NEWEST_RATINGS), (examples[-FIRST_RATINGS:], NEWEST_RATINGS + FIRST_RATINGS)):
        for prompt in source:
            if len(by_text) == most:
                break
            if prompt.rating and prompt.text:
                by_text.setdefault(prompt.text, prompt)
    return list(by_text.values())


def mentions(text: str, trait: str) -> bool:
    return all(hash(phrase) in _parse(text).phrases for phrase in _parse(trait).phrases.values())


def _is_dismissed(trait: Trait, dismissed: str) -> bool:
    """A trait's name may have lost a word since. One that has more words is another trait."""
    if _parse(trait.phrase).clauses == _parse(dismissed).clauses:
        return True
    if not mentions(dismissed, trait.phrase):
        return False
    return sum(mentions(prompt.text, dismissed) for prompt in trait.prompts) >= naming.USUALLY * len(trait.prompts)


@dataclass(frozen=True)
class _Parsed:
    clauses: list[Phrase]
    phrases: dict[int, Phrase]
    keys: NDArray[np.int64]
    is_tag: NDArray[np.bool_]


@lru_cache(maxsize=2 * NEWEST_RATINGS)
def _parse(text: str) -> _Parsed:
    clauses = phrases.clauses(text)
    found = {hash(phrase): phrase for phrase in phrases.short_phrases(clauses)}
    tags = set(phrases.short_phrases([clause for clause in clauses if phrases.is_tag(clause)]))
    is_tag = np.array([phrase in tags for phrase in found.values()], bool)
    return _Parsed(clauses, found, np.fromiter(found, np.int64, len(found)), is_tag)


def _contrasts(ratings: Floats, weights: Floats, held: Floats, stars: Floats) -> Floats:
    """For each phrase, by how many standard errors its prompts are rated above the others."""
    total = weights.sum()
    mean = weights @ ratings / total
    variance = weights @ (ratings - mean) ** 2 / total + regression.NOISE_FLOOR
    return (stars - mean * held) / np.sqrt(variance * np.maximum(held * (1 - held / total), 1e-6))


class _Table:
    """Which rated prompt (row, newest first) holds which phrase (column)."""

    def __init__(self, rated: Sequence[Prompt]) -> None:
        self.rated = rated
        self.parsed = [_parse(prompt.text) for prompt in rated]
        self.ratings = np.array([prompt.rating for prompt in rated], float)
        self.weights = np.maximum(0.5 ** (np.arange(len(rated)) / HALF_LIFE), LEAST_WEIGHT)

        rows = np.repeat(np.arange(len(rated)), [len(parsed.keys) for parsed in self.parsed])
        keys, columns, counts = np.unique(
            np.concatenate([parsed.keys for parsed in self.parsed]), return_inverse=True, return_counts=True
        )
        most = len(rated) - LEAST_WITHOUT
        self.boilerplate = set(keys[counts > most].tolist())
        usable = (counts >= LEAST_PROMPTS) & (counts <= most)
        kept = usable[columns]
        self.keys, self.rows, self.columns = keys[usable], rows[kept], (np.cumsum(usable) - 1)[columns[kept]]
        # Phrases found in exactly the same prompts are one candidate; a random sum over its rows identifies it.
        marks = self._sums(np.random.default_rng(0).random(len(rated)))
        _, self.candidates, self.group = np.unique(marks, return_index=True, return_inverse=True)
        as_tag = np.concatenate([parsed.is_tag for parsed in self.parsed])[kept]
        is_tag = np.bincount(self.columns, as_tag, len(self.keys)) >= 0.2 * counts[usable]
        self.priors = np.sqrt(counts[usable]) * np.where(is_tag, TAG_PRIOR, 1)

    def _sums(self, values: Floats) -> Floats:
        """For each phrase, the sum over its rows. `values` may cover only the first rows."""
        end = np.searchsorted(self.rows, len(values))
        return np.bincount(self.columns[:end], values[self.rows[:end]], len(self.keys)).astype(float)

    def _holders(self, columns: NDArray[np.intp]) -> Floats:
        place = np.full(len(self.keys), len(columns))
        place[columns] = np.arange(len(columns))
        dense = np.zeros((len(self.rated), len(columns) + 1))
        dense[self.rows, place[self.columns]] = 1
        return dense[:, :-1]

    def _totals(self, weights: Floats) -> tuple[Floats, Floats]:
        """For each candidate, the weight and the weighted stars of its prompts among the first len(weights)."""
        stars = weights * self.ratings[: len(weights)]
        return self._sums(weights)[self.candidates], self._sums(stars)[self.candidates]

    def _forget_reversed(self) -> None:
        """Where new ratings clearly contradict older ones about a phrase, the taste has changed: drop the old."""
        windows = [window for window in CHANGE_WINDOWS if window + LEAST_RATINGS <= len(self.rated)]
        if not windows:
            return
        ones = np.ones(len(self.rated))
        all_held, all_stars = self._totals(ones)
        conflict = np.zeros((len(windows), len(self.candidates)))
        for at, window in enumerate(windows):
            held, stars = self._totals(ones[:window])
            new = _contrasts(self.ratings[:window], ones[:window], held, stars)
            old = _contrasts(self.ratings[window:], ones[window:], all_held - held, all_stars - stars)
            conflict[at] = np.where(np.minimum(abs(new), abs(old)) > 2, -new * old, 0)
        for at in np.flatnonzero(conflict.max(axis=0) > np.log(conflict.size) + 1.5).tolist():
            holders = self.rows[self.columns == self.candidates[at]]
            self.weights[holders[holders >= windows[int(conflict[:, at].argmax())]]] = 0

    def traits(self) -> list[Trait]:
        if not len(self.candidates):
            return []
        self._forget_reversed()
        promise = np.abs(_contrasts(self.ratings, self.weights, *self._totals(self.weights)))
        shortlist = self.candidates[np.argsort(-promise, kind="stable")[:SHORTLIST]]
        holders = self._holders(shortlist)
        priors = self.priors[shortlist] / self.priors[self.candidates].sum()
        sizes, chances = regression.explain(holders, self.ratings, self.weights, priors)
        if chances.max() < CONVINCING:
            return []
        traits: dict[str, Trait] = {}
        doubt = 0.0
        for listed, at in enumerate(np.argsort(-chances).tolist(), 1):
            doubt += 1 - chances[at]
            if chances[at] < LEAST_CONFIDENCE or doubt > FALSE_SHARE * listed:
                break
            held, counted = holders[:, at] > 0, self.weights > 0
            rows = np.flatnonzero(held & counted).tolist()
            if abs(sizes[at]) < LEAST_EFFECT or not 0 < len(rows) < counted.sum():
                continue
            means = (float(self.ratings[side & counted].mean()) for side in (held, ~held))
            evidence = (float(sizes[at]), float(chances[at]), tuple(self.rated[row] for row in rows), *means)
            for name in self._names(int(shortlist[at]), rows):
                traits.setdefault(name, Trait(name, *evidence))
        return list(traits.values())

    def _names(self, column: int, rows: list[int]) -> list[str]:
        sample = sorted(rows[: 2 * NAMING_SAMPLE], key=lambda row: -self.ratings[row])[:NAMING_SAMPLE]
        parsed = [self.parsed[row] for row in sample]
        twins = [parsed[0].phrases[key] for key in self.keys[self.group == self.group[column]].tolist()]
        clauses = [clause for one in parsed for clause in one.clauses]
        found = naming.names(twins, clauses, lambda word: hash((word,)) in self.boilerplate)
        return [phrases.as_written(name, [self.rated[row].text for row in sample]) for name in found]
