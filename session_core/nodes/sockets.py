"""How a node declares its inputs."""

from collections.abc import Sequence
from typing import Any

CATEGORY = "Session Memory"

Socket = tuple[Any, dict[str, Any]]
Sockets = dict[str, dict[str, Socket]]


def always() -> float:
    """A fingerprint that equals no other. It must be a new object: inside a cache key, one NaN equals itself."""
    return float("nan")


def texts(value: object) -> list[Any]:
    """What came on a STRING socket. Some nodes put a Python list there, which is taken as a list of texts."""
    return [one for item in value for one in texts(item)] if isinstance(value, list | tuple) else [value]


def integer(default: int, least: int, most: int, tooltip: str) -> Socket:
    return "INT", {"default": default, "min": least, "max": most, "tooltip": tooltip}


def switch(tooltip: str) -> Socket:
    return "BOOLEAN", {"default": False, "tooltip": tooltip}


def paragraph(tooltip: str) -> Socket:
    return "STRING", {"default": "", "multiline": True, "tooltip": tooltip}


def choice(options: Sequence[str], tooltip: str) -> Socket:
    return list(options), {"default": options[0], "tooltip": tooltip}
