"""Which models, LoRAs and settings win or lose. Pure."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..model.recipe import Recipe
from .evidence import Evidence, probability
from .examples import Example, prompt_groups

Setting = tuple[str, str]
"""A kind, such as "lora" or "cfg", and its value."""

NEWEST = 1000
MOST_WINNERS = 8
TYPICAL_EFFECT = 1.4
PRIOR_ODDS = 0.8
"""That some setting matters. They are shared out among the settings."""
LEAST_CONFIDENCE = 0.5
_KINDS = ("model", "sampler", "scheduler", "steps", "cfg", "denoise")


@dataclass(frozen=True)
class Winner:
    kind: str
    """model, lora, lora strength, sampler, scheduler, steps, cfg or denoise."""
    value: str
    effect: float
    """Stars gained, or lost if negative, on the same prompt where that can be told."""
    confidence: float
    """The probability that the effect is real."""
    count: int
    mean_with: float
    mean_without: float


def of(recipe: Recipe) -> list[Setting]:
    settings = recipe.settings
    found = [(kind, _spelled(settings[kind])) for kind in _KINDS if isinstance(settings.get(kind), str | int | float)]
    loras = settings.get("loras")
    for lora in loras if isinstance(loras, list) else ():
        if isinstance(lora, dict) and isinstance(name := lora.get("name"), str):
            found.append(("lora", name))
            if isinstance(strength := lora.get("strength"), int | float):
                found.append(("lora strength", f"{name} at {_spelled(strength)}"))
    return list(dict.fromkeys(found))


def _spelled(value: str | float) -> str:
    return value if isinstance(value, str) else str(round(value, 2)).removesuffix(".0")


def with_best_recipes(examples: Sequence[Example]) -> list[Example]:
    """Of a prompt that was tried with several recipes, only the examples of the best: the rest are not its fault."""
    keys = [
        (prompt, frozenset(of(example.candidate.recipe)))
        for prompt, example in zip(prompt_groups(examples).tolist(), examples, strict=True)
    ]
    stars = defaultdict(list)
    for key, example in zip(keys, examples, strict=True):
        stars[key].append(example.rating)
    best = dict(sorted(stars, key=lambda key: sum(stars[key]) / len(stars[key])))
    return [example for example, (prompt, recipe) in zip(examples, keys, strict=True) if best[prompt] == recipe]


def winners(examples: Sequence[Example]) -> list[Winner]:
    """The surest first. Settings that were only ever used together are all named, with the same figures."""
    rows = [(example, held) for example in examples[:NEWEST] if (held := of(example.candidate.recipe))]
    holders: dict[Setting, list[int]] = defaultdict(list)
    for row, (_, held) in enumerate(rows):
        for setting in held:
            holders[setting].append(row)
    together: dict[tuple[int, ...], list[Setting]] = defaultdict(list)
    for setting, its_rows in holders.items():
        if len(its_rows) < len(rows):
            together[tuple(its_rows)].append(setting)
    if not together:
        return []
    held = np.zeros((len(together), len(rows)))
    for column, its_rows in zip(held, together, strict=True):
        column[list(its_rows)] = 1
    evidence, groups, found = Evidence([example for example, _ in rows]), list(together.values()), []
    columns = evidence.prepared(held)
    for _ in range(min(MOST_WINNERS, len(groups))):
        effects, factors = evidence.weigh(columns, TYPICAL_EFFECT)
        at = int(factors.argmax())
        confidence = probability(factors[at] + math.log(PRIOR_ODDS / max(3, len(groups))))
        if confidence < LEAST_CONFIDENCE:
            break
        means = evidence.mean(held[at] > 0), evidence.mean(held[at] == 0)
        # A LoRA that has had one strength only is named once.
        names = [name for name in groups[at] if name[0] != "lora strength"] or groups[at]
        found += [Winner(*name, float(effects[at]), confidence, int(held[at].sum()), *means) for name in names]
        columns = evidence.explain(columns, at)
    return found
