"""Looking back over a session: search, the trend of its ratings, what is unrated, and prompts that repeat."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, islice
from typing import NamedTuple

import numpy as np

from ..learning import repeats as likeness
from ..learning import similarity
from ..model.feedback import Verdict
from ..model.picture import Picture
from ..model.priority import yielding
from ..model.session import Prompt, Run, Session, memoized
from ..nodes import sight
from ..nodes.sight import Sight
from ..store import picture_files
from ..store.stored_session import StoredSession

TREND_POINTS = 100
REWORDED_AMONG = 2000
"""Rewordings are looked for among this many of the latest prompts."""
_ACCENTS = re.compile("[\u0300-\u036f]")
_BETWEEN_WORDS = re.compile(r"[\s,.;:!?\"()\[\]“”、。]+")


class Match(NamedTuple):
    prompt: Prompt
    pictures: Collection[int] | None = None
    """Those that match. None if all do."""

    def among(self, listing: Mapping[int, Sequence[Picture]]) -> list[Picture]:
        pictures = listing.get(self.prompt.number, ())
        return [picture for picture in pictures if self.pictures is None or picture.number in self.pictures]


def all_of(run: Run, matches: list[Match] | None) -> list[Match]:
    return list(map(Match, run.prompts)) if matches is None else matches


@dataclass(frozen=True)
class Filter:
    query: str = ""
    stars: Collection[int] = ()
    flawed: bool = False

    def passes(self, verdict: Verdict) -> bool:
        if not self.stars and not self.flawed:
            return True
        return self.flawed if verdict.flawed else verdict.rating in self.stars


def search(stored: StoredSession, wanted: Filter) -> list[tuple[Run, list[Match] | None]]:
    """The runs, newest first, each with what matches in it; None where there is no filter."""
    runs = list(stored.load().runs.values())[::-1]
    words = [word for word in _BETWEEN_WORDS.split(_folded(wanted.query)) if word]
    if not (words or wanted.stars or wanted.flawed):
        return [(run, None) for run in runs]
    return [(run, found) for run in yielding(runs) if (found := list(_matches(stored, run, words, wanted)))]


def _matches(stored: StoredSession, run: Run, words: list[str], wanted: Filter) -> Iterator[Match]:
    catalogue = None
    for prompt, text in zip(run.prompts, _searchable(run) if words else [""] * len(run.prompts), strict=True):
        lacking, feedback = [word for word in words if word not in text], prompt.feedback
        as_a_whole = not lacking and wanted.passes(Verdict(prompt.rating))
        if lacking or feedback.pictures is not None:
            catalogue = picture_files.catalogue(stored, run) if catalogue is None else catalogue
            if pictures := catalogue.get(prompt.number):
                names = {one.number: _folded_names(tuple(one.record.recipe.names)) for one in pictures}
                named = (number for number in names if all(word in names[number] for word in lacking))
                if numbers := [number for number in named if wanted.passes(feedback.verdict(number))]:
                    yield Match(prompt, numbers)
                continue
        if as_a_whole:
            yield Match(prompt)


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


class Point(NamedTuple):
    first_run: int
    last_run: int
    mean: float


@memoized
def trend(session: Session) -> list[Point]:
    """The mean rating of each rated run, or of each stretch of runs in a long session."""
    rated = [(run.number, stars) for run in yielding(session.runs.values()) if (stars := _stars(run))]
    step = -(-len(rated) // TREND_POINTS) or 1
    stretches = (rated[start : start + step] for start in range(0, len(rated), step))
    return [
        Point(runs[0][0], runs[-1][0], float(np.mean([s for _, stars in runs for s in stars]))) for runs in stretches
    ]


@memoized
def _stars(run: Run) -> list[int]:
    return [prompt.rating for prompt in run.prompts if prompt.rating]


Place = tuple[int, int, int]
"""Run, prompt and picture. -1 stands for a prompt that has no picture."""


def next_unrated(stored: StoredSession, after: Place) -> Place | None:
    """The first unrated picture, or prompt without one, after this place, wrapping round to the oldest."""
    runs = [run for run in stored.load().runs.values() if not run.dropped]
    later = (place for run in yielding(runs) if run.number >= after[0] for place in _unrated(stored, run))
    earlier = (place for run in yielding(runs) if run.number <= after[0] for place in _unrated(stored, run))
    return next((place for place in later if place > after), None) or next(earlier, None)


def _unrated(stored: StoredSession, run: Run) -> Iterator[Place]:
    prompts = [prompt for prompt in run.prompts if not prompt.rating or prompt.feedback.pictures is not None]
    catalogue = picture_files.catalogue(stored, run) if prompts else {}
    for prompt in prompts:
        verdicts = {one.number: prompt.feedback.verdict(one.number) for one in catalogue.get(prompt.number, ())}
        for number, verdict in (verdicts or {-1: Verdict(prompt.rating)}).items():
            if not verdict.rating and not verdict.flawed:
                yield run.number, prompt.number, number


def repeats(session: Session, run: Run) -> dict[int, Prompt]:
    """For each prompt of `run` that nearly repeats one of an earlier run, the most similar one."""
    runs = [other for other in session.runs.values() if other.number < run.number]
    sketches = [_sketches(other) for other in yielding(runs)]
    ends = list(accumulate(len(sketch) // likeness.SKETCH_BYTES for sketch in sketches))

    def prompt_at(at: int) -> Prompt:
        which = bisect_right(ends, at)
        return runs[which].prompts[at - ends[which]]

    earlier = likeness.Earlier(b"".join(sketches), lambda at: prompt_at(at).text)
    found = {prompt.number: earlier.repeated_by(prompt.text) for prompt in yielding(run.prompts)}
    return {number: prompt_at(at) for number, at in found.items() if at is not None}


def rewordings(session: Session, run: Run, seeing: Sight) -> dict[int, Prompt]:
    """The same, for prompts that say it in other words."""
    if not seeing.cache.stamp():
        return {}
    before = (prompt for prompt in session.newest_first() if prompt.run < run.number and prompt.text)
    earlier = list(islice(before, REWORDED_AMONG))
    meanings = [seeing.vector(sight.of_text(prompt.text)) for prompt in yielding(earlier)]
    own = {prompt.number: seeing.vector(sight.of_text(prompt.text)) for prompt in run.prompts}
    found = {number: similarity.rewordings(vector, meanings) for number, vector in own.items() if vector is not None}
    return {number: earlier[places[0]] for number, places in found.items() if places}


@memoized
def _sketches(run: Run) -> bytes:
    return likeness.sketches(prompt.text for prompt in run.prompts)
