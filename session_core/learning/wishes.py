"""Traits and looks -> what can be asked for and what can be forbidden, without contradiction. Pure."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

from ..model.feedback import LIKED
from . import taste
from .taste import Taste, Trait

CONFIDENCE = 0.5
CHANCE_SHARE = 0.4
"""Traits that meet less often than this share of what chance would give are alternatives."""


class Look(Protocol):
    @property
    def phrase(self) -> str: ...
    @property
    def aspect(self) -> str: ...
    @property
    def effect(self) -> float: ...


@dataclass(frozen=True)
class Wishes:
    styles: list[list[str]]
    """Alternatives, the strongest first. Each is exact traits that have been liked together."""
    looks: list[list[str]]
    """For each aspect of a picture, its liked alternatives."""
    avoid: list[str]

    @property
    def wanted(self) -> list[str]:
        return [phrase for group in (*self.styles, *self.looks) for phrase in group]


def of(learned: Taste, looks: Sequence[Look]) -> Wishes:
    liked, disliked = ([t for t in side if t.confidence >= CONFIDENCE] for side in (learned.replicate, learned.avoid))
    exact = [trait.phrase for trait in (*liked, *disliked)]
    new_looks = [look for look in looks if not _is_part(look.phrase, exact)]
    by_aspect: dict[str, list[str]] = {}
    for look in new_looks:
        if look.effect > 0:
            by_aspect.setdefault(look.aspect, []).append(look.phrase)
    asked = Wishes(_styles(liked, learned.ratings), list(by_aspect.values()), [])
    unwanted = [trait.phrase for trait in disliked] + [look.phrase for look in new_looks if look.effect < 0]
    return Wishes(asked.styles, asked.looks, [phrase for phrase in unwanted if not _is_part(phrase, asked.wanted)])


def _is_part(phrase: str, others: Iterable[str]) -> bool:
    return any(taste.mentions(other, phrase) for other in others)


def _styles(traits: Sequence[Trait], ratings: int) -> list[list[str]]:
    stars = {trait.phrase: {prompt.text: prompt.rating for prompt in trait.prompts} for trait in traits}

    def go_together(first: str, second: str) -> bool:
        both = [stars[first][text] for text in stars[first].keys() & stars[second].keys()]
        by_chance = len(stars[first]) * len(stars[second]) / ratings
        return len(both) >= CHANCE_SHARE * by_chance and max(both) >= LIKED

    styles: list[list[str]] = []
    for phrase in stars:
        if not any(phrase in style for style in styles):
            styles.append(style := [phrase])
            for other in stars:
                if other != phrase and all(go_together(other, member) for member in style):
                    style.append(other)
    return styles
