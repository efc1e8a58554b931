"""The LoRAs that one node switches on, be it a plain loader, a numbered stack or a loader with rows. Pure."""

import math
import re
from collections.abc import Iterator, Mapping
from typing import Any

from .workflow import Workflow

_NAME = re.compile(r"lora(?:_name)?(?:_?(\d{1,3}))?(?:_name)?")
# In each, # stands for the slot's number.
_STRENGTHS = ("strength_model#", "model_weight#", "model_str#", "lora#_model_strength", "model_strength#")
_SIMPLE_STRENGTHS = ("strength#", "lora_wt#", "lora#_strength", "lora_strength#", "lora_weight#")
_CLIP_STRENGTHS = ("strength_clip#", "clip_weight#", "clip_str#", "lora#_clip_strength")
_SWITCHES = ("switch#", "enabled#", "toggle")


def of_node(workflow: Workflow, node_id: str) -> list[dict[str, Any]]:
    return [
        {"name": name, "strength": strength} if is_number(strength) else {"name": name}
        for name, strength, clip in (*_slots(workflow, node_id), *_rows(workflow[node_id].values))
        if isinstance(name, str) and name.lower() not in ("", "none") and not (strength == 0 and not clip)
    ]


def is_number(value: object) -> bool:
    return type(value) is int or (type(value) is float and math.isfinite(value))


def _slots(workflow: Workflow, node_id: str) -> Iterator[tuple[Any, Any, Any]]:
    node = workflow[node_id]

    def first(patterns: tuple[str, ...], slot: str) -> Any:
        names = (pattern.replace("#", f"_{slot}" if slot else "") for pattern in patterns)
        return workflow.value(node_id, next(iter(node.named(*names)), ""))

    # A stack keeps the values of the slots and the mode that it hides.
    shown = first(("lora_count", "num_loras"), "")
    simple = first(("input_mode", "mode"), "") == "simple"
    for match in filter(None, map(_NAME.fullmatch, node.inputs)):
        slot = match[1] or ""
        if first(_SWITCHES, slot) in (False, "Off", "off") or (slot and is_number(shown) and int(slot) > shown):
            continue
        strength = first(_SIMPLE_STRENGTHS if simple else _STRENGTHS + _SIMPLE_STRENGTHS, slot)
        yield workflow.value(node_id, match[0]), strength, None if simple else first(_CLIP_STRENGTHS, slot)


def _rows(values: Mapping[str, Any]) -> Iterator[tuple[Any, Any, Any]]:
    for name, value in values.items():
        for row in (value if isinstance(value, list) else [value]) if name.startswith("lora") else ():
            if isinstance(row, Mapping) and row.get("on", row.get("active")):
                yield row.get("lora", row.get("name")), row.get("strength"), row.get("strengthTwo")
