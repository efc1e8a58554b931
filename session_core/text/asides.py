"""A reply's blocks, less those that are no prompt: planning, chat, notes, and negatives that stand apart. Pure."""

from collections.abc import Sequence
from dataclasses import replace

from . import talk
from .labels import Role
from .outline import Block, Kind

_STARTS = (Role.PROMPT, Role.SERIES, Role.INTRODUCTION)


def removed(blocks: Sequence[Block]) -> list[Block]:
    """Chat that leads up to prompts stays, as an INTRODUCTION, because it tells how to read what follows."""
    has_prompt = any(block.role is Role.PROMPT for block in blocks)
    kept: list[Block] = []
    has_content = False
    retells: bool | None = None
    at = after_planning(blocks)
    while at < len(blocks):
        block, above = blocks[at], blocks[at - 1] if at else None
        if block.role is Role.SECONDARY:
            retells = (has_prompt or has_content) if retells is None else retells
            block = replace(block, role=Role.NOTE if retells else Role.PROMPT, bold_label=True)
        elif _is_prose(block) and len(blocks) > 1 and not (kept and _is_labelled_by(kept[-1], block)):
            block = _as_chat(block, has_content)
        if len(blocks) > 1 and _stands_apart(block, above, has_prompt):
            is_one_line = block.role is Role.CHAT and not talk.ends_in_colon(block.source)
            at = at + 1 if is_one_line else end_of_aside(blocks, at, has_content)
            continue
        kept.append(block)
        has_content = has_content or bool(block.text and (block.is_item or block.role in _STARTS or not block.heading))
        at += 1
    return kept


def _is_prose(block: Block) -> bool:
    return block.kind is Kind.TEXT and block.role is Role.NONE


def _is_labelled_by(label: Block, block: Block) -> bool:
    """The line under "Prompt 1:" is the prompt, however it sounds."""
    return label.role in (Role.PROMPT, Role.SERIES) and not label.text and not talk.ends_in_colon(block.source)


def _as_chat(block: Block, has_content: bool) -> Block:
    """The block as an INTRODUCTION if it leads up to prompts, as CHAT if it is other talk, or else as it is."""
    line = block.source
    leads_on = talk.ends_in_colon(line)
    introduces = talk.opens(line) or (leads_on and talk.mentions_prompts(line))
    if not has_content:
        role = Role.INTRODUCTION if introduces or talk.addresses(line) else Role.NONE
    elif talk.closes(line) or (block.gap and talk.addresses(line)) or (leads_on and introduces):
        role = Role.INTRODUCTION if leads_on and not talk.explains(line) else Role.CHAT
    else:
        role = Role.NONE
    return replace(block, role=role, name=line, text="") if role is Role.INTRODUCTION else replace(block, role=role)


def after_planning(blocks: Sequence[Block]) -> int:
    """Where the answer begins, in a reply that opens by thinking aloud with no tags around it."""
    if not blocks or not _is_prose(blocks[0]) or not talk.plans(blocks[0].source):
        return 0
    end = 1
    while end < len(blocks):
        after = end
        while after < len(blocks) and (blocks[after].is_item or blocks[after].indent):
            after += 1
        if after == len(blocks) or not _is_prose(blocks[after]):
            break
        if after > end and _are_steps(blocks, end, after):
            end = after
        elif after == end and talk.thinks(blocks[end].source):
            end += 1
        else:
            break
    return end


def _are_steps(blocks: Sequence[Block], start: int, end: int) -> bool:
    """A list is a plan's steps if something that may be the answer follows it. Otherwise it is the answer."""
    if not (talk.ends_in_colon(blocks[start - 1].source) or blocks[start].name) or talk.closes(blocks[end].source):
        return False
    usual_length = sum(len(step.text) for step in blocks[start:end]) / (end - start)
    following = (block for block in blocks[end : end + 20] if _is_prose(block) and not talk.muses(block.source))
    return any(len(block.source) > usual_length for block in following)


def _stands_apart(block: Block, above: Block | None, has_prompt: bool) -> bool:
    if block.role not in (Role.NEGATIVE, Role.NOTE):
        return block.role is Role.CHAT
    if block.kind is Kind.FENCE or not block.text or block.heading.startswith("#"):
        return True
    if above is None:
        return block.role is Role.NOTE and block.bold_label
    if above.kind in (Kind.FENCE, Kind.RULE):
        return True
    if block.role is Role.NEGATIVE:
        return block.bold_label and block.gap > 0
    if not has_prompt and (above.role is Role.DETAIL or block.kind is Kind.NUMBERED):
        return False
    return block.gap > 0 or block.bold_label or above.role is Role.PROMPT


def end_of_aside(blocks: Sequence[Block], start: int, follows_prompt: bool) -> int:
    """An aside holds one paragraph, list or fence. Notes under a heading, after a prompt, run to the next heading."""
    head = blocks[start]
    has_text = bool(head.text) and not head.heading and not talk.ends_in_colon(head.source)
    runs_on = follows_prompt and head.role is Role.NOTE and bool(head.heading) and not has_text
    first_item: Block | None = None
    last_place = 0
    for at in range(start + 1, len(blocks)):
        block = blocks[at]
        if head.kind is Kind.FENCE or block.kind is Kind.RULE or block.role in (*_STARTS, Role.SECONDARY):
            return at
        if block.is_item:
            if not first_item and at > start + 1 and head.role is Role.NEGATIVE:
                return at
            first_item = first_item or block
            is_outer = block.indent < max(head.indent, first_item.indent) or block.heading.startswith("#")
            is_sibling = block.indent <= head.indent and (has_text or block.kind is head.kind)
            counts = block.kind is not Kind.BULLET and block.indent == first_item.indent
            if is_outer or is_sibling or (counts and block.place != last_place + 1):
                return at
            last_place += counts
        elif (has_text or at > start + 1) and block.indent <= head.indent:
            is_new = block.gap or block.name or Kind.FENCE in (block.kind, blocks[at - 1].kind) or has_text
            if block.heading or (is_new and not runs_on):
                return at
    return len(blocks)
