"""Taking checked values out of a JSON object, so that what is left over is what we do not know."""

import re
from typing import Any, TypeVar

from ..model import limits

Value = TypeVar("Value")


def take(fields: dict[str, Any], key: str, default: Value) -> Value:
    """Remove a field, which must be missing, null or of the default's type."""
    value = fields.pop(key, None)
    if value is None:
        return default
    if not isinstance(value, type(default)):
        kind = {str: "text", list: "a list", dict: "an object", bool: "true or false"}[type(default)]
        raise ValueError(f'"{key}" should be {kind}, not {value!r:.40}')
    return limits.whole_characters(value) if isinstance(value, str) else value  # pyright: ignore[reportReturnType]


def take_texts(fields: dict[str, Any], key: str) -> tuple[str, ...]:
    return tuple(limits.whole_characters(str(value)) for value in take(fields, key, []))


def take_time(fields: dict[str, Any], key: str) -> float:
    value = fields.pop(key, None) or 0
    if not isinstance(value, int | float):
        raise ValueError(f'"{key}" should be a number, not {value!r:.40}')
    return value


def is_number(key: str, most: int) -> bool:
    return bool(re.fullmatch(r"[1-9][0-9]{0,8}", key)) and int(key) <= most


def present(**fields: Any) -> dict[str, Any]:
    """Those that say something."""
    return {key: value for key, value in fields.items() if value}
