"""Looking back over a session: search, the trend of its ratings, what is unrated, and prompts that repeat."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import accumulate
from statistics import fmean
from typing import NamedTuple

from ..learning import repeats as likeness
from ..model.feedback import Verdict
from ..model.priority import yielding
from ..model.session import Prompt, Run, Session, memoized
from ..store import picture_files
from ..store.stored_session import StoredSession

TREND_POINTS = 100
_ACCENTS = re.compile("[\u0300-\u036f]")
_BETWEEN_WORDS = re.compile(r"[\s,.;:!?\"()\[\]“”、。]+")


class Match(NamedTuple):
    prompt: Prompt
    pictures: Collection[int] | None = None
    """Those that match. None if all do."""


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
            catalogue = _catalogue(stored, run) if catalogue is None else catalogue
            if pictures := catalogue.get(prompt.number):
                named = (number for number, names in pictures.items() if all(word in names for word in lacking))
                if numbers := [number for number in named if wanted.passes(feedback.verdict(number))]:
                    yield Match(prompt, numbers)
                continue
        if as_a_whole:
            yield Match(prompt)


def _catalogue(stored: StoredSession, run: Run) -> dict[int, dict[int, str]]:
    """By prompt and picture, the names of its model and LoRAs. It is read again only when the pictures change."""
    stamp = picture_files.stamp(stored, run.number)
    known = run.memo.get(_catalogue)
    if known is None or known[0] != stamp:
        listing = picture_files.RunFolder(stored, run.number).pictures() if stamp else {}
        names = {
            prompt: {one.number: _folded("\n".join(one.record.recipe.names)) for one in pictures}
            for prompt, pictures in listing.items()
        }
        known = run.memo[_catalogue] = (stamp, names)
    return known[1]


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
    return [Point(runs[0][0], runs[-1][0], fmean(s for _, stars in runs for s in stars)) for runs in stretches]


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
    catalogue = _catalogue(stored, run) if prompts else {}
    for prompt in prompts:
        verdicts = {number: prompt.feedback.verdict(number) for number in catalogue.get(prompt.number, ())}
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


@memoized
def _sketches(run: Run) -> bytes:
    return likeness.sketches(prompt.text for prompt in run.prompts)
