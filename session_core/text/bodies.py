"""One section's blocks -> the prompt in it, without its title, its quotation marks or what comes after it. Pure."""

import re
from collections.abc import Sequence
from itertools import pairwise

from . import outline, talk
from .labels import Role
from .outline import Block, Kind

_WRAPPERS = (("**", "**"), ("*", "*"), ("_", "_"), ("```", "```"), ("`", "`"), ('"', '"'), ("“", "”"), ("「", "」"))
_CONTINUES = re.compile(r"\s*(?:in|on|at|of|with|under|and|[a-z]+ing)\b")


def text(blocks: Sequence[Block]) -> str:
    return unwrapped(outline.source(blocks))


def unwrapped(prompt: str) -> str:
    lines = prompt.split("\n")
    if all(line.lstrip().startswith(">") for line in lines):
        prompt = "\n".join(line.lstrip()[1:].lstrip() for line in lines).strip()
    for opening, closing in _WRAPPERS * 2:
        inner = prompt[len(opening) : -len(closing)]
        if prompt.startswith(opening) and prompt.endswith(closing) and inner.strip() and closing not in inner:
            prompt = inner.strip()
    return prompt


def reads_as_title(line: str) -> bool:
    """Short, with no comma, and not in the lower case that prompts are written in."""
    line = line.strip(' \t*_#"“”:：')
    is_short = len(line.split()) <= 8 and len(line) <= (70 if " " in line else 20)
    return is_short and not line[:1].islower() and not re.search(r"[,，、。]|\.$", line)


def is_title(block: Block) -> bool:
    if block.kind is not Kind.TEXT or block.role is Role.INTRODUCTION:
        return False
    is_set_off = block.heading or (block.text[:1] in '"“*' and block.text.rstrip()[-1:] in '"”*')
    return bool(is_set_off and block.text) and reads_as_title(block.text)


def trimmed(blocks: Sequence[Block]) -> Sequence[Block]:
    solid = [at for at, block in enumerate(blocks) if block.kind is not Kind.RULE and block.source.strip("> \t")]
    return blocks[solid[0] : solid[-1] + 1] if solid else []


def without_neighbours(before: Sequence[Block], parts: Sequence[Sequence[Block]]) -> list[Sequence[Block]]:
    """Each part without what heads the next one, and the last without a remark about them all."""
    # What stands above the first part and nowhere in the last is the way that this reply heads its parts.
    headers = {_shape(block) for block in before} - {_shape(block) for block in parts[-1][1:]} - {""}
    kept = [_before_header(part, headers) for part in parts[:-1]]
    last = trimmed(parts[-1])
    if kept and not any(map(_second_paragraph, kept)) and (at := _second_paragraph(last)):
        extra = last[at]
        is_remark = talk.muses(extra.source) or (last[0].is_item and extra.indent <= last[0].indent)
        if is_remark and extra.role is Role.NONE and extra.kind is not Kind.FENCE and not extra.heading:
            last = last[:at]
    return [*kept, last or parts[-1]]


def _shape(block: Block) -> str:
    if block.role is Role.SERIES or (block.name and not block.heading and block.text):
        return block.name.lower().rstrip("0123456789 ")
    return block.heading if block.role is Role.NONE else ""


def _before_header(part: Sequence[Block], headers: set[str]) -> Sequence[Block]:
    first = 1 if part[0].text else 2
    end = next((at for at in range(first, len(part)) if _shape(part[at]) in headers), len(part))
    if end - 2 >= first and is_title(part[end - 2]) and part[end - 2].gap and talk.muses(part[end - 1].source):
        end -= 2
    while end > first and _leads_on(part[end - 1]):
        end -= 1
    return part[:end]


def _leads_on(block: Block) -> bool:
    """A part cannot end with a heading, unless that is its prompt set in bold."""
    if block.kind is Kind.RULE or block.heading.startswith("#"):
        return True
    return block.kind is not Kind.FENCE and (is_title(block) or talk.ends_in_colon(block.source))


def _second_paragraph(part: Sequence[Block]) -> int:
    first = 1 if part and part[0].text and not part[0].heading else 2
    return next((at for at in range(first, len(part)) if part[at].gap and part[at].kind is not Kind.RULE), 0)


def alone(blocks: Sequence[Block], is_announced: bool) -> Sequence[Block]:
    """The prompt without its title. One that was announced ends where its quotation marks close."""
    if len(blocks) > 1 and is_title(blocks[0]) and blocks[0].role is Role.NONE and _stands_alone(blocks[1]):
        blocks, is_announced = blocks[1:], True
    end = next((at for at, block in enumerate(blocks) if at and (block.gap or block.role is Role.NEGATIVE)), 0)
    if is_announced and end and _is_quoted(blocks[:end]):
        return blocks if any(block.role is Role.DETAIL for block in blocks[end : end + 1]) else blocks[:end]
    return blocks


def _stands_alone(block: Block) -> bool:
    """Whether it is a prompt without the title above it, which may be all that names the subject."""
    is_whole = block.role is Role.NONE and not _CONTINUES.match(block.source)
    return block.kind is Kind.TEXT and is_whole and len(block.source) > 15


def _is_quoted(paragraph: Sequence[Block]) -> bool:
    held = text(paragraph)
    return held != outline.source(paragraph) and not reads_as_title(held)


def quotations(blocks: Sequence[Block]) -> list[Sequence[Block]]:
    """The paragraphs that stand in quotation marks, if the blocks start with one and there are more."""
    starts = [at for at, block in enumerate(blocks) if not at or block.gap or block.source[:1] in '"“']
    paragraphs = [blocks[start:end] for start, end in pairwise([*starts, len(blocks)])]
    quoted = [paragraph for paragraph in paragraphs if _is_quoted(paragraph)]
    return quoted if len(quoted) > 1 and quoted[0] is paragraphs[0] else []
