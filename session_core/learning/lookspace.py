"""Pictures and prompts in one space: how much each has of every look in the vocabulary. Pure."""

from collections.abc import Sequence

from .examples import Candidate
from .vectors import Phrases, Placed, Rows, stacked, unit
from .vocabulary import APPEALING, LOOKS, UNAPPEALING


class LookSpace:
    def __init__(self, phrases: Phrases) -> None:
        _, rows = stacked([phrases[phrase] for phrase in LOOKS])
        self._any_text = rows.mean(axis=0)
        self.looks = self.directions(rows)
        good, bad = (stacked([phrases[text] for text in texts])[1].mean(axis=0) for texts in (APPEALING, UNAPPEALING))
        self.appeal = unit(good - bad)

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
    return LookSpace(phrases) if all(text in phrases for text in (*LOOKS, *APPEALING, *UNAPPEALING)) else None
