"""A session as immutable values. A change makes a new Session that shares every untouched Run."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime, timezone
from functools import wraps
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar

from .errors import Conflict, NotFound
from .feedback import NO_FEEDBACK, Feedback
from .picture import Picture
from .priority import yielding
from .recipe import Recipe


class Prompt(NamedTuple):
    run: int
    number: int
    text: str
    feedback: Feedback = NO_FEEDBACK
    rating: int = 0
    """The stars that it shows. In `judged`, the artist's own where there are any."""
    judged_at: float = 0
    imported: bool = False
    came_rated: bool = False
    """All its stars came with an import."""


class Focus(NamedTuple):
    """What the artist wants more of in the next run."""

    run: int
    run_id: str
    prompt: int
    picture: int | None


class Parent(NamedTuple):
    """A session whose taste another starts from."""

    name: str
    identity: str
    """It is followed through a rename, and is not confused with a later session of the same name."""


def created_now() -> str:
    return datetime.now(timezone.utc).isoformat(timespec="seconds")


@dataclass(frozen=True)
class Run:
    number: int
    id: str
    """Unlike the number, never used again after a reset."""
    reply: str = ""
    summary: str = ""
    texts: tuple[str, ...] = ()
    feedback: Mapping[int, Feedback] = field(default_factory=dict)
    created: str = ""
    seeds: tuple[str, ...] = ()
    model: str = ""
    """Format 1 kept these two for a whole run. Each picture now has its recipe."""
    dropped: bool = False
    """The Writer's window has passed: only the prompts with feedback are left."""
    imported: bool = False
    """Made of old picture files. Stars that came with them have no time."""
    unknown: Mapping[str, Any] = field(default_factory=dict)
    unknown_feedback: Mapping[str, Any] = field(default_factory=dict)
    memo: dict[object, Any] = field(default_factory=dict, init=False, compare=False, repr=False)

    @property
    def prompts(self) -> list[Prompt]:
        return _prompts(self)

    def feedback_on(self, prompt: int) -> Feedback:
        return self.feedback.get(prompt, NO_FEEDBACK)

    def with_feedback(self, prompt: int, feedback: Feedback) -> Run:
        if feedback == self.feedback_on(prompt):
            return self
        return replace(self.widened(prompt), feedback={**self.feedback, prompt: feedback})

    def recipe_of(self, picture: Picture) -> Recipe:
        """For a picture from format 1, what the run tells of it: its model, and its seed if there was only one."""
        if picture.record.pixels:
            return picture.record.recipe
        seed = int(self.seeds[0]) if len(self.seeds) == 1 and re.fullmatch("-?[0-9]{1,20}", self.seeds[0]) else None
        return Recipe(seed, {"model": self.model} if self.model else {})

    def widened(self, count: int) -> Run:
        """Make room for `count` prompts. Those without a text of their own stand for the whole reply."""
        missing = count - len(self.texts)
        return replace(self, texts=self.texts + (self.reply,) * missing) if missing > 0 else self


@dataclass(frozen=True)
class Session:
    run_count: int = 0
    """The highest run number given out since the last reset."""
    runs: Mapping[int, Run] = field(default_factory=dict)
    """By number, oldest first."""
    rules: tuple[str, ...] = ()
    dismissed: tuple[str, ...] = ()
    everywhere: tuple[str, ...] = ()
    """The rules that pass to sessions that inherit from this one."""
    parents: tuple[Parent, ...] = ()
    focus: Focus | None = None
    unknown: Mapping[str, Any] = field(default_factory=dict)
    unknown_feedback: Mapping[str, Any] = field(default_factory=dict)
    identity: str = field(default="", compare=False)
    """Unlike its name, this stays through a rename or the trash. Empty, as is the version, when there is no file."""
    version: str = field(default="", compare=False)
    """Differs for every state of the file."""
    size: int = field(default=0, compare=False)
    """The file's bytes, as a measure of the memory that the session takes."""
    memo: dict[object, Any] = field(default_factory=dict, init=False, compare=False, repr=False)

    @property
    def latest(self) -> Run | None:
        """The artist's own newest run. An imported one only if there is no other."""
        own = next((run for run in reversed(list(self.runs.values())) if not run.imported), None)
        return own or self.runs.get(max(self.runs, default=0))

    @property
    def shared_rules(self) -> list[str]:
        return [rule for rule in self.rules if rule in self.everywhere]

    @property
    def focused(self) -> Focus | None:
        """The focus, unless its run is gone."""
        run = self.focus and self.runs.get(self.focus.run)
        return self.focus if self.focus and run and run.id == self.focus.run_id else None

    def run(self, number: int, run_id: str | None = None) -> Run:
        run = self.runs.get(number)
        if run_id is not None and (run is None or run.id != run_id):
            raise Conflict(f"That run {number} has been reset or deleted. Restore it from the trash to change it.")
        if run is None:
            raise NotFound(f"The session has no run {number}. Choose one from its history.")
        return run

    def holds(self, run: Run) -> bool:
        return run.number in self.runs and self.runs[run.number].id == run.id

    def with_run(self, run: Run) -> Session:
        if self.runs.get(run.number) is run:
            return self
        runs = {**self.runs, run.number: run}
        if run.number not in self.runs and run.number <= self.run_count:
            runs = dict(sorted(runs.items()))
        return replace(self, runs=runs, run_count=max(self.run_count, run.number))

    def without_run(self, number: int) -> Session:
        return replace(self, runs={n: run for n, run in self.runs.items() if n != number})

    def newest_first(self) -> Iterator[Prompt]:
        """The prompts that were made in this session, and so no imported one."""
        for run in reversed(list(self.runs.values())):
            if not run.imported:
                yield from reversed(run.prompts)


Owner = TypeVar("Owner", Run, Session)
Result = TypeVar("Result")


def memoized(derive: Callable[[Owner], Result]) -> Callable[[Owner], Result]:
    """Compute once for each Run or Session, so that a change to one run costs one run's work."""

    @wraps(derive)
    def cached(owner: Owner) -> Result:
        if derive not in owner.memo:
            owner.memo[derive] = derive(owner)
        return owner.memo[derive]

    return cached


@memoized
def _prompts(run: Run) -> list[Prompt]:
    shown = [(n, text) for n, text in enumerate(run.texts, 1) if not run.dropped or n in run.feedback]
    return [_prompt(run, number, text) for number, text in shown]


def _prompt(run: Run, number: int, text: str) -> Prompt:
    given = run.feedback_on(number)
    stars = given.stars
    came = bool(stars) and not given.own_stars(run.imported)
    return Prompt(run.number, number, text, given, stars, given.judged_at, run.imported, came)


@memoized
def judged(session: Session) -> list[Prompt]:
    """The prompts that have stars, a note or a flawed picture, the most recently rated first."""
    prompts = [prompt for run in yielding(session.runs.values()) for prompt in judged_in(run)]
    prompts.sort(key=attrgetter("judged_at"))
    return prompts[::-1]


@memoized
def own_judged(session: Session) -> list[Prompt]:
    return [prompt for prompt in judged(session) if not prompt.came_rated]


@memoized
def came_rated(session: Session) -> list[Prompt]:
    """Shuffled, and always alike: the first few are a fair sample, which hardly changes as an import goes on."""
    return sorted((prompt for prompt in judged(session) if prompt.came_rated), key=lambda prompt: hash(prompt[:2]))


@memoized
def judged_in(run: Run) -> list[Prompt]:
    prompts = (prompt for prompt in run.prompts if prompt.feedback.given or prompt.feedback.has_flawed)
    return [one if one.came_rated else one._replace(rating=one.feedback.own_stars(run.imported)) for one in prompts]


def best_first(session: Session, min_rating: int) -> Iterator[Prompt]:
    """The prompts with at least `min_rating` stars: most stars first, then most recently rated.

    Those whose stars came with an import follow all the others.
    """
    for group in (own_judged, came_rated):
        prompts = [prompt for prompt in group(session) if prompt.rating >= min_rating]
        yield from sorted(prompts, key=attrgetter("rating"), reverse=True)
