"""An answer -> the prompts that its structure holds. Pure.

`outline` reads the structure, `asides` takes out what is no prompt, `sections` finds where each prompt starts, and
`bodies` where it ends. Tags and JSON say all that themselves.
"""

import re

from . import asides, bodies, json_replies, outline, sections, tags, talk
from .outline import Kind

_JSON_START = re.compile(r"""(?:^|: )[ \t]{0,8}(?=[\[{]\s{0,40}["{]|[\[{]\s{0,40}'|\[\s{0,9}\]\Z)""", re.MULTILINE)


def prompts_in(answer: str, count: int) -> list[str]:
    return _read(tags.answer(answer), count)


def _read(text: str, count: int) -> list[str]:
    if prompts := tags.prompts(text) or _json(text):
        return prompts
    outlined = outline.read(text)
    # "Scene 1" is a label only if there is something for it to label.
    if len(outlined) == 1 and outlined[0].name and not outlined[0].text and not talk.ends_in_colon(text):
        return [text]
    found = sections.find(asides.removed(outlined))
    if len(found) == 1 and count > 1:
        found = sections.divided(found[0], count)
    for blocks in found:
        if len(blocks) == 1 and blocks[0].kind is Kind.FENCE:
            prompts += _read(blocks[0].text, count if len(found) == 1 else 0)
        elif prompt := bodies.text(blocks):
            prompts.append(prompt)
    return prompts


def _json(text: str) -> list[str]:
    """JSON that is the reply itself. In a fence or under a numbered label, it is one section's business."""
    if not (start := _JSON_START.search(text)) or "```" in (before := text[: start.end()]):
        return []
    blocks = outline.read(before)
    if any(block.place for block in blocks) or not sections.is_introduction(asides.removed(blocks)):
        return []
    return json_replies.prompts(text[start.end() :])
