"""What a filter leaves of a session, picture by picture."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import groupby
from typing import NamedTuple

from ..model.feedback import Verdict
from ..model.picture import Picture
from ..model.priority import yielding
from ..model.session import Prompt, Run, Session, memoized
from ..store import picture_files
from ..store.stored_session import StoredSession

_ACCENTS = re.compile("[\u0300-\u036f]")
_BETWEEN_WORDS = re.compile(r"[\s,.;:!?\"()\[\]“”、。]+")


class Entry(NamedTuple):
    """A picture, or a prompt that has none."""

    run: Run
    prompt: Prompt
    picture: Picture | None
    predicted: float | None = None

    @property
    def verdict(self) -> Verdict:
        return self.prompt.feedback.verdict(self.picture.number) if self.picture else Verdict(self.prompt.rating)


@dataclass(frozen=True)
class Filter:
    query: str = ""
    stars: frozenset[int] = frozenset()
    flawed: bool = False
    imported: bool | None = None
    """Only imported runs, only the artist's own, or both."""

    @cached_property
    def words(self) -> list[str]:
        return [word for word in _BETWEEN_WORDS.split(_folded(self.query)) if word]

    @property
    def narrows(self) -> bool:
        return bool(self.words or self.stars or self.flawed)

    def passes(self, verdict: Verdict) -> bool:
        if not self.stars and not self.flawed:
            return True
        return self.flawed if verdict.flawed else verdict.rating in self.stars

    def runs(self, session: Session) -> list[Run]:
        """Newest first."""
        return [run for run in session.runs.values() if self.imported in (None, run.imported)][::-1]


def entries(stored: StoredSession, wanted: Filter) -> list[Entry]:
    """The newest run's first."""
    runs = wanted.runs(stored.load())
    if not wanted.passes(Verdict()):
        runs = [run for run in runs if run.feedback]
    return [entry for run in yielding(runs) for entry in _entries_in(stored, run, wanted)]


def by_run(found: Sequence[Entry]) -> list[list[Entry]]:
    return [list(together) for _, together in groupby(found, lambda entry: entry.run.number)]


def _entries_in(stored: StoredSession, run: Run, wanted: Filter) -> list[Entry]:
    """Each page of a search asks the same again, so a run remembers its last answer."""
    catalogue = picture_files.catalogue(stored, run)
    question, known = (wanted, catalogue), run.memo.get(_entries_in)
    if known is None or known[0] != question:
        known = run.memo[_entries_in] = (question, list(_matches(run, catalogue, wanted)))
    return known[1]


def _matches(run: Run, catalogue: Mapping[int, Sequence[Picture]], wanted: Filter) -> Iterator[Entry]:
    for prompt, text in zip(run.prompts, _searchable(run) if wanted.words else [""] * len(run.prompts), strict=True):
        lacking = [word for word in wanted.words if word not in text]
        for picture in catalogue.get(prompt.number) or [None]:
            names = _folded_names(tuple(picture.record.recipe.names)) if picture and lacking else ""
            if all(word in names for word in lacking) and wanted.passes((entry := Entry(run, prompt, picture)).verdict):
                yield entry


@lru_cache(maxsize=1024)
def _folded_names(names: tuple[str, ...]) -> str:
    return _folded("\n".join(names))


def _folded(text: str) -> str:
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    return unicodedata.normalize("NFC", bare).casefold().replace("’", "'")


@memoized
def _searchable(run: Run) -> list[str]:
    return [_folded(f"{prompt.text}\n{prompt.feedback.notes}\n{run.model}") for prompt in run.prompts]
