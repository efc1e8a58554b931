"""What a session takes over from other sessions, or from imported stars, until its own ratings speak. Pure."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import zip_longest

from ..model.feedback import DISLIKED, LIKED
from ..model.session import Prompt
from . import portable, taste, wishes
from .guesses import MOST_LOOKS
from .looks import Look
from .taste import Taste

RATINGS_A_LOOK = 8
"""One inherited look gives way for so many of the session's own ratings. A dislike counts twice."""
RECENT = 64
LEAST_AGAINST = 2


def offered(source: str, exact: Taste, seen: Sequence[Look]) -> list[Look]:
    """What the session named `source` passes on: its portable traits and looks, the surest first."""
    wished = wishes.of(exact, ())
    asked = {*wished.avoid, *(phrase for style in wished.styles[:1] for phrase in style)}
    traits = [trait for trait in (*exact.replicate, *exact.avoid) if trait.phrase in asked]
    found = [*(Look(trait.phrase, "", trait.effect, trait.confidence, ()) for trait in traits), *seen]
    return [replace(one, aspect=aspect, source=source) for one in found if (aspect := portable.aspect_of(one.phrase))]


def blended(
    own: Sequence[Look], imported: Sequence[Look], offers: Sequence[Sequence[Look]], rated: Sequence[Prompt]
) -> list[Look]:
    """Named looks, then imported and inherited ones, then guesses. `rated` are the artist's own, the newest first."""
    rated = [prompt for prompt in rated[:RECENT] if prompt.rating]
    named, guessed = ([look for look in own if look.is_guess == wanted] for wanted in (False, True))
    most = MOST_LOOKS - sum(1 + (prompt.rating <= DISLIKED) for prompt in rated) // RATINGS_A_LOOK
    inherited = (look for turn in zip_longest(*offers) for look in turn if look)
    # A moodboard was chosen for this very session, so it keeps a say unless it is contradicted.
    chosen = _filled(named, (look for look in imported if not _is_refuted(look, rated)), max(most, 1))
    chosen = _filled(chosen, (look for look in inherited if not _is_refuted(look, rated)), most)
    taken = {look.phrase.casefold() for look in chosen}
    guessed = [look for look in guessed if look.phrase.casefold() not in taken]
    return chosen + guessed[: max(MOST_LOOKS - sum(look.effect > 0 for look in chosen), 1)]


def _filled(chosen: Sequence[Look], waiting: Iterable[Look], most: int) -> list[Look]:
    """Up to `most` likes and as many dislikes. No like joins another source's like of the same aspect."""
    looks = list(chosen)
    for look in waiting:
        side = [other for other in looks if other.effect * look.effect > 0]
        rivalled = look.effect > 0 and any(one.aspect == look.aspect and one.origin != look.origin for one in side)
        if len(side) < most and not rivalled and all(one.phrase.casefold() != look.phrase.casefold() for one in looks):
            looks.append(look)
    return looks


def _is_refuted(look: Look, rated: Sequence[Prompt]) -> bool:
    stars = [prompt.rating for prompt in rated if taste.mentions(prompt.text, look.phrase)]
    if len(stars) < LEAST_AGAINST:
        return False
    return sum(stars) <= DISLIKED * len(stars) if look.effect > 0 else sum(stars) >= LIKED * len(stars)


def traits(own: Taste, imported: Taste, rated: Sequence[Prompt]) -> Taste:
    """The exact traits of imported stars serve until the artist's own ratings show any."""
    if own.replicate or own.avoid or not imported.ratings:
        return own
    rated = [prompt for prompt in rated[:RECENT] if prompt.rating]
    liked, disliked = (
        tuple(one for one in side if not _is_refuted(Look(one.phrase, "", one.effect, one.confidence, ()), rated))
        for side in (imported.replicate, imported.avoid)
    )
    return Taste(liked, disliked, imported.ratings)
