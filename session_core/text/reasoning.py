"""What an LLM node returned -> its answer: no reasoning, and no failure passed off as text. Pure."""

import re

from ..model import limits
from ..model.errors import InvalidInput

_THOUGHT = "think|thinking|thought|thoughts|reasoning|scratchpad"
_REASONING = re.compile(
    rf"(?P<close>[<\[◁]/(?:{_THOUGHT})[>\]▷]|<channel\|>|<\|channel\|>final<\|message\|>)"
    rf"|<(?:{_THOUGHT})(?: [^<>]{{0,80}})?>|\[think\]|◁think▷|<\|channel>thought|<\|channel\|>analysis",
    re.IGNORECASE,
)
_BLANK_LINES = re.compile(r"\A\s*\n")
_FAILURE = re.compile(
    r"empty response from \w|no text output found|(?:api )?error(?: code)?:|\{\s{0,9}\"error\"\s{0,3}:"
    r"|(?:(?:i['’]m|i am) sorry|i apologi[sz]e|sorry)?[,.! ]{0,3}(?:but )?"
    r"i(?: can['’]t| cannot| won['’]t|(?:['’]m| am) (?:unable|not able) to) "
    r"(?:help|assist|create|generate|write|provide|fulfil|comply|do that)",
    re.IGNORECASE,
)


def answer(reply: str, name: str = "The LLM's reply") -> str:
    """The reply without its reasoning. Raises if nothing else came, or if it is a failure returned as text."""
    reply = limits.text(reply, name, limits.RUN_CHARACTERS)
    reply = reply.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n").rstrip()
    # The first line keeps its indent, which tells a list's items from their details.
    text = _BLANK_LINES.sub("", _without_reasoning(reply).rstrip())
    if reply and not text:
        raise InvalidInput(f"{name} holds only reasoning and no answer. Raise the LLM's token limit and run again.")
    if len(text) < 2000 and _FAILURE.match(text.lstrip()) and not has_marked_prompts(text):
        raise InvalidInput(f"{name} is a failure message: {text[:200]!r}. Check the LLM node and run again.")
    return text


def has_marked_prompts(text: str) -> bool:
    return bool(re.search(r"<prompt|prompt \d", text, re.IGNORECASE))


def _without_reasoning(reply: str) -> str:
    kept: list[str] = []
    position, thinking = 0, False
    for tag in _REASONING.finditer(reply):
        if not thinking:
            kept.append(reply[position : tag.start()])
            # Some templates put the opening tag in the prompt: then all that precedes the closing one is reasoning.
            if tag["close"] and tag.end() < len(reply):
                kept.clear()
        position, thinking = tag.end(), not tag["close"]
    return "".join(kept) + ("" if thinking else reply[position:])
