"""The looks that are worth asking the LLM for before any is certain enough to name. Pure.

A wrong guess costs one run, and its ratings correct it. Waiting for proof would cost the first dozens.
"""

from collections.abc import Callable, Sequence

import numpy as np

from ..model.feedback import LIKED
from . import lookspace
from .examples import Candidate
from .looks import GUESSED, Look
from .prediction import Predictor
from .vectors import Phrases
from .vocabulary import LOOKS, UNPOPULAR

LEAST_EXAMPLES = 4
MOST_LOOKS = 4
SHOWN = 2.0
"""By how many standard deviations a look must stand out among all the looks of a liked example."""
COMMON = 0.3
"""The share of a moodboard that must show a look."""


def completed(
    named: Sequence[Look],
    predictor: Predictor,
    phrases: Phrases,
    dismissed: Sequence[str] = (),
    allowed: Callable[[str], object] = bool,
) -> list[Look]:
    """The named looks, then those that are predicted to do best among the looks of the liked examples."""
    space, examples = lookspace.of(phrases), predictor.examples
    ratings = [example.rating for example in examples]
    if not space or len(examples) < LEAST_EXAMPLES or min(ratings) == max(ratings) < LIKED:
        return list(named)
    liked = [example for example in examples if example.rating >= min(LIKED, max(ratings))]
    places, points = space.points([example.candidate for example in liked])
    if not len(places):
        return list(named)
    scores = np.einsum("ij,kj->ik", space.looks, points)
    shown = scores > scores.mean(axis=0) + SHOWN * scores.std(axis=0)
    unwanted = {phrase.casefold() for phrase in (*dismissed, *(look.phrase for look in named))}
    names, looks = list(LOOKS), list(named)
    if min(ratings) == max(ratings):
        gains = np.where(np.isin(names, UNPOPULAR), 0, shown.mean(axis=1) - COMMON)
    else:
        stars = predictor.stars([Candidate(meaning=phrases[phrase]) for phrase in LOOKS])
        gains = stars - np.median(stars)
    for at in np.argsort(-gains, kind="stable").tolist():
        chosen = [look for look in looks if look.effect > 0]
        if len(chosen) >= MOST_LOOKS or gains[at] <= 0:
            break
        phrase, speaking = names[at], tuple(liked[place] for place in places[shown[at]])
        fits = all(set(look.examples) & set(speaking) for look in chosen)
        if speaking and fits and allowed(phrase) and phrase.casefold() not in unwanted:
            looks.append(Look(phrase, LOOKS[phrase], float(gains[at]), GUESSED, speaking))
    return looks
