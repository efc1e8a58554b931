"""Stars as a level, plus generic appeal, plus a function for each kernel, plus noise. Pure."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from ..text.phrases import content_words
from . import process, settings
from .examples import Candidate, Example, prompt_groups
from .kernels import Kernel, Near, Shared
from .lookspace import LookSpace
from .process import Floats
from .vectors import CONTENT, TEXTURE, Placed, stacked

MIDDLE = 3.0
# Variances, in stars squared, before the ratings have their say.
SHARES = {"content": 0.3, "texture": 0.4, "looks": 0.3, "meaning": 0.3, "words": 0.2, "recipe": 0.4}
TEXT_BESIDE_PICTURES = 0.3
"""What is left of the shares of meaning and words when the pictures themselves can be seen."""
LEVEL, NOISE = 0.4, 0.4
FIRMNESS, NOISE_FIRMNESS = 2.0, 6.0
WIDTHS = {"content": 2.0, "texture": 2.0, "looks": 2.0, "meaning": 2.0}
APPEAL, APPEAL_DOUBT = 15.0, 0.5
"""The stars expected for a unit of generic appeal, and by what share of that one artist may differ."""
TUNED_ON = 96


class StarModel:
    def __init__(self, examples: Sequence[Example], space: LookSpace | None) -> None:
        self.examples, self._space = examples, space
        candidates = [example.candidate for example in examples]
        self._kernels = _kernels(candidates, space)
        self._usual_appeal = 0.0
        appeal, seen = self._appeal(candidates), np.array([each.picture is not None for each in candidates], bool)
        self._usual_appeal = appeal.sum() / (seen.sum() + 1)
        self._appeals = self._appeal(candidates)
        self._targets = np.array([example.rating for example in examples]) - MIDDLE - self._appeals

        count = len(examples)
        grams, expected = np.zeros((len(self._kernels) + 3, count, count), np.float32), []
        for gram, (name, kernel) in zip(grams, self._kernels.items(), strict=False):
            places, rows = kernel(candidates)
            gram[places] = rows
            # A part that an example lacks is unknown, and so acts as noise.
            np.fill_diagonal(gram, len(places) > 0)
            hidden = seen.mean() * (1 - TEXT_BESIDE_PICTURES) if count and name in ("meaning", "words") else 0
            expected.append(SHARES[name] * (1 - hidden))
        grams[-3], grams[-2] = np.outer(self._appeals, self._appeals), 1
        np.fill_diagonal(grams[-1], [1 / example.weight for example in examples])
        newest = grams[:, :TUNED_ON, :TUNED_ON].astype(float)
        variances = process.weigh(
            newest,
            self._targets[:TUNED_ON],
            np.array([*expected, APPEAL_DOUBT**2, LEVEL, NOISE]),
            np.array([FIRMNESS] * (len(grams) - 1) + [NOISE_FIRMNESS]),
        )
        *self._shares, self._appeal_doubt, self._level, self._noise = variances.tolist()
        self._covariance = np.einsum("k,kij->ij", variances.astype(np.float32), grams).astype(float)
        self._white = process.whitener(self._covariance)
        self._pull = self._white.T @ (self._white @ self._targets)

    def predict(self, candidates: Sequence[Candidate]) -> tuple[Floats, Floats]:
        appeals = self._appeal(candidates)
        between = (self._level + self._appeal_doubt * np.outer(appeals, self._appeals)).astype(np.float32)
        for share, kernel in zip(self._shares, self._kernels.values(), strict=True):
            places, rows = kernel(candidates)
            between[places] += share * rows
        own = self._covariance.diagonal().min() if self.examples else 1.5
        known = np.square(between @ self._white.T.astype(np.float32)).sum(axis=1)
        return MIDDLE + appeals + between @ self._pull, np.sqrt(np.maximum(own - known, self._noise))

    def left_out(self) -> Floats:
        """The examples' stars, each predicted without any rating of its prompt."""
        return MIDDLE + self._appeals + process.left_out(self._white, self._targets, prompt_groups(self.examples))

    def breaks(self) -> Floats:
        """At [k], the log Bayes factor of the newest k examples showing another taste than the rest."""
        return process.breaks(self._covariance, self._targets)

    def _appeal(self, candidates: Sequence[Candidate]) -> Floats:
        appeals = np.zeros(len(candidates))
        places, rows = _pictures(CONTENT, candidates)
        if self._space and len(places):
            appeals[places] = APPEAL * (rows @ self._space.appeal) - self._usual_appeal
        return appeals


def _pictures(part: slice, candidates: Sequence[Candidate]) -> Placed:
    return stacked([candidate.picture for candidate in candidates], part)


def _kernels(examples: Sequence[Candidate], space: LookSpace | None) -> dict[str, Kernel]:
    parts: dict[str, Kernel] = {
        "content": partial(_pictures, CONTENT),
        "texture": partial(_pictures, TEXTURE),
        "meaning": lambda candidates: stacked([candidate.meaning for candidate in candidates]),
        **({"looks": space.profiles} if space else {}),
    }
    return {
        **{name: Near(examples, part, WIDTHS[name]) for name, part in parts.items()},
        "words": Shared(examples, lambda candidate: content_words(candidate.text)),
        "recipe": Shared(examples, lambda candidate: settings.of(candidate.recipe)),
    }
