"""A reply written as JSON -> its prompts. Pure."""

import json
import re
from typing import Any

from ..model import limits
from ..model.errors import InvalidInput
from . import labels, negatives
from .labels import Role
from .pairs import Pair

_DECODER = json.JSONDecoder(strict=False)
_TRAILING_COMMA = re.compile(r'(?<=["}\]]),(?=\s{0,40}[\]}]\s{0,40}(?:[,\]}`]|\Z|\n))')
_STRING = re.compile(r"""(?<![^\s,:\[{])(['"])((?:\\.|(?!\1)[^\\\n]){0,5000})\1""")
_NEXT_OBJECT = re.compile(r'[\s,]{0,40}(?=\{\s{0,40}")')
_IMPROVED = re.compile(
    r"t5|final|enhanced|improved|refined|revised|optimi[sz]ed|expanded|rewritten|full", re.IGNORECASE
)
_ANY_LIST = ("results", "items", "data", "output", "storyboard")
_ANY_TEXT = ("text", "caption", "content", "response", "output", "result", "answer")


def prompts(text: str) -> tuple[list[Pair], str]:
    """`text` starts with the JSON. The talk after it comes back too. What only looks like JSON gives nothing."""
    original = text
    if re.match(r"[\[{\s]*'", text):
        text = _STRING.sub(_double_quoted, text)
    text = _TRAILING_COMMA.sub("", text)
    found: list[Pair] = []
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
        return [], ""
    if text[end:].partition("\n")[0].strip(" `."):
        return [], ""
    found = [Pair(*(limits.whole_characters(part.strip()) for part in pair)) for pair in found if pair.positive.strip()]
    if not found:
        raise InvalidInput(f"The LLM's reply is JSON with no prompt: {text[:300]!r}. Check the LLM node and run again.")
    return found, text[end:]


def _double_quoted(string: re.Match[str]) -> str:
    """Models also write Python's lists."""
    return json.dumps(string[2].replace("\\" + string[1], string[1]).replace("\\n", "\n"))


def _prompts_in(value: Any, source: str) -> list[Pair]:
    """An object that names no prompt is itself one, as it was written."""
    if isinstance(value, list):
        return _items(value)
    own, contained = _named(value), _contained(value)
    if own or contained:
        # Variations come as well as the prompt beside them; any other list comes from it.
        return _avoiding(value, own + contained if "variations" in value else contained or own)
    is_wrapper = not any(labels.role(key) is Role.DETAIL for key in value)
    return _avoiding(value, [Pair((is_wrapper and _description(value)) or _written(value, source))])


def _items(values: list[Any]) -> list[Pair]:
    found: list[Pair] = []
    shared: dict[str, Any] = {}
    for item in values:
        if isinstance(item, str):
            found.append(Pair(item))
        elif isinstance(item, dict) and item and not _positive(item):
            shared |= item
        elif isinstance(item, dict):
            found += _held(item) or _avoiding(item, [Pair(_description(item) or _written(item))])
    return _avoiding(shared, found)


def _held(item: dict[str, Any]) -> list[Pair]:
    return _avoiding(item, _named(item)[:1] or _contained(item))


def _positive(value: dict[str, Any]) -> dict[str, Any]:
    return {key: inner for key, inner in value.items() if labels.role(key) is not Role.NEGATIVE}


def _written(value: dict[str, Any], source: str = "") -> str:
    """An object as a prompt."""
    positive = _positive(value)
    if source and positive == value:
        return source
    return json.dumps(positive, ensure_ascii=False) if positive else ""


def _avoiding(value: dict[str, Any], pairs: list[Pair]) -> list[Pair]:
    """The prompts found in an object, with its negatives: a numbered one for that prompt, and any other for all."""
    fields = list(value.items())
    for key, inner in value.items():
        if isinstance(inner, dict) and labels.role(key) is Role.NOTE:
            fields += inner.items()
    own: dict[int, str] = {}
    shared: list[str] = []
    for key, inner in (field for field in fields if labels.role(field[0]) is Role.NEGATIVE):
        listed = inner.values() if isinstance(inner, dict) else inner if isinstance(inner, list) else [inner]
        texts = [negatives.cleaned(text) for text in listed if isinstance(text, str)]
        if len(pairs) > 1 and (number := re.search("[0-9]{1,4}", key)):
            own[int(number[0])] = ", ".join(texts)
        elif len(texts) == len(pairs) and key.lower().endswith("s"):
            own |= enumerate(texts, 1)
        else:
            shared += texts
    for_all = negatives.shared(shared)
    return [pair.avoiding(own.get(place, ""), for_all) for place, pair in enumerate(pairs, 1)]


def _contained(value: dict[str, Any]) -> list[Pair]:
    """The prompts in an object's lists and inner objects, at any depth."""
    has_details = any(labels.role(key) is Role.DETAIL for key in value)
    listed: list[Pair] = []
    elsewhere: list[Pair] = []
    described: list[Pair] = []
    for key, inner in value.items():
        role = labels.role(key)
        if not isinstance(inner, list | dict) or role in (Role.NEGATIVE, Role.NOTE):
            continue
        if isinstance(inner, list):
            if labels.lists_prompts(key) or (key.lower() in _ANY_LIST and not has_details):
                listed += _items(inner)
            elif objects := [item for item in inner if isinstance(item, dict)]:
                elsewhere += [prompt for item in objects for prompt in _held(item)]
                if role is not Role.DETAIL and not has_details:
                    texts = ((item, _description(item)) for item in objects)
                    described += [pair for item, text in texts if text for pair in _avoiding(item, [Pair(text)])]
        elif _is_numbered(key):
            listed += _items([inner])
        elif found := _contained(inner) or _named(inner):
            elsewhere += _avoiding(inner, found)
        elif labels.lists_prompts(key):
            listed += _avoiding(inner, _items(list(_positive(inner).values()) if key.endswith("s") else [inner]))
    return listed or elsewhere or ([] if _named(value) else described)


def _is_numbered(key: str) -> bool:
    return key.isdigit() or (key[-1:].isdigit() and labels.role(key) in (Role.PROMPT, Role.SERIES))


def _texts(value: dict[str, Any]) -> dict[str, str]:
    return {key: text for key, text in _positive(value).items() if isinstance(text, str)}


def _named(value: dict[str, Any]) -> list[Pair]:
    """An object's own prompts. Beside an improved prompt, a plain one is the request."""
    texts = _texts(value)
    keys = [key for key in texts if labels.role(key) is Role.PROMPT or _is_numbered(key)]
    keys = [key for key in keys if _IMPROVED.search(key)] or sorted(keys, key=lambda key: key.lower() != "prompt")
    return [Pair(texts[key]) for key in keys or [key for key in texts if labels.role(key) is Role.SECONDARY][:1]]


def _description(value: dict[str, Any]) -> str:
    """The longest text that describes the picture, though it is not called a prompt."""
    texts = _texts(value)
    keys = [key for key in texts if labels.describes(key)] or list(filter(_may_describe, texts))
    return max((texts[key] for key in keys), key=len, default="")


def _may_describe(key: str) -> bool:
    return key.lower() in _ANY_TEXT or labels.role(key) is Role.SERIES
