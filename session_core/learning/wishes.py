"""Traits and looks -> what can be asked for and what can be forbidden, without contradiction. Pure."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from ..model.feedback import LIKED
from . import taste
from .looks import OWN, Look
from .taste import Taste, Trait
from .vocabulary import LOOKS

CONFIDENCE = 0.5
CHANCE_SHARE = 0.4
"""Traits that meet less often than this share of what chance would give are alternatives."""
_SUBJECTS = ("subject", "people", "setting")


@dataclass(frozen=True)
class Wishes:
    styles: list[list[str]]
    """Alternatives, the strongest first. Each is exact traits that have been liked together."""
    looks: list[list[str]]
    """Groups of alternatives. One of each group is wanted."""
    avoid: list[str]

    @property
    def wanted(self) -> list[str]:
        return [phrase for group in (*self.styles, *self.looks) for phrase in group]

    def sparing(self, texts: Sequence[str]) -> "Wishes":
        """Nothing is forbidden that is in all these prompts, which the LLM is to follow."""
        kept = [phrase for phrase in self.avoid if not all(taste.mentions(text, phrase) for text in texts)]
        return replace(self, avoid=kept) if texts else self

    def without_subjects(self) -> "Wishes":
        """For a series, which has its characters, and whose scenes are to change."""
        looks = ([phrase for phrase in group if LOOKS.get(phrase) not in _SUBJECTS] for group in self.looks)
        avoid = [phrase for phrase in self.avoid if LOOKS.get(phrase) not in _SUBJECTS]
        return Wishes(self.styles, list(filter(None, looks)), avoid)


def of(learned: Taste, looks: Sequence[Look]) -> Wishes:
    liked, disliked = ([t for t in side if t.confidence >= CONFIDENCE] for side in (learned.replicate, learned.avoid))
    exact = [trait.phrase for trait in (*liked, *disliked)]
    new_looks = [look for look in looks if not _is_part(look.phrase, exact)]
    styles = _styles(liked, learned.ratings)
    asked = Wishes(styles, _grouped(look for look in new_looks if look.effect > 0 and _suits(look, styles)), [])
    unwanted = [trait.phrase for trait in disliked] + [look.phrase for look in new_looks if look.effect < 0]
    return Wishes(asked.styles, asked.looks, [phrase for phrase in unwanted if not _is_part(phrase, asked.wanted)])


def _is_part(phrase: str, others: Iterable[str]) -> bool:
    return any(taste.mentions(other, phrase) for other in others)


def _suits(look: Look, styles: Sequence[Sequence[str]]) -> bool:
    """Whether it has been seen with each style. Other ratings, and pictures with no prompt, cannot say no."""
    texts = [example.candidate.text for example in look.examples]
    if any(look.origin) or not any(texts):
        return True
    return all(any(_is_part(phrase, texts) for phrase in style) for style in styles)


def _grouped(looks: Iterable[Look]) -> list[list[str]]:
    """Looks are alternatives if they are of one aspect, or if no example speaks for both."""

    def rivals(first: Look, second: Look) -> bool:
        comparable = first.origin == second.origin and bool(first.examples and second.examples)
        return first.aspect == second.aspect != OWN or (comparable and set(first.examples).isdisjoint(second.examples))

    groups: list[list[Look]] = []
    for look in looks:
        rivalled = [group for group in groups if any(rivals(look, other) for other in group)]
        # One that rivals two groups would contradict one of them wherever it stood.
        if len(rivalled) == 1:
            rivalled[0].append(look)
        elif not rivalled:
            groups.append([look])
    return [[look.phrase for look in group] for group in groups]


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
