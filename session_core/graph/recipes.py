"""Which sampler made each picture that arrives on a wire, and so its recipe. Pure."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..model.recipe import Recipe
from .samplers import Sampler, is_sampler
from .workflow import Wire, Workflow

_PICTURES = re.compile(
    r"(?:^|[._])(?:images?|pixels|samples?|latents?|videos?|frames)(?:_?(?:\d+|[a-z]|to|from))?$"
    r"|^(?:destination|source|anything|any|on_true|on_false|(?:inputs\.)?(?:input|value)_?\d*)$"
)
_DEEPEST = 200
_MOST_PARTS = 1000


@dataclass(frozen=True)
class _Part:
    """The pictures of a batch that one branch of the graph made."""

    recipe: Recipe
    positive: str | None = None
    count: int | None = None
    whole: bool = True
    """They are one sampler's batch, in its order."""


_Batch = tuple[_Part, ...]
_UNKNOWN: list[_Batch] = [(_Part(Recipe(), whole=False),)]


def read(workflow: Workflow, source: Wire, sizes: Sequence[int]) -> list[Recipe]:
    """A recipe for each picture. `sizes` holds the batch size of each list item that came from `source`."""
    items = _Tracer(workflow).items(source.node)
    if len(items) not in (1, len(sizes)):
        items = _merged(items)
    return [recipe for at, size in enumerate(sizes) for recipe in _dealt(items[at % len(items)], size)]


def positive(workflow: Workflow, source: Wire) -> str | None:
    """The typed prompt of the pictures from `source`. None if it is computed, or differs between them."""
    return _merged(_Tracer(workflow).items(source.node))[0][0].positive


class _Tracer:
    def __init__(self, workflow: Workflow) -> None:
        self._workflow = workflow
        self._traced: dict[str, list[_Batch]] = {}

    def items(self, node_id: str, depth: int = 0) -> list[_Batch]:
        """The list of batches that a node gives for one prompt."""
        if node_id not in self._traced:
            self._traced[node_id] = _UNKNOWN
            if depth < _DEEPEST:
                items = self._trace(node_id, depth + 1)
                self._traced[node_id] = items if sum(map(len, items)) <= _MOST_PARTS else _merged(items)
        return self._traced[node_id]

    def _trace(self, node_id: str, depth: int) -> list[_Batch]:
        workflow, node = self._workflow, self._workflow[node_id]
        passed = node.held or workflow.chosen(node_id)
        names = [name for name in node.wires if (name == passed if passed else _PICTURES.search(name))]
        inputs = [self.items(node.wires[name].node, depth) for name in sorted(names, key=_natural)]
        if is_sampler(node, bool(names)):
            sampler = Sampler(workflow, node_id)
            return [(_Part(sampler.recipe(), sampler.prompt("positive")),)]
        if not inputs:
            return _UNKNOWN
        if len(inputs) == 1:
            return inputs[0]
        return _merged([batch for items in inputs for batch in items])


def _dealt(batch: _Batch, size: int) -> list[Recipe]:
    (part,) = batch
    places = ({"batch_index": at, "batch_size": size} if part.whole else {} for at in range(size))
    return [replace(part.recipe, settings={**part.recipe.settings, **place}) for place in places]


def _merged(items: Sequence[_Batch]) -> list[_Batch]:
    """Only what all have in common, for pictures that may have come from any of them."""
    first, *others = (part for batch in items for part in batch)
    settings = {
        key: value
        for key, value in first.recipe.settings.items()
        if all(other.recipe.settings.get(key) == value for other in others)
    }
    seed = first.recipe.seed if all(other.recipe.seed == first.recipe.seed for other in others) else None
    text = first.positive if all(other.positive == first.positive for other in others) else None
    return [(_Part(Recipe(seed, settings), text, whole=False),)]


def _natural(name: str) -> tuple[int, str]:
    return len(name), name
