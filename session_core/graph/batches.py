"""The lists and batches in which pictures travel, and which branch of a graph made each place in them. Pure."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Any

from ..model.recipe import Recipe
from .workflow import Wire

MOST_PARTS = 4096
_PLACE = ("batch_index", "batch_size")

Prompt = str | Wire | None
"""Typed text, the output that computes it, or None if the graph tells neither."""


@dataclass(frozen=True)
class Part:
    """One picture of a batch, or a stretch of them whose length the graph does not tell."""

    recipe: Recipe
    positive: Prompt = None
    sampled: bool = False
    stretch: str | None = None
    """For a stretch, the node that sets its length. "" if that is not known either."""
    in_order: bool = False
    """A stretch that is one whole batch, so that its pictures' places can be counted."""
    frames: bool = False
    """A stretch that is, or will be decoded into, the frames of a clip."""
    negative: Wire | None = None
    """The output that computes it. A typed one is in the recipe."""

    @property
    def prompt(self) -> str:
        """Empty unless it is typed."""
        return self.positive if isinstance(self.positive, str) else ""


Batch = tuple[Part, ...]


class Order(Enum):
    """How the items of branches A and B follow each other when there are several prompts."""

    ABAB = auto()
    AABB = auto()
    UNKNOWN = auto()


@dataclass(frozen=True)
class Flow:
    """What a wire carries for one prompt."""

    items: tuple[Batch, ...]
    order: Order = Order.ABAB
    regrouped: bool = False
    """The pictures are in this order, but have been cut into other batches."""

    @property
    def parts(self) -> Batch:
        return tuple(part for batch in self.items for part in batch)

    @property
    def batch(self) -> Batch:
        """As one batch, for a node that works on a batch at a time."""
        return self.items[0] if len(self.items) == 1 and not self.regrouped else (shared(self.parts),)

    def dealt(self, sizes: Sequence[int]) -> list[Part]:
        """A part for each of the pictures that really arrived, in batches of these sizes."""
        parts, total = self.parts, sum(sizes)
        if self.regrouped:
            if total == len(parts) or (self.order is Order.ABAB and is_counted(parts) and total % len(parts) == 0):
                return [parts[at % len(parts)] for at in range(total)]
            return [shared(parts)] * total
        prompts, odd = divmod(len(sizes), len(self.items))
        if odd or (prompts > 1 and self.order is Order.UNKNOWN):
            return [shared(parts)] * total
        if self.order is Order.AABB:
            batches = tuple(batch for batch in self.items for _ in range(prompts))
        else:
            batches = self.items * prompts
        return [part for batch, size in zip(batches, sizes, strict=True) for part in _dealt(batch, size)]


def one(*parts: Part) -> Flow:
    return Flow((parts,))


def is_counted(batch: Batch) -> bool:
    return all(part.stretch is None for part in batch)


def numbered(recipe: Recipe, size: int) -> list[Recipe]:
    return [replace(recipe, settings={**recipe.settings, "batch_index": at, "batch_size": size}) for at in range(size)]


def shared(parts: Sequence[Part]) -> Part:
    """Only what all have in common, for pictures that may be any of them."""
    recipes = [part.recipe for part in parts]
    settings = {key: _same(one.settings.get(key) for one in recipes) for key in recipes[0].settings}
    loras = [one.settings.get("loras", ()) for one in recipes]
    settings["loras"] = [lora for lora in loras[0] if all(lora in others for others in loras)] or None
    known = {key: value for key, value in settings.items() if value is not None and key not in _PLACE}
    recipe = Recipe(_same(one.seed for one in recipes), known)
    sampled, frames = any(part.sampled for part in parts), any(part.frames for part in parts)
    positive, negative = _same(part.positive for part in parts), _same(part.negative for part in parts)
    return Part(recipe, positive, sampled, stretch="", frames=frames, negative=negative)


def composed(parts: Sequence[Part]) -> Part:
    """One picture or clip that shows all of these, and so has all of their prompts."""
    return replace(shared(parts), positive=together([part.positive for part in parts if part.positive is not None]))


def together(pieces: Sequence[Any]) -> Prompt:
    """A line each, less those that another says already. Half a prompt is none."""
    if not pieces or not all(isinstance(piece, str) for piece in pieces):
        return next((piece for piece in pieces if isinstance(piece, Wire)), None)
    texts = list(dict.fromkeys(piece.strip() for piece in pieces))
    return "\n".join(text for text in texts if not any(text in other for other in texts if other != text))


def _same(values: Iterable[Any]) -> Any:
    first, *others = values
    return first if all(other == first for other in others) else None


def _dealt(batch: Batch, size: int) -> list[Part]:
    stretches = [part.stretch for part in batch if part.stretch is not None]
    left = size - len(batch) + len(stretches)
    each, odd = divmod(left, len(stretches)) if stretches else (1, left)
    if odd or each < 1 or not (each == 1 or len(stretches) == 1 or _same(stretches)):
        return [shared(batch)] * size
    parts = []
    for part in batch:
        length = 1 if part.stretch is None else each
        if part.in_order and not part.frames:
            parts += (replace(part, recipe=recipe) for recipe in numbered(part.recipe, length))
        else:
            parts += [part] * length
    return parts
