"""Looking back over a session: search, the trend of its ratings, and prompts that repeat. Pure."""

import unicodedata
from collections.abc import Collection
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..model.session import Prompt, Run, Session, memoized
from ..text import phrases

NEAR_REPEAT = 0.75
TREND_POINTS = 100


def search(session: Session, query: str, stars: Collection[int]) -> list[tuple[Run, list[Prompt]]]:
    """The runs, newest first, with their prompts that hold every word of `query` and have one of `stars`."""
    words = _folded(query).split()
    found: list[tuple[Run, list[Prompt]]] = []
    for run in reversed(list(session.runs.values())):
        prompts = run.prompts
        if words:
            prompts = [
                p for p, text in zip(prompts, _searchable(run), strict=True) if all(map(text.__contains__, words))
            ]
        prompts = [prompt for prompt in prompts if prompt.feedback.rating in stars] if stars else prompts
        if prompts or not (words or stars):
            found.append((run, prompts))
    return found


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


@memoized
def _searchable(run: Run) -> list[str]:
    return [_folded(f"{prompt.text}\n{prompt.feedback.notes}") for prompt in run.prompts]


class Point(NamedTuple):
    first_run: int
    last_run: int
    mean: float


@memoized
def trend(session: Session) -> list[Point]:
    """The mean rating of each rated run, or of each stretch of runs in a long session."""
    rated = [(n, stars) for n, run in session.runs.items() if (stars := _stars(run))]
    step = -(-len(rated) // TREND_POINTS) or 1
    stretches = (rated[start : start + step] for start in range(0, len(rated), step))
    return [Point(runs[0][0], runs[-1][0], fmean(s for _, stars in runs for s in stars)) for runs in stretches]


@memoized
def _stars(run: Run) -> list[int]:
    return [feedback.rating for feedback in run.feedback.values() if feedback.rating]


def next_unrated(session: Session, run: int, number: int) -> Prompt | None:
    """The first unrated prompt after this one, wrapping round to the oldest."""
    unrated = [p for r in session.runs.values() if not r.dropped for p in r.prompts if not p.feedback.rating]
    later = (prompt for prompt in unrated if (prompt.run, prompt.number) > (run, number))
    return next(later, unrated[0] if unrated else None)


def repeats(session: Session, run: Run) -> dict[int, Prompt]:
    """For each prompt of `run` that nearly repeats one of an earlier run, the most similar one."""
    earlier = [other for other in session.runs.values() if other.number < run.number and other.prompts]
    prompts = [prompt for other in earlier for prompt in other.prompts]
    if not prompts:
        return {}
    rows = [row for other in earlier for row in _word_keys(other)]
    keys, owners = np.concatenate(rows), np.repeat(np.arange(len(rows)), [len(row) for row in rows])

    def how_many_of(words: NDArray[np.int64]) -> NDArray[np.intp]:
        return np.bincount(owners[np.isin(keys, words)], minlength=len(rows))

    # Words that nearly every prompt has say nothing about two of them.
    recent, counts = np.unique(np.concatenate(rows[-40:]), return_counts=True)
    stock = recent[counts >= max(4, 0.9 * len(rows[-40:]))]
    sizes = np.bincount(owners, minlength=len(rows)) - how_many_of(stock)
    by_text = {prompt.text: prompt for prompt in prompts if prompt.text}
    found: dict[int, Prompt] = {}
    for prompt, row in zip(run.prompts, _word_keys(run), strict=True):
        own = np.setdiff1d(row, stock)
        shared = how_many_of(own)
        similarity = shared / np.maximum(sizes + len(own) - shared, 1)
        closest = len(prompts) - 1 - int(similarity[::-1].argmax())
        if match := by_text.get(prompt.text) or (prompts[closest] if similarity[closest] >= NEAR_REPEAT else None):
            found[prompt.number] = match
    return found


@memoized
def _word_keys(run: Run) -> list[NDArray[np.int64]]:
    return [np.fromiter(map(hash, phrases.content_words(prompt.text)), np.int64) for prompt in run.prompts]
