"""What has been learned -> the system prompt, within a token budget. Pure. docs/taste.md measures the wording."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from operator import attrgetter

from ..model import limits
from ..model.feedback import DISLIKED, LIKED
from ..model.session import Prompt
from ..text import phrases, tokens
from . import taste, wishes
from .gists import Gists
from .guesses import GUESSED
from .looks import Look

DIRECTIONS = ("balanced", "explore", "refine", "continue")
RECENT = 24
"""What sets a prompt apart is judged against so many of the latest, and of the best."""
MOST_DISLIKED = 6
EXPLORING_EXAMPLES = 2
MOST_REPEATS = 200
MISSES = 12
"""A section is closed once this many of its items have not fitted."""


@dataclass(frozen=True)
class Options:
    token_budget: int = 1000
    direction: str = "balanced"
    base_prompt: str = ""
    prompts_per_run: int = 0
    inherit_from: str = ""

    def __post_init__(self) -> None:
        limits.number(self.token_budget, "token_budget", 0, limits.TOKEN_BUDGET)
        limits.number(self.prompts_per_run, "prompts_per_run", 0, limits.PROMPTS_PER_RUN)
        limits.text(self.inherit_from, "inherit_from", limits.NOTE_CHARACTERS)
        limits.choice(self.direction, "direction", DIRECTIONS)
        limits.text(self.base_prompt, "base_prompt", limits.RUN_CHARACTERS)


@dataclass(frozen=True)
class Lessons:
    taste: taste.Taste
    rules: Sequence[str]
    judged: Sequence[Prompt]
    """With stars or a note, the most recently rated first."""
    best: Sequence[Prompt]
    made: Callable[[], Iterable[Prompt]]
    """Every prompt, newest first."""
    made_count: int
    looks: Sequence[Look] = ()


@dataclass(frozen=True)
class Briefing:
    text: str
    tokens: int
    """Estimated, without the base prompt."""
    left_out: dict[str, int]


@dataclass(frozen=True)
class Wording:
    heading: str
    separator: str = "\n- "


WORDING = {
    "tried": Wording("Scenes already made, so choose others:"),
    "worst": Wording("The artist disliked prompts with:"),
    "best": Wording("Prompts the artist loved. Match their style, not their subjects:"),
    "notes": Wording("The artist's notes:"),
    "avoid": Wording("Never use:", ", "),
    "direction": Wording("", ""),
    "looks": Wording("The look to aim for:", "; "),
    "replicate": Wording("Use these exact words:", ", "),
    "experiment": Wording("", ""),
    "rules": Wording("Always follow these rules:"),
}
"""The sections, in the order they are read."""

_REFINING = {"best": Wording("Prompts the artist loved:")}
_ALTERNATIVES = {"replicate": Wording("In each prompt, use the exact words of just one of these lines:")}
REQUESTS = {
    "balanced": "Do not copy or reword any prompt above. Invent a completely different scene.",
    "explore": "Do not copy or reword any prompt above. Move to entirely new subjects and places.",
    "refine": "Write close variations of the prompts the artist loved, changing a few details.",
    "continue": "Keep the same subject and characters, described in the same words, and put them in a new scene.",
}
EXPERIMENT = "If you write three or more prompts, let the last one try a new look instead."

_OPENING = (("replicate", 3), ("looks", 4), ("avoid", 3), ("notes", 2))
_TRAITS = (("replicate", 1), ("looks", 1), ("avoid", 1))
_ROUND = {
    "balanced": (("best", 1), ("worst", 1), ("tried", 4), ("notes", 2), *_TRAITS),
    "refine": (("best", 2), ("notes", 2), ("worst", 1), ("tried", 1), *_TRAITS),
    "continue": (("best", 1), ("tried", 4), ("notes", 2), ("worst", 1), *_TRAITS),
    "explore": (("tried", 8), ("notes", 2), ("worst", 1), *_TRAITS, ("best", 1)),
}
"""After the rules and the opening, sections take turns at the budget, this many items a turn."""

_estimate = lru_cache(maxsize=2048)(tokens.estimate)


class _Section:
    def __init__(self, wording: Wording, items: Iterable[str], available: int) -> None:
        self.wording, self.waiting, self.available = wording, iter(items), available
        self.chosen: list[str] = []
        self.misses = 0

    def take(self, count: int, room: int) -> int:
        """Choose up to `count` more whole items, and return the room left."""
        while count and self.misses < MISSES:
            item = next(self.waiting, None)
            if item is None:
                self.misses = MISSES
                break
            cost = _estimate(self.wording.separator + item) if len(item) < 20 * room else room + 1
            cost += 0 if self.chosen else _estimate("\n\n" + self.wording.heading)
            if cost <= room:
                self.chosen.append(item)
                room, count = room - cost, count - 1
            else:
                self.misses += 1
        return room

    def text(self) -> str:
        separator = self.wording.separator
        return self.wording.heading + separator.lstrip(",;") + separator.join(self.chosen)


def brief(lessons: Lessons, options: Options) -> Briefing:
    wished = wishes.of(lessons.taste, lessons.looks)
    wording = WORDING | (_REFINING if options.direction == "refine" else {})
    wording |= _ALTERNATIVES if len(wished.styles) > 1 else {}
    items = _items(lessons, wished, options.direction)
    sections = {name: _Section(wording[name], *items[name]) for name in WORDING}

    def take(turns: Iterable[tuple[str, int]], room: int) -> int:
        for name, count in turns:
            room = sections[name].take(count, room)
        return room

    room = take((("rules", len(lessons.rules)), *_OPENING), options.token_budget)
    turns = _ROUND[options.direction]
    # The request speaks of the prompts above it, so it is made only once there are some.
    reserve = min(_estimate("\n\n" + REQUESTS[options.direction]), room // 4)
    room = take(turns, room - reserve) + reserve
    if sections["best"].chosen or (sections["tried"].chosen and options.direction != "refine"):
        room = sections["direction"].take(1, room)
    # Without it every prompt soon has the same look, and no rating can tell which part of it is liked.
    if any(sections[name].chosen for name in ("replicate", "looks", "best")) and options.direction != "refine":
        room = sections["experiment"].take(1, room)
    while any(sections[name].misses < MISSES for name, _ in turns):
        room = take(turns, room)
    parts = [options.base_prompt] if options.base_prompt.strip() else []
    parts += [section.text() for section in sections.values() if section.chosen]
    left_out = {name: n for name, section in sections.items() if (n := section.available - len(section.chosen)) > 0}
    return Briefing("\n\n".join(parts), options.token_budget - room, left_out)


def tags(lessons: Lessons) -> tuple[str, str]:
    """For a positive and a negative text encoder. Of alternatives, only the strongest is asked for, and no guess."""
    wished = wishes.of(lessons.taste, [look for look in lessons.looks if look.confidence > GUESSED])
    liked = [phrase for style in wished.styles[:1] for phrase in style] + [looks[0] for looks in wished.looks]
    # A LoRA in a negative prompt is loaded all the same.
    return ", ".join(liked), ", ".join(phrase for phrase in wished.avoid if not phrase.startswith("<"))


def _items(lessons: Lessons, wished: wishes.Wishes, direction: str) -> dict[str, tuple[Iterable[str], int]]:
    """Each section's items, most valuable first and made only when asked for, with how many there are."""
    styles = wished.styles[0] if len(wished.styles) == 1 else list(map(", ".join, wished.styles))
    noted = list({p.feedback.notes.strip(): p for p in lessons.judged[::-1] if p.feedback.notes.strip()}.values())
    noted.sort(key=lambda prompt: prompt.judged_at)
    best = lessons.best
    worst = sorted([p for p in lessons.judged if 0 < p.rating <= DISLIKED and p.text], key=attrgetter("rating"))
    recent, loved = ({prompt.text for prompt in islice(some, RECENT)} for some in (lessons.made(), best))
    gists = Gists(recent, loved, wished.wanted)
    examples = islice(_varied(best, wished.avoid, direction), EXPLORING_EXAMPLES if direction == "explore" else None)
    return {
        "direction": ([REQUESTS[direction]], 0),
        "experiment": ([EXPERIMENT], 0),
        "rules": (lessons.rules, len(lessons.rules)),
        "replicate": (styles, len(styles)),
        "looks": (map(" or ".join, wished.looks), len(wished.looks)),
        "avoid": (wished.avoid, len(wished.avoid)),
        "notes": ((_note(prompt, gists.scene(prompt.text)) for prompt in reversed(noted)), len(noted)),
        "best": ((" ".join(prompt.text.split()) for prompt in examples), len(best)),
        "worst": (islice(_distinct(gists.faults(prompt.text) for prompt in worst), MOST_DISLIKED), len(worst)),
        "tried": (_distinct(gists.scene(prompt.text) for prompt in lessons.made()), lessons.made_count),
    }


def _note(prompt: Prompt, gist: str) -> str:
    rating = prompt.rating
    verdict = "Liked" if rating >= LIKED else "Disliked" if 0 < rating <= DISLIKED else "About"
    notes = prompt.feedback.notes.strip()
    return f'{verdict} "{gist}": {notes}' if gist else notes


def _varied(best: Sequence[Prompt], avoid: Sequence[str], direction: str) -> Iterator[Prompt]:
    """The best prompts, marking down those that resemble one already given or hold a disliked trait."""
    pool = {
        prompt.text: [prompt.rating - 1.5 * any(taste.mentions(prompt.text, t) for t in avoid), 0.0]
        for prompt in best[:40]
    }
    by_text = {prompt.text: prompt for prompt in best[:40]}
    aversion = 1 if direction == "refine" else 3
    while pool:
        pick = max(pool, key=lambda text: pool[text][0] - aversion * pool[text][1])
        del pool[pick]
        yield by_text[pick]
        for text in list(pool):
            pool[text][1] = max(pool[text][1], phrases.overlap(*map(phrases.content_words, (text, pick))))
            if pool[text][1] > 0.8:
                del pool[text]


def _distinct(gists: Iterable[str]) -> Iterator[str]:
    seen = {""}
    repeats = 0
    for gist in gists:
        if gist not in seen:
            seen.add(gist)
            yield gist
        elif (repeats := repeats + 1) > MOST_REPEATS:
            return
