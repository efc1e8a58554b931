"""History in an order other than time: the most promising, the most like one picture, the nearest to a meaning."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ..learning import similarity
from ..learning.examples import Candidate
from ..model.errors import Conflict, NotFound
from ..model.picture import Picture
from ..model.priority import yielding
from ..model.session import Prompt, Run
from ..nodes import lessons, sight
from ..nodes.studio import Studio
from ..store import picture_files
from ..store.stored_session import StoredSession
from . import history

AT_ONCE = 250
MOST_PREDICTED = 1000
"""The newest, unrated ones first. Older ones follow them in order of time."""
NO_ENCODER = "That needs the encoder. Download it in the panel's Taste tab, and give it a moment to look."


class Entry(NamedTuple):
    run: Run
    prompt: Prompt
    picture: Picture | None
    predicted: float | None = None


class Ranking:
    def __init__(self, studio: Studio, stored: StoredSession, wanted: history.Filter) -> None:
        self._studio, self._stored, self._wanted = studio, stored, wanted
        self._session = stored.load()
        self._learned = lessons.learned(stored, self._session, studio.sight)

    def promising(self) -> list[Entry]:
        """What is still to be rated comes first, and flawed renders last."""
        entries = sorted(self._entries(self._wanted), key=_standing)
        if not self._learned.predictor.knows_anything:
            return entries
        first, rest = entries[:MOST_PREDICTED], entries[MOST_PREDICTED:]
        parts = (self._candidates(first[start : start + AT_ONCE]) for start in yielding(range(0, len(first), AT_ONCE)))
        predicted = [stars for part in parts for stars in self._learned.predictor.predict(part)[0].tolist()]
        first = [entry._replace(predicted=stars) for entry, stars in zip(first, predicted, strict=True)]
        return sorted(first, key=lambda entry: (_standing(entry), -(entry.predicted or 0))) + rest

    def similar(self, run: int, prompt: int, number: int) -> list[Entry]:
        pictures = picture_files.catalogue(self._stored, self._session.run(run)).get(prompt, ())
        picture = next((one for one in pictures if one.number == number), None)
        if picture is None:
            raise NotFound(f"Run {run}, prompt {prompt} has no image {number}. Choose another.")
        vector = self._vector(sight.of_picture(picture))
        entries = self._entries(self._wanted)
        candidates = self._candidates(entries)
        return [entries[at] for at in similarity.similar_pictures(vector, [one.picture for one in candidates])]

    def meaning(self) -> list[Entry]:
        vector = self._vector(sight.of_text(self._wanted.query.strip()))
        entries = self._entries(replace(self._wanted, query=""))
        candidates = self._candidates(entries)
        return [entries[at] for at in similarity.search(vector, candidates, self._learned.phrases)]

    def _vector(self, subject: sight.Subject) -> sight.Vector:
        seeing = self._studio.sight
        if seeing.is_ready and seeing.lacking([subject]):
            seeing.encode([subject])
        if (vector := seeing.vector(subject)) is None:
            raise Conflict(NO_ENCODER)
        return vector

    def _entries(self, wanted: history.Filter) -> list[Entry]:
        """One for each matching picture, and for each matching prompt that has none."""
        entries: list[Entry] = []
        for run, matches in yielding(history.search(self._stored, wanted)):
            catalogue = picture_files.catalogue(self._stored, run)
            for match in history.all_of(run, matches):
                entries += (Entry(run, match.prompt, one) for one in match.among(catalogue) or [None])
        return entries

    def _candidates(self, entries: Sequence[Entry]) -> list[Candidate]:
        return [self._learned.candidate(one.run, one.prompt.text, one.picture) for one in yielding(entries)]


def _standing(entry: Entry) -> tuple[bool, bool]:
    """Whether it is flawed, and whether it is rated."""
    verdict = entry.picture and entry.prompt.feedback.verdict(entry.picture.number)
    return (verdict.flawed, bool(verdict.rating)) if verdict else (False, bool(entry.prompt.rating))
