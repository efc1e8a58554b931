"""A reply written as JSON -> its prompts. Pure."""

import json
import re
from typing import Any

from ..model import limits
from ..model.errors import InvalidInput
from . import labels
from .labels import Role

_DECODER = json.JSONDecoder(strict=False)
_TRAILING_COMMA = re.compile(r'(?<=["}\]]),(?=\s{0,40}[\]}]\s{0,40}(?:[,\]}`]|\Z|\n))')
_STRING = re.compile(r"""(?<![^\s,:\[{])(['"])((?:\\.|(?!\1)[^\\\n]){0,5000})\1""")
_NEXT_OBJECT = re.compile(r'[\s,]{0,40}(?=\{\s{0,40}")')
_IMPROVED = re.compile(
    r"t5|final|enhanced|improved|refined|revised|optimi[sz]ed|expanded|rewritten|full", re.IGNORECASE
)
_ANY_LIST = ("results", "items", "data", "output", "storyboard")
_ANY_TEXT = ("text", "caption", "content", "response", "output", "result", "answer")


def prompts(text: str) -> list[str]:
    """`text` starts with the JSON; talk may follow. Nothing is found if it only looked like JSON."""
    original = text
    if re.match(r"[\[{\s]*'", text):
        text = _STRING.sub(_double_quoted, text)
    text = _TRAILING_COMMA.sub("", text)
    found: list[str] = []
    position = 0
    try:
        while True:
            value, end = _DECODER.raw_decode(text, position)
            found += _prompts_in(value, original if position == 0 and end == len(text) else text[position:end])
            if not (following := _NEXT_OBJECT.match(text, end)):
                break
            position = following.end()
    except (ValueError, RecursionError) as error:
        if re.match(r'\[\s*(?:\{\s*"|"[^"]*(?:"\s*(?:,|$)|$))|\{\s*"\w*prompt', text):
            cause = f"The LLM's reply is broken or cut-off JSON ({error})."
            raise InvalidInput(f"{cause} Raise the LLM's token limit and run again.") from None
        return []
    if text[end:].partition("\n")[0].strip(" `."):
        return []
    if not (found := [limits.whole_characters(prompt.strip()) for prompt in found if prompt.strip()]):
        raise InvalidInput("The LLM's reply is JSON with no prompt in it. Check the LLM node and run again.")
    return found


def _double_quoted(string: re.Match[str]) -> str:
    """Models also write Python's lists."""
    return json.dumps(string[2].replace("\\" + string[1], string[1]).replace("\\n", "\n"))


def _prompts_in(value: Any, source: str) -> list[str]:
    """An object that names no prompt is itself one, as it was written."""
    if isinstance(value, list):
        return _items(value)
    own, contained = _named(value), _contained(value)
    if own or contained:
        # Variations come as well as the prompt beside them; any other list comes from it.
        return own + contained if "variations" in value else contained or own
    is_wrapper = not any(labels.role(key) is Role.DETAIL for key in value)
    return [(is_wrapper and _description(value)) or source]


def _items(values: list[Any]) -> list[str]:
    found: list[str] = []
    for item in values:
        if isinstance(item, dict):
            named = _named(item)[:1] or _contained(item)
            found += named or [_description(item) or json.dumps(item, ensure_ascii=False)]
        elif isinstance(item, str):
            found.append(item)
    return found


def _contained(value: dict[str, Any]) -> list[str]:
    """The prompts in an object's lists and inner objects, at any depth."""
    has_details = any(labels.role(key) is Role.DETAIL for key in value)
    listed: list[str] = []
    elsewhere: list[str] = []
    described: list[str] = []
    for key, inner in value.items():
        role = labels.role(key)
        if not isinstance(inner, list | dict) or role in (Role.NEGATIVE, Role.NOTE):
            continue
        if isinstance(inner, list):
            if labels.lists_prompts(key) or (key.lower() in _ANY_LIST and not has_details):
                listed += _items(inner)
            elif objects := [item for item in inner if isinstance(item, dict)]:
                elsewhere += [prompt for item in objects for prompt in _named(item)[:1] or _contained(item)]
                if role is not Role.DETAIL and not has_details:
                    described += filter(None, map(_description, objects))
        elif _is_numbered(key):
            listed += _items([inner])
        elif found := _contained(inner) or _named(inner):
            elsewhere += found
        elif labels.lists_prompts(key):
            listed += _items(list(inner.values()) if key.endswith("s") else [inner])
    return listed or elsewhere or ([] if _named(value) else described)


def _is_numbered(key: str) -> bool:
    return key.isdigit() or (key[-1:].isdigit() and labels.role(key) in (Role.PROMPT, Role.SERIES))


def _texts(value: dict[str, Any]) -> dict[str, str]:
    return {key: text for key, text in value.items() if isinstance(text, str)}


def _named(value: dict[str, Any]) -> list[str]:
    """An object's own prompts. Beside an improved prompt, a plain one is the request."""
    texts = _texts(value)
    keys = [key for key in texts if labels.role(key) is Role.PROMPT or _is_numbered(key)]
    keys = [key for key in keys if _IMPROVED.search(key)] or sorted(keys, key=lambda key: key.lower() != "prompt")
    return [texts[key] for key in keys or [key for key in texts if labels.role(key) is Role.SECONDARY][:1]]


def _description(value: dict[str, Any]) -> str:
    """The longest text that describes the picture, though it is not called a prompt."""
    texts = _texts(value)
    keys = [key for key in texts if labels.describes(key)] or list(filter(_may_describe, texts))
    return max((texts[key] for key in keys), key=len, default="")


def _may_describe(key: str) -> bool:
    return key.lower() in _ANY_TEXT or labels.role(key) is Role.SERIES
