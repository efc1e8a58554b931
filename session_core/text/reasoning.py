"""What an LLM node returned -> its answer: no reasoning, and no failure passed off as text. Pure."""

import re

from ..model import limits
from ..model.errors import InvalidInput

_THOUGHT = "(?:seed:)?think|thinking|thought|thoughts|reasoning|scratchpad"
# A word in brackets may be part of a prompt, so where it stands decides. A model's own token never is.
_MARK = re.compile(
    r"(?=[<\[.◁]|\A)(?:"
    rf"(?P<word_close></(?:{_THOUGHT})>|\[/(?:{_THOUGHT})\]|\.\.\.done thinking\.)"
    rf"|(?P<word_open><(?:{_THOUGHT})(?: \w{{1,20}}=[^<>]{{0,80}})?>|\[think\]|\AThinking\.\.\.(?=\n))"
    r"|(?P<token_close>◁/think▷|<channel\|>|<\|channel\|>final<\|message\|>|<unused95>|<\|end_of_thought\|>)"
    r"|(?P<token_open>◁think▷|<\|channel>thought|<\|channel\|>analysis|<unused94>|<\|begin_of_thought\|>))",
    re.IGNORECASE,
)
_TURN_TOKEN = re.compile(
    r"<\|(?:im_end|eot_id|end|return|endoftext|(?:begin|end)_of_(?:solution|box))\|>|<end_of_turn>|</s>\Z|\ufeff"
)
_BLANK_LINES = re.compile(r"\A\s*\n")
_NESTING = 5


def answer(reply: str, name: str = "The LLM's reply", most: int = limits.RUN_CHARACTERS) -> str:
    """The reply without its reasoning. Raises if nothing else came, or if it is a failure returned as text.

    An answer passes through again unchanged.
    """
    from .failures import is_failure

    text = reply = limits.text(reply, name, most).replace("\r\n", "\n").replace("\r", "\n")
    for _ in range(_NESTING):
        # The first line keeps its indent, which tells a list's items from their details.
        text, before = _BLANK_LINES.sub("", _without_reasoning(_TURN_TOKEN.sub("", text).rstrip()).rstrip()), text
        if text == before:
            break
    else:
        text = ""
    if not text and _MARK.search(reply):
        raise InvalidInput(f"{name} holds only reasoning and no answer. Raise the LLM's token limit and run again.")
    if is_failure(text):
        raise InvalidInput(f"{name} is a failure message: {text[:200]!r}. Check the LLM node and run again.")
    return text


def has_marked_prompts(text: str) -> bool:
    """Whether it holds a prompt in tags or under a numbered label, and does not merely mention one."""
    from . import outline, tags

    return bool(tags.prompts(tags.plain(text))) or outline.has_numbered_prompt(text)


def _without_reasoning(reply: str) -> str:
    if reply.startswith('<details type="reasoning"'):
        reply = reply.partition("</details>")[2]
    marks = list(_MARK.finditer(reply))
    last_close = max((mark.start() for mark in marks if _closes(mark)), default=-1)
    kept: list[str] = []
    position, is_thinking, is_quoted = 0, False, False
    for mark in marks:
        if is_thinking:
            position, is_thinking = mark.end(), not _closes(mark)
        elif not _closes(mark):
            is_thinking = _opens_reasoning(mark, position, mark.start() < last_close)
            is_quoted = not is_thinking
            if is_thinking:
                kept.append(reply[position : mark.start()])
        elif is_quoted and mark["word_close"]:
            is_quoted = False
        elif mark.start() == position or _ends_reasoning(mark):
            # Some templates put the opening tag in the prompt: then all that precedes the closing one is reasoning.
            kept = [*kept, reply[position : mark.start()]] if mark.end() == len(reply) else []
            position = mark.end()
    return "".join(kept) + ("" if is_thinking else reply[position:])


def _closes(mark: re.Match[str]) -> bool:
    return bool(mark["word_close"] or mark["token_close"])


def _around(mark: re.Match[str], since: int = 0) -> tuple[str, str]:
    """The nearest characters on the mark's own line."""
    before = mark.string[max(since, mark.start() - 40) : mark.start()]
    return before.rpartition("\n")[2], mark.string[mark.end() : mark.end() + 40].partition("\n")[0]


def _opens_reasoning(mark: re.Match[str], since: int, is_closed: bool) -> bool:
    before, after = _around(mark, since)
    if mark["token_open"]:
        return True
    if is_closed:
        return not before.strip() or not after.strip() or before.endswith((".", "!", "。"))
    if before.strip() or not mark[0].startswith(("<", "[")):
        return False
    # Cut-off reasoning takes all that follows, so it must open the reply or have its line to itself.
    opens_reply = mark.start() - since < 40 and not mark.string[since : mark.start()].strip()
    return not after.strip() or (opens_reply and not re.match(r",| (?!the user|okay)[a-z]", after))


def _ends_reasoning(mark: re.Match[str]) -> bool:
    before, after = _around(mark)
    if mark["token_close"] or not before.strip() or before.rstrip().endswith((".", "!", "?", "。")):
        return True
    return before[-1].isalnum() or (not after.strip() and before[-1] in ")*")
