"""The sizes beyond which input is refused, and the checks that values from outside go through."""

import re
from collections.abc import Sequence
from typing import TypeVar

from .errors import InvalidInput

RUN_CHARACTERS = 1_000_000
NOTE_CHARACTERS = 20_000
PARENTS = 8
RULES = 200
PROMPTS_PER_RUN = 1_000
RUN_NUMBER = 999_999_999
ID_CHARACTERS = 120
ID_FILE_NAME_BYTES = 220
IMAGES_PER_PASS = 10_000
TOKEN_BUDGET = 200_000
CONTEXT_FILE_BYTES = 64 * 2**20
REQUEST_BYTES = 8 * 2**20
IMPORT_BYTES = 8 * 2**30
IMPORT_FILES = 800_000
IMPORT_SESSION_BYTES = 256 * 2**20
IMPORT_IMAGE_BYTES = 32 * 2**20
PICTURE_BYTES = 256 * 2**20
PICTURE_PIXELS = 80_000_000
WORKFLOW_BYTES = 64 * 2**20
SPARE_ORIGINALS_BYTES = 2 * 10**9

Value = TypeVar("Value")

_SURROGATE = re.compile("[\ud800-\udfff]")


def whole_characters(value: str) -> str:
    """Replace half an emoji, which no encoder or tokenizer downstream accepts, with U+FFFD."""
    if value.isascii() or not _SURROGATE.search(value):
        return value
    return value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def text(value: object, name: str, most: int) -> str:
    if not isinstance(value, str):
        raise InvalidInput(f"{name} must be text, not {value!r:.40}.")
    if len(value) > most:
        raise InvalidInput(f"{name} has {len(value):,} characters; the limit is {most:,}. Shorten it.")
    return whole_characters(value)


def number(value: object, name: str, least: int, most: int) -> int:
    """A whole number, which JSON keys and query strings spell as text."""
    if isinstance(value, str) and re.fullmatch(r"[0-9]{1,18}", value.strip()):
        value = int(value)
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if type(value) is not int or not least <= value <= most:
        raise InvalidInput(f"{name} must be a whole number from {least} to {most:,}, not {value!r:.40}.")
    return value


def single(values: Sequence[Value], name: str) -> Value:
    """With INPUT_IS_LIST even a widget's value comes as a list."""
    if any(value != values[0] for value in values):
        raise InvalidInput(f"{name} was given a list of different values. Connect a single one.")
    return values[0]


def flag(value: object, name: str) -> bool:
    if not isinstance(value, bool):
        raise InvalidInput(f"{name} must be true or false, not {value!r:.40}.")
    return value


def moment(value: object, name: str) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value < 1e15:
        raise InvalidInput(f"{name} must be a Unix time, not {value!r:.40}.")
    return value


def choice(value: object, name: str, options: Sequence[str]) -> str:
    if not isinstance(value, str) or value not in options:
        raise InvalidInput(f"{name} must be one of {', '.join(options)}, not {value!r:.40}.")
    return value
