"""Pictures and prompts in one space: how much each has of every look in the vocabulary. Pure."""

from collections.abc import Iterable, Sequence

import numpy as np

from .examples import Candidate
from .vectors import Phrases, Placed, Rows, products, stacked, unit
from .vocabulary import FIXED_TEXTS, LOOKS, POPULAR, UNPOPULAR, VERDICTS


class LookSpace:
    def __init__(self, phrases: Phrases) -> None:
        def rows(texts: Iterable[str]) -> Rows:
            return np.array([phrases[text] for text in texts], np.float32)

        self._any_text = rows(LOOKS).mean(axis=0)
        self.looks = self.directions(rows(LOOKS))
        sides = (*VERDICTS, (POPULAR, UNPOPULAR))
        self.merits = unit(np.array([rows(good).mean(axis=0) - rows(bad).mean(axis=0) for good, bad in sides]))
        self.appeal = unit(unit(self.merits[:-1].sum(axis=0)) + self.merits[-1])
        """The direction of what most people like."""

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
        return places, unit(products(rows, self.looks)) if len(places) else rows


def of(phrases: Phrases) -> LookSpace | None:
    """None until the whole vocabulary is encoded."""
    return LookSpace(phrases) if all(text in phrases for text in FIXED_TEXTS) else None
