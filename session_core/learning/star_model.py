"""Stars as a level, plus hints that hold for most people, plus a function for each kernel, plus noise. Pure."""

from collections.abc import Sequence
from functools import lru_cache, partial

import numpy as np

from ..text.phrases import content_words
from . import process, settings
from .examples import Candidate, Example, prompt_groups
from .kernels import Linear, Shared
from .lookspace import LookSpace
from .process import Floats
from .vectors import CONTENT, TEXTURE, Placed, stacked

MIDDLE = 3.0
# Variances, in stars squared, before the ratings have their say.
SHARES = {"content": 0.25, "texture": 0.3, "looks": 0.2, "meaning": 0.5, "words": 0.4, "recipe": 0.6}
LEVEL, NOISE = 0.5, 0.45
TEXT_BESIDE_PICTURES = 0.2
"""What is left of the shares of meaning and words when the pictures themselves can be seen."""
FIRMNESS, NOISE_FIRMNESS = 3.0, 6.0
"""The number of observations that those guesses are worth."""
HINT_STARS = np.array([5.0, 2.5])
"""For a unit of generic appeal, and for a unit of likeness between a picture and its prompt."""
HINT_DOUBT = 0.6
"""By what share of that one artist is expected to differ."""
TUNED_ON = 96
STEM = 4


class StarModel:
    def __init__(self, examples: Sequence[Example], space: LookSpace | None) -> None:
        self.examples, self._space = examples, space
        candidates = [example.candidate for example in examples]
        hints = self._raw_hints(candidates)
        told = np.isfinite(hints).sum(axis=0)
        self._usual_hints = np.where(told, np.nansum(hints, axis=0) / np.maximum(told, 1), np.nan)
        self._hints = np.nan_to_num(hints - self._usual_hints)
        self._targets = np.array([example.rating for example in examples]) - MIDDLE - self._hints.sum(axis=1)

        kernels = _kernels(candidates, space)
        self._kernels = list(kernels.values())
        seen = sum(candidate.picture is not None for candidate in candidates) / max(len(candidates), 1)
        text = 1 - seen * (1 - TEXT_BESIDE_PICTURES)
        shares = [SHARES[name] * (text if name in ("meaning", "words") else 1) for name in kernels]
        grams = self._grams()
        variances = process.weigh(
            grams[:, :TUNED_ON, :TUNED_ON].astype(float),
            self._targets[:TUNED_ON],
            expected=np.array([*shares, HINT_DOUBT**2, LEVEL, NOISE]),
            firmness=np.array([FIRMNESS] * (len(grams) - 1) + [NOISE_FIRMNESS]),
        )
        *self._shares, self._hint_doubt, self._level, self._noise = variances.tolist()
        self._covariance = np.einsum("k,kij->ij", variances, grams)
        self._white = process.whitener(self._covariance)
        self._pull = self._white.T @ (self._white @ self._targets)

    def predict(self, candidates: Sequence[Candidate]) -> tuple[Floats, Floats]:
        """Stars, and the standard deviation of a rating about them."""
        hints = np.nan_to_num(self._raw_hints(candidates) - self._usual_hints)
        between = (self._level + self._hint_doubt * hints @ self._hints.T).astype(np.float32)
        own = self._level + self._hint_doubt * np.square(hints).sum(axis=1) + sum(self._shares)
        for share, kernel in zip(self._shares, self._kernels, strict=True):
            places, to_examples, to_itself = kernel.compare(candidates)
            between[places] += share * to_examples
            own[places] += share * (to_itself - 1)
        known = np.square(between @ self._white.T.astype(np.float32)).sum(axis=1)
        stars = MIDDLE + hints.sum(axis=1) + np.einsum("ij,j->i", between, self._pull)
        return stars, np.sqrt(np.maximum(own - known, 0) + self._noise)

    def left_out(self) -> Floats:
        """The examples' stars, each predicted without any rating of its prompt."""
        surprises = process.left_out(self._white, self._targets, prompt_groups(self.examples))
        return MIDDLE + self._hints.sum(axis=1) + surprises

    def breaks(self) -> Floats:
        """At [k], the log Bayes factor of the newest k examples showing another taste than the rest."""
        return process.breaks(self._covariance, self._targets)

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

    def _raw_hints(self, candidates: Sequence[Candidate]) -> Floats:
        """In stars, and NaN where a hint cannot be told."""
        hints = np.full((len(candidates), len(HINT_STARS)), np.nan)
        for row, candidate in zip(hints, candidates, strict=True):
            if self._space and candidate.picture is not None:
                row[0] = candidate.picture[CONTENT] @ self._space.appeal
                row[1] = np.nan if candidate.meaning is None else candidate.picture[CONTENT] @ candidate.meaning
        return hints * HINT_STARS


def _kernels(examples: Sequence[Candidate], space: LookSpace | None) -> dict[str, Linear | Shared]:
    """Those whose part some example has."""
    kernels = {
        "content": Linear(examples, partial(_pictures, CONTENT)),
        "texture": Linear(examples, partial(_pictures, TEXTURE)),
        **({"looks": Linear(examples, space.profiles)} if space else {}),
        "meaning": Linear(examples, lambda candidates: stacked([candidate.meaning for candidate in candidates])),
        "words": Shared(examples, lambda candidate: _stems(candidate.text)),
        "recipe": Shared(examples, lambda candidate: settings.of(candidate.recipe)),
    }
    return {name: kernel for name, kernel in kernels.items() if len(kernel.examples.places)}


def _pictures(part: slice, candidates: Sequence[Candidate]) -> Placed:
    return stacked([candidate.picture for candidate in candidates], part)


@lru_cache(maxsize=1024)
def _stems(text: str) -> frozenset[str]:
    """So that "glowing" speaks for "glows". Tags such as score_9, and negations, stay whole."""
    return frozenset(word[:STEM] if word.isalpha() else word for word in content_words(text))
