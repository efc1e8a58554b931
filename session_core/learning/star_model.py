"""Stars as a level, plus hints that hold for most people, plus a function for each kernel, plus noise. Pure."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from ..text.phrases import content_words
from . import process, settings
from .examples import Candidate, Example, prompt_groups
from .kernels import Additive, Linear, Shared
from .lookspace import LookSpace
from .process import Floats
from .vectors import CONTENT, TEXTURE, Placed, products, stacked

MIDDLE = 3.0
# Variances, in stars squared, before the ratings have their say.
SHARES = {"content": 0.25, "texture": 0.3, "looks": 0.3, "meaning": 0.5, "words": 0.3, "recipe": 0.25}
LEVEL, NOISE = 0.5, 0.55
TEXT_BESIDE_PICTURES = 0.2
"""What is left of the shares of looks, meaning and words when the pictures themselves can be seen."""
FIRMNESS, NOISE_FIRMNESS = 3.0, 6.0
"""The number of observations that those guesses are worth."""
APPEAL_STARS, FAITHFUL_STARS = 6.0, 3.5
"""Expected for a unit of generic appeal, and for a unit of likeness between a picture and its prompt."""
USUAL_FAITHFULNESS = 0.15
HINT_DOUBT = 4.0
"""The variance, between artists, of the stars for a unit of any hint."""
TRUST, TRUST_DOUBT = 0.8, 0.3
"""The share of an inherited taste that is expected to hold here, and its variance."""
HEAD_START, MOST_TAUGHT = 4, 64
"""In ratings: what the session's own count starts from, and the most that its teachers' count for."""
TUNED_ON = 96
STEM = 4
_TEACHER_UNIT = (TRUST_DOUBT / HINT_DOUBT) ** 0.5


class Teacher(NamedTuple):
    """An inherited taste."""

    stars: Callable[[Sequence[Candidate]], Floats]
    examples: Sequence[Example]


class StarModel:
    def __init__(
        self, examples: Sequence[Example], space: LookSpace | None, teachers: Sequence[Teacher] = (), sees: bool = True
    ) -> None:
        """Unless it `sees`, the model is for bare prompts, and gives pictures no credit that these could not have."""
        self.examples, self._space, self._teachers = examples, space, teachers
        candidates = [example.candidate for example in examples]
        hints = self._all_hints(candidates if sees else [Candidate(one.text, one.meaning) for one in candidates])
        self._usual_hints = np.nansum(hints, axis=0) / np.maximum(np.isfinite(hints).sum(axis=0), 1)
        self._hints = np.nan_to_num(hints - self._usual_hints)
        self._targets = np.array([example.rating for example in examples]) - self._first_guess(self._hints)

        kernels = _kernels(candidates, space, sees)
        self._kernels = list(kernels.values())
        shares = _shares(kernels, candidates if sees else [])
        left = _left_to_learn(examples, teachers)
        grams = self._grams()
        variances = process.weigh(
            grams[:, :TUNED_ON, :TUNED_ON].astype(float),
            self._targets[:TUNED_ON],
            expected=np.array([*(left * share for share in [*shares, HINT_DOUBT]), LEVEL, NOISE]),
            firmness=np.array([FIRMNESS] * (len(grams) - 1) + [NOISE_FIRMNESS]),
        )
        *self._shares, self._hint_doubt, self._level, self._noise = variances.tolist()
        self._covariance = np.einsum("k,kij->ij", variances, grams)
        self._white = process.whitener(self._covariance)
        self._pull = self._white.T @ (self._white @ self._targets)

    def predict(self, candidates: Sequence[Candidate]) -> tuple[Floats, Floats]:
        """Stars, and the standard deviation of a rating about them."""
        hints = np.nan_to_num(self._all_hints(candidates) - self._usual_hints)
        between = (self._level + self._hint_doubt * hints @ self._hints.T).astype(np.float32)
        own = self._level + self._hint_doubt * np.square(hints).sum(axis=1) + sum(self._shares)
        for share, kernel in zip(self._shares, self._kernels, strict=True):
            places, to_examples, to_itself = kernel.compare(candidates)
            between[places] += share * to_examples
            own[places] += share * (to_itself - 1)
        known = np.square(products(between, self._white.astype(np.float32))).sum(axis=1)
        stars = self._first_guess(hints) + np.einsum("ij,j->i", between, self._pull)
        return stars, np.sqrt(np.maximum(own - known, 0) + self._noise)

    def left_out(self) -> Floats:
        """The examples' stars, each predicted without any rating of its prompt."""
        surprises = process.left_out(self._white, self._targets, prompt_groups(self.examples))
        return self._first_guess(self._hints) + surprises

    def breaks(self) -> Floats:
        """At [k], the log Bayes factor of the newest k examples showing another taste than the rest."""
        # Giving more stars to everything is no change of taste, and nor is being given better pictures.
        shifted = np.maximum(process.steps(self._white, self._targets, 2 * LEVEL), 0)
        return process.breaks(self._covariance, self._targets) - shifted

    def _all_hints(self, candidates: Sequence[Candidate]) -> Floats:
        """The general ones, then what each teacher adds to them, scaled so that one doubt serves for all."""
        hints = _hints(candidates, self._space)
        general = _general_guess(np.nan_to_num(hints))
        taught = [(teacher.stars(candidates) - general) * _TEACHER_UNIT for teacher in self._teachers]
        return np.column_stack([hints, *taught])

    def _first_guess(self, hints: Floats) -> Floats:
        taught = hints[:, hints.shape[1] - len(self._teachers) :].sum(axis=1) / max(len(self._teachers), 1)
        return _general_guess(hints) + TRUST * taught / _TEACHER_UNIT

    def _grams(self) -> Floats:
        """The examples' likenesses to each other by each kernel, then by the hints, the level and the noise."""
        grams = np.zeros((len(self._kernels) + 3, len(self.examples), len(self.examples)), np.float32)
        for gram, kernel in zip(grams, self._kernels, strict=False):
            # A part that an example lacks is unknown, and so acts as noise.
            np.fill_diagonal(gram, 1)
            gram[kernel.examples.places] = kernel.examples.to_examples
        grams[-3], grams[-2] = self._hints @ self._hints.T, 1
        np.fill_diagonal(grams[-1], [1 / example.weight for example in self.examples])
        return grams


def prior(candidates: Sequence[Candidate], space: LookSpace | None) -> Floats:
    """How the candidates' stars are expected to vary together before any is rated, without the level and the noise."""
    kernels, covariance = _kernels(candidates, space, True), np.zeros((len(candidates), len(candidates)))
    for share, kernel in zip(_shares(kernels, candidates), kernels.values(), strict=True):
        covariance[kernel.examples.places] += share * kernel.examples.to_examples
    return covariance


def _left_to_learn(examples: Sequence[Example], teachers: Sequence[Teacher]) -> float:
    """The share of the taste that the teachers leave open. Ratings that are all alike settle little."""
    stars = ([example.rating for example in teacher.examples] for teacher in teachers)
    taught = max((min(len(some), MOST_TAUGHT) * min(float(np.var(some)), 1) for some in stars if some), default=0)
    return 1 - taught / (taught + HEAD_START + len(examples))


def _shares(kernels: Iterable[str], candidates: Sequence[Candidate]) -> list[float]:
    seen = sum(candidate.picture is not None for candidate in candidates) / max(len(candidates), 1)
    text = 1 - seen * (1 - TEXT_BESIDE_PICTURES)
    return [SHARES[name] * (text if name in ("looks", "meaning", "words") else 1) for name in kernels]


def _hints(candidates: Sequence[Candidate], space: LookSpace | None) -> Floats:
    """Columns: the picture's likeness to its prompt, its generic appeal, then each merit. NaN where unknown."""
    hints = np.full((len(candidates), 2 + (len(space.merits) if space else 0)), np.nan)
    places, rows = _pictures(CONTENT, candidates)
    if space and len(places):
        hints[places, 1:] = products(rows, np.vstack([space.appeal, space.merits]))
    for at, row in zip(places.tolist(), rows, strict=True):
        if (meaning := candidates[at].meaning) is not None:
            hints[at, 0] = row @ meaning - USUAL_FAITHFULNESS
    return hints


def _general_guess(hints: Floats) -> Floats:
    return MIDDLE + FAITHFUL_STARS * hints[:, 0] + APPEAL_STARS * hints[:, 1]


def _kernels(
    examples: Sequence[Candidate], space: LookSpace | None, sees: bool
) -> dict[str, Additive | Linear | Shared]:
    """Those whose part some example has."""
    parts = {"content": CONTENT, "texture": TEXTURE} if sees else {}
    kernels = {
        **{name: Linear(examples, partial(_pictures, part)) for name, part in parts.items()},
        **({"looks": Linear(examples, space.profiles)} if space else {}),
        "meaning": Linear(examples, lambda candidates: stacked([candidate.meaning for candidate in candidates])),
        "words": Shared(examples, lambda candidate: _stems(candidate.text)),
        "recipe": Additive(examples, lambda candidate: settings.of(candidate.recipe)),
    }
    return {name: kernel for name, kernel in kernels.items() if len(kernel.examples.places)}


def _pictures(part: slice, candidates: Sequence[Candidate]) -> Placed:
    return stacked([candidate.picture for candidate in candidates], part)


@lru_cache(maxsize=1024)
def _stems(text: str) -> frozenset[str]:
    """So that "glowing" speaks for "glows". Tags such as score_9, and negations, stay whole."""
    return frozenset(word[:STEM] if word.isalpha() else word for word in content_words(text))
