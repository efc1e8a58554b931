"""What has been learned -> the system prompt, within a token budget. Pure. docs/taste.md measures the wording."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from operator import attrgetter

from ..model import limits
from ..model.feedback import DISLIKED
from ..model.session import Prompt
from ..text import asked_format, tokens
from . import quotes, taste, wishes
from .gists import Gists
from .looks import Look

DIRECTIONS = ("balanced", "explore", "refine", "continue")
RECENT = 24
"""What sets a prompt apart is judged against so many of the latest, and of the best."""
MOST_DISLIKED = 6
FEW_EXAMPLES = 2
"""Once looks are known, more whole prompts add nothing to them, and a small LLM copies them."""
NEW_LOOK_EVERY = 4
"""So many prompts, in runs of one or two."""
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
    focus: str = ""
    """What the next run is to make more of."""


@dataclass(frozen=True)
class Briefing:
    text: str
    tokens: int
    """Estimated, without the base prompt."""
    left_out: dict[str, int]
    has_focus: bool


@dataclass(frozen=True)
class Wording:
    heading: str
    separator: str = "\n- "


WORDING = {
    "best": Wording("Prompts the artist loved. Match their style, not their subjects:"),
    "tried": Wording("Scenes already made, so choose others:"),
    "worst": Wording("The artist disliked prompts with:"),
    "notes": Wording("The artist's notes:"),
    "avoid": Wording("Never use:", ", "),
    "direction": Wording("", ""),
    "looks": Wording("The look to aim for:", "; "),
    "replicate": Wording("Use these exact words:", ", "),
    "experiment": Wording("", ""),
    "focus": Wording("The artist wants more like this. Keep its subject and look, and change a few details:"),
    "rules": Wording("Always follow these rules:"),
    "format": Wording("", ""),
}
"""The sections, in the order they are read. An LLM follows the last most closely, and copies the first least."""

_DIRECTED = {
    "refine": {"best": Wording("Prompts the artist loved:")},
    "continue": {
        "tried": Wording("Scenes already shown, so take the characters somewhere else:"),
        "best": Wording("Prompts from this series, with its subject and characters:"),
    },
}
_ALTERNATIVES = {"replicate": Wording("In each prompt, use the exact words of just one of these lines:")}
REQUESTS = {
    "balanced": "Do not copy or reword any prompt above. Invent a completely different scene.",
    "explore": "Do not copy or reword any prompt above. Move to entirely new subjects and places.",
    "refine": "Write close variations of the prompts the artist loved, changing a few details.",
    "continue": "Keep the same subject and characters, described in the same words, and put them in a new scene.",
}
EXPERIMENT = "If you write three or more prompts, let the last one try a new look instead."
LAST_EXPERIMENT = "Let the last prompt try a new look instead."
SOLE_EXPERIMENT = "This time, try a new look instead."

_OPENING = (("replicate", 3), ("looks", 4), ("avoid", 3), ("notes", 2))
_FOCUSED = (("avoid", 3), ("notes", 2))
_NEW_SUBJECTS = ("balanced", "explore")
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
    direction = options.direction
    wished = wishes.of(lessons.taste, lessons.looks)
    best = quotes.story(lessons.best, lessons.made()) if direction == "continue" else lessons.best
    wished = wished.sparing([lessons.focus] if lessons.focus else [p.text for p in best if direction == "continue"])
    wished = wished.without_subjects() if direction == "continue" else wished
    wording = WORDING | _DIRECTED.get(direction, {}) | (_ALTERNATIVES if len(wished.styles) > 1 else {})
    items = _items(lessons, best, wished, options)
    sections = {name: _Section(wording[name], *items[name]) for name in WORDING}

    def take(turns: Iterable[tuple[str, int]], room: int) -> int:
        for name, count in turns:
            room = sections[name].take(count, room)
        return room

    # The splitting of the reply depends on it, so it is said whatever the budget.
    room = options.token_budget - limits.TOKEN_BUDGET + take([("format", 1)], limits.TOKEN_BUDGET)
    room = take((("rules", len(lessons.rules)), ("focus", 1)), room)
    if sections["focus"].chosen:
        # All else would pull the run away from the focus.
        turns = _FOCUSED
        sections = {name: one for name, one in sections.items() if one.chosen or name in ("rules", *dict(turns))}
    else:
        # Without the characters there is nothing to continue.
        room, turns = take((*([("best", 1)] if direction == "continue" else []), *_OPENING), room), _ROUND[direction]
        # The request speaks of the prompts above it, so it is made only once there are some.
        reserve = min(_estimate("\n\n" + REQUESTS[direction]), room if direction == "continue" else room // 4)
        room = take(turns, room - reserve) + reserve
        if sections["best"].chosen or (sections["tried"].chosen and direction in _NEW_SUBJECTS):
            room = sections["direction"].take(1, room)
        # Without it every prompt soon has the same look, and no rating can tell which part of it is liked.
        if any(sections[name].chosen for name in ("replicate", "looks", "best")) and direction in _NEW_SUBJECTS:
            room = sections["experiment"].take(1, room)
    while any(sections[name].misses < MISSES for name, _ in turns):
        room = take(turns, room)
    parts = [options.base_prompt] if options.base_prompt.strip() else []
    parts += [section.text() for section in sections.values() if section.chosen]
    left_out = {name: n for name, section in sections.items() if (n := section.available - len(section.chosen)) > 0}
    return Briefing("\n\n".join(parts), options.token_budget - room, left_out, bool(sections["focus"].chosen))


def tags(lessons: Lessons) -> tuple[str, str]:
    """For a positive and a negative text encoder. Of alternatives, only the strongest is asked for, and no guess."""
    wished = wishes.of(lessons.taste, [look for look in lessons.looks if not look.is_guess])
    liked = [phrase for style in wished.styles[:1] for phrase in style] + [looks[0] for looks in wished.looks]
    # A LoRA in a negative prompt is loaded all the same.
    return ", ".join(liked), ", ".join(phrase for phrase in wished.avoid if not phrase.startswith("<"))


def _experiment(made: int, count: int) -> list[str]:
    if count in (1, 2) and made % NEW_LOOK_EVERY + count < NEW_LOOK_EVERY:
        return []
    return [EXPERIMENT if not count else SOLE_EXPERIMENT if count == 1 else LAST_EXPERIMENT]


def _items(
    lessons: Lessons, best: Sequence[Prompt], wished: wishes.Wishes, options: Options
) -> dict[str, tuple[Iterable[str], int]]:
    """Each section's items, most valuable first and made only when asked for, with how many there are."""
    styles = wished.styles[0] if len(wished.styles) == 1 else list(map(", ".join, wished.styles))
    noted = list({p.feedback.notes.strip(): p for p in lessons.judged[::-1] if p.feedback.notes.strip()}.values())
    noted.sort(key=lambda prompt: prompt.judged_at)
    direction, count = options.direction, options.prompts_per_run
    worst = [prompt for prompt in lessons.judged if 0 < prompt.rating <= DISLIKED and prompt.text]
    worst.sort(key=attrgetter("came_rated", "rating"))
    recent, loved = ({prompt.text for prompt in islice(some, RECENT)} for some in (lessons.made(), best))
    gists = Gists(recent, loved, wished.wanted)
    is_brief = direction == "explore" or (direction == "balanced" and sum(map(len, wished.looks)) > 1)
    quoted = min(len(best), FEW_EXAMPLES) if is_brief else len(best)
    examples = islice(quotes.varied(best, wished.avoid, direction), quoted)
    return {
        "direction": ([REQUESTS[direction]], 0),
        "experiment": (_experiment(lessons.made_count, count), 0),
        "format": ([asked_format.request(count)] if count else [], 0),
        "focus": (filter(None, (" ".join(lessons.focus.split()), gists.scene(lessons.focus))), bool(lessons.focus)),
        "rules": (lessons.rules, len(lessons.rules)),
        "replicate": (styles, len(styles)),
        "looks": (map(" or ".join, wished.looks), len(wished.looks)),
        "avoid": (wished.avoid, len(wished.avoid)),
        "notes": ((quotes.note(prompt, gists.scene(prompt.text)) for prompt in reversed(noted)), len(noted)),
        "best": ((" ".join(prompt.text.split()) for prompt in examples), quoted),
        "worst": (islice(quotes.distinct(gists.faults(prompt.text) for prompt in worst), MOST_DISLIKED), len(worst)),
        "tried": (quotes.distinct(gists.scene(prompt.text) for prompt in lessons.made()), lessons.made_count),
    }
