"""Pictures and prompts in one space: how much each has of every look in the vocabulary. Pure."""

from collections.abc import Iterable, Sequence

import numpy as np

from .examples import Candidate
from .vectors import Phrases, Placed, Rows, stacked, unit
from .vocabulary import APPEAL, FIXED_TEXTS, LOOKS


class LookSpace:
    def __init__(self, phrases: Phrases) -> None:
        def rows(texts: Iterable[str]) -> Rows:
            return np.array([phrases[text] for text in texts], np.float32)

        self._any_text = rows(LOOKS).mean(axis=0)
        self.looks = self.directions(rows(LOOKS))
        self.appeal = unit(np.sum([unit(rows(good).mean(axis=0) - rows(bad).mean(axis=0)) for good, bad in APPEAL], 0))

    def directions(self, meanings: Rows) -> Rows:
        """What sets texts apart from text in general. Left in, that part would swamp their likeness to pictures."""
        return unit(meanings - self._any_text)

    def points(self, candidates: Sequence[Candidate]) -> Placed:
        """The picture where there is one, or else the meaning."""
        places, rows = stacked([each.meaning if each.picture is None else each.picture for each in candidates])
        texts = [candidates[at].picture is None for at in places]
        if any(texts):
            rows[texts] = self.directions(rows[texts])
        return places, rows

    def profiles(self, candidates: Sequence[Candidate]) -> Placed:
        places, rows = self.points(candidates)
        return places, unit(rows @ self.looks.T) if len(places) else rows


def of(phrases: Phrases) -> LookSpace | None:
    """None until the whole vocabulary is encoded."""
    return LookSpace(phrases) if all(text in phrases for text in FIXED_TEXTS) else None
