"""What is learned from, and what is predicted. Pure."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from ..model.recipe import Recipe
from .vectors import Vector

FLAWED_STARS = 1.5
"""What a flawed render with no stars says of its recipe."""


@dataclass(frozen=True, eq=False)
class Candidate:
    """A prompt, a picture or both. Any part may be missing."""

    text: str = ""
    meaning: Vector | None = None
    """The text's row from `Encoder.texts`."""
    picture: Vector | None = None
    """Its row from `Encoder.pictures`, which is longer than a meaning."""
    recipe: Recipe = field(default_factory=Recipe)

    @property
    def is_seen(self) -> bool:
        """By the encoder."""
        return self.picture is not None or self.meaning is not None

    @property
    def is_rendered(self) -> bool:
        return self.picture is not None or bool(self.recipe.settings)


@dataclass(frozen=True, eq=False)
class Example:
    """A rated picture, or a rated prompt that has none. Lists of these come the most recently rated first."""

    candidate: Candidate
    rating: int
    """1 to 5, or 0 for a flawed render with no stars."""
    weight: float = 1
    """1/n for n pictures that were given their stars at once, which is one judgement."""
    flawed: bool = False
    place: tuple[int, int, int | None] = (0, 0, None)
    """Run, prompt and picture."""


def prompt_groups(examples: Sequence[Example]) -> NDArray[np.intp]:
    """A number for each example, from 0, which those of one prompt share: they are not independent evidence."""
    numbers: dict[str | int, int] = {}
    keys = (example.candidate.text or at for at, example in enumerate(examples))
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.intp)
