"""PROMPT:/STATE: text <-> a list of blocks. Pure, and linear in time."""

import re
from collections.abc import Sequence

NO_STATE = "STATE: (none)"

# A block starts at the very start of a line, or straight after the "---" that one earlier writer joined blocks with.
# So "NEGATIVE PROMPT:" starts none, and one space is enough to disarm a marker.
_PROMPT = re.compile(r"(?:^|(?<=---))(?:#{1,6} )?\*{0,2}PROMPT\*{0,2} ?:", re.IGNORECASE | re.MULTILINE)
_STATE = re.compile(r"(?<![a-z])STATE\*{0,2} ?:", re.IGNORECASE)


def parse(text: str) -> list[str]:
    """A block runs from PROMPT: to the first PROMPT: after its STATE:. Text before the first block is not in any."""
    text = text.strip()
    blocks: list[str] = []
    marker = _PROMPT.search(text)
    while marker:
        state = _STATE.search(text, marker.end())
        following = state and _PROMPT.search(text, state.end())
        block = text[marker.start() : following.start() if following else None]
        blocks.append((block.removesuffix("---") if following else block).rstrip())
        marker = following
    return blocks


def has_state(text: str) -> bool:
    return bool(_STATE.search(text))


def is_only_history(text: str) -> bool:
    """Whether rewriting the text from its blocks would lose nothing."""
    return bool(_PROMPT.match(text.lstrip())) and has_state(text)


def as_block(text: str) -> str:
    """The text with whatever it needs to read back as exactly one block."""
    text = text.replace("\r\n", "\n").replace("\r", "\n").strip()
    if not _PROMPT.match(text):
        text = f"PROMPT: {text}"
    state = _STATE.search(text)
    if state is None:
        return f"{text}\n{NO_STATE}"
    return text[: state.end()] + _PROMPT.sub(r" \g<0>", text[state.end() - 1 :])[1:]


def join(blocks: Sequence[str]) -> str:
    return "\n\n".join(blocks)
