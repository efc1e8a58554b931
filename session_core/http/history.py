"""Looking back over a session: the trend of its ratings, what is unrated, and prompts that repeat."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, islice
from typing import NamedTuple

import numpy as np

from ..learning import repeats as likeness
from ..learning import similarity
from ..model.feedback import Verdict
from ..model.priority import yielding
from ..model.session import Prompt, Run, Session, memoized
from ..nodes import sight
from ..nodes.sight import Sight
from ..store import picture_files
from ..store.stored_session import StoredSession

TREND_POINTS = 100
REWORDED_AMONG = 2000
"""Rewordings are looked for among this many of the latest prompts."""


class Point(NamedTuple):
    first_run: int
    last_run: int
    mean: float


@memoized
def trend(session: Session) -> list[Point]:
    """The mean rating of each rated run, or of each stretch of runs in a long session. Imports are no progress."""
    own = (run for run in session.runs.values() if not run.imported)
    rated = [(run.number, stars) for run in yielding(own) if (stars := _stars(run))]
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
    """The first unrated picture, or prompt without one, after this place, wrapping round to the oldest.

    The artist's own runs go before imported ones, unless the place is in one of those.
    """
    runs = stored.load().runs
    in_import = after[0] in runs and runs[after[0]].imported
    kinds = (
        [run for run in runs.values() if not run.dropped and run.imported == k] for k in (in_import, not in_import)
    )
    return next(filter(None, (_next_among(stored, kind, after) for kind in kinds)), None)


def _next_among(stored: StoredSession, runs: list[Run], after: Place) -> Place | None:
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
    found = {prompt.number: earlier.repeated_by(prompt.text) for prompt in yielding(run.prompts) if prompt.text}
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
