"""Rated examples -> the looks that the artist likes and dislikes, by name. Pure. docs/prediction.md has the method."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from . import lookspace
from .evidence import Evidence, probability
from .examples import Example
from .prediction import Predictor
from .vectors import Phrases
from .vocabulary import APPEALING, LOOKS, UNAPPEALING

PHRASES = (*LOOKS, *APPEALING, *UNAPPEALING)
"""Every fixed text whose vector is needed."""


@dataclass(frozen=True)
class Look:
    phrase: str
    aspect: str
    effect: float
    """Stars between the examples that have most and least of it. Below 0 it is a dislike."""
    confidence: float
    examples: tuple[Example, ...]
    """Those that speak for it, the clearest first."""


def wanted(examples: Sequence[Example]) -> list[str]:
    """The session's own phrases whose vectors would help."""
    return []


def name(examples: Sequence[Example], phrases: Phrases, dismissed: Sequence[str] = ()) -> list[Look]:
    """The strongest first."""
    if not (space := lookspace.of(phrases)):
        return []
    kept = Predictor(examples, space).examples
    places, points = space.points([example.candidate for example in kept])
    if len(places) < 8:
        return []
    kept, scores = [kept[at] for at in places], space.looks @ points.T
    scores = (scores - scores.mean(axis=1, keepdims=True)) / (scores.std(axis=1, keepdims=True) + 1e-6)
    evidence, names, found = Evidence(kept), list(LOOKS), []
    effects, factors = evidence.weigh(evidence.prepared(scores), 0.7)
    for at in np.argsort(-factors)[:6].tolist():
        if (confidence := probability(float(factors[at]) - 5)) > 0.5 and names[at] not in dismissed:
            shown = tuple(kept[row] for row in np.argsort(-scores[at])[:4])
            found.append(Look(names[at], LOOKS[names[at]], 2 * float(effects[at]), confidence, shown))
    return found
