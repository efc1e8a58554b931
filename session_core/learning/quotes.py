"""Which prompts and notes the system prompt quotes, and in what order. Pure."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from ..model.feedback import DISLIKED, LIKED
from ..model.session import Prompt
from ..text import phrases
from . import taste

STORY_EXAMPLES = 3
MOST_REPEATS = 200


def story(best: Sequence[Prompt], made: Iterable[Prompt]) -> list[Prompt]:
    """The prompts that show what a series is about: the newest that are liked, or else that are not disliked."""
    liked = sorted(best, key=lambda prompt: (not prompt.imported, prompt.run, prompt.number), reverse=True)
    others = (prompt for prompt in made if prompt.text and not 0 < prompt.rating <= DISLIKED)
    own = [prompt for prompt in liked if not prompt.came_rated]
    return (own or list(islice(others, STORY_EXAMPLES)) or liked)[:STORY_EXAMPLES]


def note(prompt: Prompt, gist: str) -> str:
    rating = prompt.rating
    verdict = "Liked" if rating >= LIKED else "Disliked" if 0 < rating <= DISLIKED else "About"
    notes = prompt.feedback.notes.strip()
    return f'{verdict} "{gist}": {notes}' if gist else notes


def varied(best: Sequence[Prompt], avoid: Sequence[str], direction: str) -> Iterator[Prompt]:
    """The best prompts, marking down those that resemble one already given or hold a disliked trait."""
    by_text: dict[str, Prompt] = {}
    for prompt in best[:40]:
        by_text.setdefault(prompt.text, prompt)
    pool = {
        prompt.text: [
            prompt.rating - 5 * prompt.came_rated - 1.5 * any(taste.mentions(prompt.text, t) for t in avoid),
            0.0,
        ]
        for prompt in by_text.values()
    }
    aversion = 1 if direction == "refine" else 3
    while pool:
        pick = max(pool, key=lambda text: pool[text][0] - aversion * pool[text][1])
        del pool[pick]
        yield by_text[pick]
        for text in list(pool):
            pool[text][1] = max(pool[text][1], phrases.overlap(*map(phrases.content_words, (text, pick))))
            if pool[text][1] > 0.8:
                del pool[text]


def distinct(gists: Iterable[str]) -> Iterator[str]:
    seen = {""}
    repeats = 0
    for gist in gists:
        if gist not in seen:
            seen.add(gist)
            yield gist
        elif (repeats := repeats + 1) > MOST_REPEATS:
            return
