"""An LLM's reply -> its prompts. The one splitter, for sampling, thumbnails and ratings. Pure, and linear in time.

`outline` reads the structure, `asides` takes out what is no prompt, `sections` finds where each prompt starts, and
`bodies` where it ends. Tags and JSON say all that themselves.
"""

import re
from collections.abc import Sequence

from ..model import limits
from ..model.errors import InvalidInput
from . import asides, bodies, json_replies, outline, sections, tags, talk
from .outline import Kind
from .reasoning import answer

_JSON_START = re.compile(r"""(?:^|: )[ \t]{0,8}(?=[\[{]\s{0,40}["{]|[\[{]\s{0,40}'|\[\s{0,9}\]\Z)""", re.MULTILINE)


def split(reply: str, count: int = 0) -> list[str]:
    """The prompts in a reply. With a `count`, plain lines and paragraphs may be prompts too; 1 takes any answer."""
    text = answer(reply)
    if not text:
        raise InvalidInput("The LLM's reply is empty. Check the LLM node and run again.")
    try:
        return _counted(_read(tags.answer(text), count), count)
    except InvalidInput:
        if count != 1:
            raise
        return [text.strip()]


def joined(prompts: Sequence[str]) -> str:
    return "\n\n".join(f"PROMPT {number}: {prompt}" for number, prompt in enumerate(prompts, 1))


def summaries(reply: str) -> list[str]:
    return tags.summaries(reply)


def _counted(found: Sequence[str], count: int) -> list[str]:
    if len(found) > limits.PROMPTS_PER_RUN:
        raise InvalidInput(f"The reply holds {len(found):,} prompts; the limit is {limits.PROMPTS_PER_RUN:,}.")
    # The Writer checks each prompt of a list this way. What it would refuse must not be sampled first.
    prompts = [answer(prompt, f"Prompt {number}").strip() for number, prompt in enumerate(found, 1)]
    if not (prompts := [prompt for prompt in prompts if prompt]):
        raise InvalidInput("The LLM's reply holds no prompt. Check the LLM node and run again.")
    if count and len(prompts) != count:
        beginnings = "; ".join(repr(prompt[:50]) for prompt in prompts[:5])
        raise InvalidInput(
            f"Expected {count} prompt(s) but found {len(prompts)}: {beginnings}. "
            "Set the count to 0 to take what comes, or ask the LLM to label them PROMPT 1:, PROMPT 2: and so on."
        )
    return prompts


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
