"""An answer -> the prompts that its structure holds. Pure.

`outline` reads the structure, `asides` takes out what is no prompt, `sections` finds where each prompt starts, and
`bodies` where it ends. Tags and JSON say all that themselves. `negatives` gives each its own.
"""

import re
from bisect import bisect_right
from collections.abc import Sequence

from . import asides, bodies, json_replies, negatives, outline, sections, tags, talk
from .labels import Role
from .outline import Block, Kind
from .pairs import Pair

_JSON_START = re.compile(r"""(?:^|: )[ \t]{0,8}(?=[\[{]\s{0,40}["{]|[\[{]\s{0,40}'|\[\s{0,9}\]\Z)""", re.MULTILINE)
_PROMPT_KEY = re.compile(r"""prompts?[ _]?\d{0,4}["']: ?["'\[]""", re.IGNORECASE)


def prompts_in(answer: str, count: int) -> list[Pair]:
    return _read(tags.plain(tags.answer(answer)), count)


def marks_a_prompt(answer: str) -> bool:
    """Whether anything in it says that some of its text is a prompt."""
    text = tags.plain(answer)
    if tags.prompts(text) or _PROMPT_KEY.search(text):
        return True
    return any(map(_marks, asides.removed(outline.read(text))))


def _marks(block: Block) -> bool:
    if block.kind is Kind.FENCE:
        return marks_a_prompt(block.text)
    if block.role is Role.INTRODUCTION:
        return talk.announces(block.name) and (bool(block.text) or talk.ends_in_colon(block.source))
    return block.role in (Role.PROMPT, Role.SERIES) or (block.kind is Kind.NUMBERED and block.place == 1)


def _read(text: str, count: int) -> list[Pair]:
    if prompts := _tagged(text) or _json(text):
        return prompts
    outlined = outline.read(text)
    # "Scene 1" is a label only if there is something for it to label.
    if len(outlined) == 1 and outlined[0].name and not outlined[0].text and not talk.ends_in_colon(text):
        return [Pair(text)]
    if negatives.only_sounds_so(outlined):
        return [Pair(text)]
    found = sections.find(asides.removed(outlined))
    if len(found) == 1:
        found = negatives.ended_by(found[0])
    if len(found) == 1 and count > 1:
        found = sections.divided(found[0], count)
    return _paired(outlined, found, count if len(found) == 1 else 0)


def _paired(outlined: Sequence[Block], found: sections.Found, count: int) -> list[Pair]:
    avoided = negatives.find(outlined, {blocks[0].at for blocks in found if blocks})
    taken = negatives.places(avoided)
    starts: list[int] = []
    groups: list[list[Pair]] = []
    for section in found:
        blocks = bodies.trimmed([block for block in section if block.at not in taken])
        if len(blocks) == 1 and blocks[0].kind is Kind.FENCE:
            group = _read(blocks[0].text, count)
        else:
            group = [Pair(prompt)] if (prompt := bodies.text(blocks)) else []
        if group:
            starts.append(blocks[0].at)
            groups.append(group)
    return negatives.dealt(groups, [(bisect_right(starts, one.label.at), one) for one in avoided])


def _tagged(text: str) -> list[Pair]:
    held = tags.prompts(text)
    ends, starts = [0, *(one.end for one in held)], [*(one.start for one in held), len(text)]
    around = [text[end:start] for end, start in zip(ends, starts, strict=True)]
    return _with_negatives([[Pair(one.text)] for one in held], around) if held else []


def _json(text: str) -> list[Pair]:
    """JSON that is the reply itself. In a fence or under a numbered label, it is one section's business."""
    if not (start := _JSON_START.search(text)) or "```" in (before := text[: start.end()]):
        return []
    blocks = outline.read(before)
    if any(block.place for block in blocks) or not sections.is_introduction(asides.removed(blocks)):
        return []
    prompts, after = json_replies.prompts(text[start.end() :])
    return _with_negatives([prompts], [before, after]) if prompts else []


def _with_negatives(groups: Sequence[Sequence[Pair]], around: Sequence[str]) -> list[Pair]:
    """`around` is the text before, between and after the groups."""
    # The line on which a group ends is no blank line.
    texts = (text.lstrip(" ").removeprefix("\n") for text in around)
    found = [(after, one) for after, text in enumerate(texts) for one in negatives.find(outline.read(text))]
    return negatives.dealt(groups, found)
