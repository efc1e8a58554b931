"""The format that an LLM is asked to reply in, so that its reply splits exactly. Pure."""

import re

from ..model.errors import InvalidInput

SHORT = 300
"""Failure messages have fewer characters than this, and several prompts seldom do."""
_LABEL = re.compile(r"(?<![^\s,;])\*{0,2}(?<!(?i:negative) )PROMPT ([0-9]{1,4})\*{0,2}:")


def request(count: int) -> str:
    if count == 1:
        return 'Write exactly one prompt. Start it with "PROMPT 1:". Write nothing else.'
    last = f'"PROMPT {count}:"'
    labels = f'"PROMPT 1:" and {last}' if count == 2 else f'"PROMPT 1:", "PROMPT 2:" and so on up to {last}'
    return f"Write exactly {count} prompts. Start each on a new line with its label: {labels}. Write nothing else."


def on_their_own_lines(answer: str) -> str:
    """With a line break before each label that a small model has run on. They count up, so a quoted one is left."""
    parts: list[str] = []
    position = 0
    for label in _LABEL.finditer(answer):
        if int(label[1]) == len(parts) + 1:
            before = answer[position : label.start()]
            runs_on = len(re.findall(r"\w", before.rpartition("\n")[2])) > 4
            parts.append(before.rstrip(" ,;") + "\n" if runs_on else before)
            position = label.start()
    return "".join([*parts, answer[position:]])


def refuse_if_short(unmarked: str) -> None:
    """Failure messages cannot all be listed, but none is in the format."""
    if len(unmarked) < SHORT:
        raise InvalidInput(
            f'The LLM was asked for "PROMPT 1:" and so on, but its reply holds no prompt: {unmarked.strip()!r}. '
            "Check the LLM node and run again. To take such a reply as a prompt, set the Reader's prompts_per_run to 0."
        )
