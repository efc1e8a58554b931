"""The text inside a reply's XML-like tags. Pure."""

import re
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

from . import labels
from .labels import Role

_TAG = re.compile(r"<(/?)([A-Za-z][\w-]{0,40}(?: \w{1,10})?)(?:\s[^<>=]{1,40}=[^<>]{0,200})?>")
_SQUARE_TAG = re.compile(r"\[(/?\w{0,20}(?:prompt|positive|negative)[ _]?\d{0,4})\]", re.IGNORECASE)


class Held(NamedTuple):
    text: str
    start: int
    end: int


def plain(text: str) -> str:
    """With one kind of bracket, and each negative in tags as a labelled line."""
    if "[/" in text:
        text = _SQUARE_TAG.sub(r"<\1>", text)
    parts: list[str] = []
    position = 0
    for opening, closing in pairwise(_TAG.finditer(text)):
        if closing[1] and not opening[1] and opening[2] == closing[2] and labels.role(opening[2]) is Role.NEGATIVE:
            negative = " ".join(text[opening.end() : closing.start()].split())
            parts += [
                text[position : opening.start()].rstrip(" ").removesuffix("\n"),
                f"\nNegative prompt: {negative}\n",
            ]
            position = closing.end()
    return "".join([*parts, text[position:]])


def prompts(text: str) -> list[Held]:
    """`text` is plain."""
    return _enclosed(text, lambda name: labels.role(name) is Role.PROMPT) or _enclosed(text, _is_numbered_scene)


def summaries(text: str) -> list[str]:
    return [held.text for held in _enclosed(text, lambda name: name.lower() == "summary")]


def answer(text: str) -> str:
    """What an <answer> or <output> tag holds, or else all of it."""
    held = _enclosed(text, lambda name: name.lower() in ("answer", "final_answer", "output", "response", "result"))
    return "\n\n".join(one.text for one in held) or text


def _is_numbered_scene(name: str) -> bool:
    return name[-1].isdigit() and labels.role(name) is Role.SERIES


def _enclosed(text: str, wanted: Callable[[str], bool]) -> list[Held]:
    tags = list(_TAG.finditer(text))
    names = {name: labels.words(name) for name in {tag[2] for tag in tags} if wanted(name)}
    found: list[Held] = []
    opened: re.Match[str] | None = None
    for tag in [*(tag for tag in tags if tag[2] in names), None]:
        closes = tag is not None and bool(tag[1])
        # A tag that starts a line counts even if it is never closed; one in mid-sentence is only being talked about.
        starts_line = opened and text[opened.start() - 1 : opened.start()] in ("", "\n")
        if opened and (closes or (starts_line and (tag is None or names[tag[2]] == names[opened[2]]))):
            end = tag.start() if tag else len(text)
            found.append(Held(text[opened.end() : end].strip(), opened.start(), tag.end() if tag and closes else end))
        opened = None if closes else tag
    return [held for held in found if held.text not in ("", "and", "...")]
