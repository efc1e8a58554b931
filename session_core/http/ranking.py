"""History in an order other than time: by promise, by what a rating would teach, by likeness, by meaning."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ..learning import asking, similarity
from ..learning.examples import Candidate
from ..model.errors import Conflict, NotFound
from ..model.feedback import NO_VERDICT
from ..model.priority import yielding
from ..nodes import lessons, sight
from ..nodes.studio import Studio
from ..store import picture_files
from ..store.stored_session import StoredSession
from . import search
from .search import Entry

AT_ONCE = 250
MOST_PREDICTED = 1000
"""Only this many are put in order by a prediction. The rest follow them."""
NO_ENCODER = "That needs the encoder. Download it in the panel's Taste tab, and give it a moment to look."

Order = Callable[[list[Entry]], list[Entry]]


class Ranking:
    def __init__(self, studio: Studio, stored: StoredSession, wanted: search.Filter) -> None:
        self._studio, self._stored, self._wanted = studio, stored, wanted
        self._session = stored.load()
        self._learned = lessons.learned(stored, self._session, studio.sight)

    def promising(self) -> list[Entry]:
        """What is still to be rated comes first, and flawed renders last."""
        return self._ranked(("promising", self._learned.predictor), self._wanted, self._by_promise)

    def informative(self) -> list[Entry]:
        """Only what is still to be rated."""
        return self._ranked(("informative", self._learned.predictor), self._wanted, self._by_lesson)

    def similar(self, run: int, prompt: int, number: int) -> list[Entry]:
        pictures = picture_files.catalogue(self._stored, self._session.run(run)).get(prompt, ())
        picture = next((one for one in pictures if one.number == number), None)
        if picture is None:
            raise NotFound(f"Run {run}, prompt {prompt} has no image {number}. Choose another.")
        vector = self._vector(sight.of_picture(picture))

        def order(entries: list[Entry]) -> list[Entry]:
            seen = [
                one.picture and self._studio.sight.vector(sight.of_picture(one.picture)) for one in yielding(entries)
            ]
            return [entries[at] for at in similarity.similar_pictures(vector, seen)]

        return self._ranked(picture, self._wanted, order)

    def meaning(self) -> list[Entry]:
        subject = sight.of_text(self._wanted.query.strip())
        vector = self._vector(subject)

        def order(entries: list[Entry]) -> list[Entry]:
            return [entries[at] for at in similarity.search(vector, self._candidates(entries), self._learned.phrases)]

        return self._ranked(subject, replace(self._wanted, query=""), order)

    def _ranked(self, by: object, wanted: search.Filter, order: Order) -> list[Entry]:
        """Each page asks the same again, so the session remembers its last ranking."""
        entries = search.entries(self._stored, wanted)
        question, known = (by, self._studio.sight.cache.stamp(), entries), self._session.memo.get(Ranking)
        if known is None or known[0] != question:
            known = self._session.memo[Ranking] = (question, order(entries))
        return known[1]

    def _by_promise(self, entries: list[Entry]) -> list[Entry]:
        entries = sorted(entries, key=_standing)
        if not self._learned.predictor.knows_anything:
            return entries
        first, rest = entries[:MOST_PREDICTED], entries[MOST_PREDICTED:]
        parts = (self._candidates(first[start : start + AT_ONCE]) for start in yielding(range(0, len(first), AT_ONCE)))
        predicted = [stars for part in parts for stars in self._learned.predictor.predict(part)[0].tolist()]
        first = [entry._replace(predicted=stars) for entry, stars in zip(first, predicted, strict=True)]
        return sorted(first, key=lambda entry: (_standing(entry), -(entry.predicted or 0))) + rest

    def _by_lesson(self, entries: list[Entry]) -> list[Entry]:
        """Chosen from all over a library, always alike, and first among the pictures that the encoder has seen."""
        unrated = [entry for entry in yielding(entries) if not any(_standing(entry))]
        encoded = self._studio.sight.cache.keys()

        def precedence(one: Entry) -> tuple[bool, int]:
            seen = encoded and one.picture and sight.of_picture(one.picture).key in encoded
            return not seen, hash((one.run.number, one.prompt.number, one.picture.number if one.picture else 0))

        unrated.sort(key=precedence)
        first, rest = unrated[:MOST_PREDICTED], unrated[MOST_PREDICTED:]
        return [first[at] for at in asking.order(self._candidates(first), self._learned.predictor)] + rest

    def _vector(self, subject: sight.Subject) -> sight.Vector:
        seeing = self._studio.sight
        if seeing.is_ready and seeing.lacking([subject]):
            seeing.encode([subject])
        if (vector := seeing.vector(subject)) is None:
            raise Conflict(NO_ENCODER)
        return vector

    def _candidates(self, entries: Sequence[Entry]) -> list[Candidate]:
        return [self._learned.candidate(one.run, one.prompt.text, one.picture) for one in yielding(entries)]


def _standing(entry: Entry) -> tuple[bool, bool]:
    """Whether it is flawed, and whether it is rated."""
    verdict = entry.verdict if entry.run.feedback else NO_VERDICT
    return verdict.flawed, bool(verdict.rating)
