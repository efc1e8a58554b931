"""A reply written as JSON -> its prompts. Pure."""

import json
import re
from typing import Any

from ..model import limits
from ..model.errors import InvalidInput

_DECODER = json.JSONDecoder(strict=False)
_TRAILING_COMMA = re.compile(r'(?<=["}\]]),(?=\s{0,40}[\]}]\s{0,40}(?:[,\]}`]|\Z|\n))')
_STRING = re.compile(r"""(?<![^\s,\[])(['"])((?:\\.|(?!\1)[^\\\n]){0,5000})\1""")
_NEXT_OBJECT = re.compile(r'[\s,]{0,40}(?=\{\s{0,40}")')
_PROMPT_KEY = re.compile(r"(?!neg|system)[\w ]{0,20}prompt[\w ]{0,8}|positive|(?:scene|image)[ _]?\d+", re.IGNORECASE)
_LIST_KEY = re.compile(r"[\w ]{0,20}prompts?|scenes|images|ideas|results|items|data|variations", re.IGNORECASE)


def prompts(text: str) -> list[str]:
    """`text` starts with the JSON; talk may follow. Nothing is found if it only looked like JSON."""
    if re.match(r"\[\s*'", text):
        text = _STRING.sub(_double_quoted, text)
    text = _TRAILING_COMMA.sub("", text)
    found: list[str] = []
    position = 0
    try:
        while True:
            value, end = _DECODER.raw_decode(text, position)
            found += _prompts_in(value, text[position:end])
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
    if isinstance(value, list):
        return [_one(item) for item in value if isinstance(item, str | dict)]
    for key, inner in value.items():
        if isinstance(inner, list | dict) and _LIST_KEY.fullmatch(key) and (isinstance(inner, list) or key[-1] == "s"):
            return _prompts_in(inner if isinstance(inner, list) else list(inner.values()), "")
    named = [inner for key, inner in value.items() if _PROMPT_KEY.fullmatch(key) or key.isdigit()]
    return _prompts_in(named, "") or [source]


def _one(item: str | dict[str, Any]) -> str:
    if isinstance(item, str):
        return item
    texts = {key.lower(): text for key, text in item.items() if isinstance(text, str)}
    keys = [key for key in ("prompt", *filter(_PROMPT_KEY.fullmatch, texts), "text", "description") if key in texts]
    keys = [key for key in keys if not re.search(r"(?:id|number|title|name)$", key)]
    return texts[keys[0]] if keys else json.dumps(item, ensure_ascii=False)
