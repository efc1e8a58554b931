"""What has been learned -> the system prompt, within a token budget. Pure. docs/benchmarks.md measures the wording."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from ..model import limits
from ..model.feedback import DISLIKED, LIKED
from ..model.session import Prompt
from ..text import phrases, tokens
from . import taste

DIRECTIONS = ("balanced", "explore", "refine")
STEERING_CONFIDENCE = 0.4
GIST_WORDS = 7
GIST_STOCK_SHARE = 0.6
"""A gist has so few words that even what most prompts say is left out."""
EXPLORING_EXAMPLES = 2
MISSES = 12
"""A section is closed once this many of its items have not fitted."""


@dataclass(frozen=True)
class Options:
    token_budget: int = 1000
    direction: str = "balanced"
    base_prompt: str = ""

    def __post_init__(self) -> None:
        limits.number(self.token_budget, "token_budget", 0, limits.TOKEN_BUDGET)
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
    "best": Wording("Prompts the artist loved. Match their style, not their subjects:"),
    "tried": Wording("Already made, so do not repeat:"),
    "notes": Wording("The artist's notes:"),
    "avoid": Wording("Never use:", ", "),
    "direction": Wording("", ""),
    "replicate": Wording("Every prompt must include these exact words:", ", "),
    "rules": Wording("Always follow these rules:"),
}
"""The sections, in the order they are read."""

_REFINING = {"best": Wording("Prompts the artist loved:")}
REQUESTS = {
    "balanced": "Do not copy or reword any prompt above. Invent a completely different scene.",
    "explore": "Do not copy or reword any prompt above. Move to entirely new subjects and places.",
    "refine": "Write close variations of the prompts the artist loved, changing a few details.",
}

_OPENING = (("replicate", 3), ("avoid", 3), ("notes", 2))
_ROUND = {
    "balanced": (("best", 1), ("tried", 4), ("notes", 2), ("replicate", 1), ("avoid", 1)),
    "refine": (("best", 2), ("notes", 2), ("tried", 1), ("replicate", 1), ("avoid", 1)),
    "explore": (("tried", 8), ("notes", 2), ("replicate", 1), ("avoid", 1), ("best", 1)),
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
        return self.wording.heading + separator.removeprefix(",") + separator.join(self.chosen)


def brief(lessons: Lessons, options: Options) -> Briefing:
    wording = WORDING | (_REFINING if options.direction == "refine" else {})
    items = _items(lessons, options.direction)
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
    while any(sections[name].misses < MISSES for name, _ in turns):
        room = take(turns, room)
    parts = [options.base_prompt] if options.base_prompt.strip() else []
    parts += [section.text() for section in sections.values() if section.chosen]
    left_out = {name: n for name, section in sections.items() if (n := section.available - len(section.chosen)) > 0}
    return Briefing("\n\n".join(parts), options.token_budget - room, left_out)


def _items(lessons: Lessons, direction: str) -> dict[str, tuple[Iterable[str], int]]:
    """Each section's items, most valuable first and made only when asked for, with how many there are."""
    learned = lessons.taste
    replicate, avoid = (
        [trait.phrase for trait in side if trait.confidence >= STEERING_CONFIDENCE]
        for side in (learned.replicate, learned.avoid)
    )
    noted = list({p.feedback.notes.strip(): p for p in lessons.judged[::-1] if p.feedback.notes.strip()}.values())
    noted.sort(key=lambda prompt: prompt.judged_at)
    best = lessons.best
    gist = _Gists(lessons.made, [*replicate, *avoid])
    examples = islice(_varied(best, avoid, direction), EXPLORING_EXAMPLES if direction == "explore" else None)
    return {
        "direction": ([REQUESTS[direction]], 0),
        "rules": (lessons.rules, len(lessons.rules)),
        "replicate": (replicate, len(replicate)),
        "avoid": (avoid, len(avoid)),
        "notes": ((_note(prompt, gist.of(prompt.text)) for prompt in reversed(noted)), len(noted)),
        "best": ((" ".join(prompt.text.split()) for prompt in examples), len(best)),
        "tried": (gist.tried(), lessons.made_count),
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


class _Gists:
    """A prompt's subject in a few words: its opening, less the traits and what every prompt says."""

    def __init__(self, made: Callable[[], Iterable[Prompt]], traits: Sequence[str]) -> None:
        self.made = made
        recent = {prompt.text for prompt in islice(made(), 24)}
        self.stock = phrases.boilerplate(list(map(phrases.content_words, recent)), 3, GIST_STOCK_SHARE)
        self.stock.update(phrases.FUNCTION_WORDS, *map(phrases.content_words, traits))

    def of(self, text: str) -> str:
        words: list[str] = []
        clauses = _opening(text)
        for clause in clauses:
            if fresh := [at for at, word in enumerate(clause) if word not in self.stock]:
                words += [*([","] if words else []), *clause[fresh[0] : fresh[-1] + 1]]
            if phrases.length_in_words(words) >= 3:
                break
        words = (words or [word for clause in clauses[:1] for word in clause])[: 2 * GIST_WORDS]
        while phrases.length_in_words(words) > GIST_WORDS or (words and words[-1] in phrases.FUNCTION_WORDS):
            words.pop()
        return phrases.spell(words).replace(" ,", ",")

    def tried(self) -> Iterator[str]:
        seen = {""}
        repeats = 0
        for prompt in self.made():
            gist = self.of(prompt.text)
            if gist not in seen:
                seen.add(gist)
                yield gist
            elif (repeats := repeats + 1) > 500:
                return


@lru_cache(maxsize=1024)
def _opening(text: str) -> list[phrases.Phrase]:
    return phrases.clauses(text[:400])
