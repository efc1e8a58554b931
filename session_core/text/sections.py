"""A reply's blocks -> its prompts: which blocks start one, and where each ends. Pure."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

from . import bodies, labels, talk
from .labels import Role
from .outline import Block, Kind

Blocks = Sequence[Block]
Found = list[Blocks]
"""Each prompt's blocks. A lone fence is text that has yet to be read."""


def find(blocks: Blocks) -> Found:
    """The surest marking wins: "Prompt 1", then "Scene 1" or a list, unless "Prompt:" stands outside those."""
    if numbered := _where(blocks, lambda block: block.is_numbered_prompt):
        return _under(blocks, numbered)
    labelled, outer = _labelled(blocks), _series(blocks) or _items(blocks)
    if outer and (not labelled or _encloses(outer, labelled)):
        return _under(blocks, outer)
    return _under(blocks, labelled) if labelled else _unmarked(blocks)


def divided(blocks: Blocks, count: int) -> Found:
    """One prompt's blocks as `count` prompts, if its list, headings, rules, paragraphs or lines come to that."""
    ways: list[Found] = [_under(blocks, starts) for starts in _lists(blocks) if len(starts) > 1]
    dividers: list[Callable[[Block], bool]] = [
        lambda block: block.kind is Kind.RULE,
        lambda block: bodies.is_title(block) and block.role is Role.NONE,
        lambda block: block.gap > 0,
        lambda block: True,
    ]
    for divides in dividers:
        starts = {0, *_where(blocks, lambda b, divides=divides: divides(b) and b.role is not Role.NEGATIVE)}
        parts = (bodies.trimmed(part) for part in _parts(blocks, sorted(starts)))
        ways.append([part for part in parts if part and not (len(part) == 1 and part[0].heading.startswith("#"))])
    ways = [way for way in ways if len(way) > 1]
    return next((way for way in ways if len(way) == count), ways[0] if ways else [blocks])


def is_introduction(blocks: Blocks) -> bool:
    """Whether these blocks only lead up to what follows."""
    said = [block for block in blocks if block.kind is not Kind.RULE]
    if not said:
        return True
    last = said[-1]
    if last.role is Role.DETAIL or talk.lists_parts(last.source):
        return False
    is_heading = last.heading.startswith("#") or bodies.is_title(last)
    if is_heading or said[0].role is Role.INTRODUCTION or talk.mentions_prompts(last.source):
        return True
    return talk.ends_in_colon(last.source) and len(said) <= 2


def _where(blocks: Blocks, test: Callable[[Block], bool]) -> list[int]:
    return [at for at, block in enumerate(blocks) if test(block)]


def _parts(blocks: Blocks, starts: Sequence[int]) -> list[Blocks]:
    return [blocks[start:end] for start, end in pairwise([*starts, len(blocks)])]


def _labelled(blocks: Blocks) -> list[int]:
    starts = _where(blocks, lambda block: block.role is Role.PROMPT)
    if len(starts) != 1:
        return starts
    at, label = starts[0], blocks[starts[0]]
    heads_a_list = not label.text and at + 1 < len(blocks) and blocks[at + 1].kind is Kind.NUMBERED
    is_a_line_of_prose = at > 0 and not (label.gap or label.bold_label or label.is_item or blocks[at - 1].name)
    if (heads_a_list and _items(blocks[at + 1 :])) or (is_a_line_of_prose and not is_introduction(blocks[:at])):
        return []
    return starts


def _encloses(outer: Sequence[int], labelled: Sequence[int]) -> bool:
    starts = set(outer)
    return labelled[0] >= outer[0] and any(at < outer[-1] and at not in starts for at in labelled)


def _series(blocks: Blocks) -> list[int]:
    starts = _where(blocks, lambda block: block.role is Role.SERIES)
    word = labels.words(blocks[starts[0]].name) if starts else ""
    starts = [at for at in starts if labels.words(blocks[at].name) == word]
    return starts if len(starts) > 1 or (starts and is_introduction(blocks[: starts[0]])) else []


def _items(blocks: Blocks) -> list[int]:
    """The list whose items are prompts, and not the details of one."""
    for starts in _lists(blocks):
        before = blocks[: starts[0]]
        if sum(blocks[at].role in (Role.DETAIL, Role.NEGATIVE) for at in starts) > len(starts) / 2:
            continue
        if before and (talk.lists_parts(before[-1].source) or _is_caption(before)):
            continue
        # Several numbered items are a list after any remark; bullets under a description are its details.
        if (len(starts) > 1 and blocks[starts[0]].kind is not Kind.BULLET) or is_introduction(before):
            return [at for at in starts if blocks[at].role is not Role.NEGATIVE]
    return []


def _is_caption(blocks: Blocks) -> bool:
    return talk.captions(blocks[0].source) and not talk.mentions_prompts(blocks[-1].source)


def _lists(blocks: Blocks) -> list[list[int]]:
    counted = _outermost(blocks, _where(blocks, lambda block: block.kind in (Kind.NUMBERED, Kind.LETTERED)))
    headings = [at for at in counted if blocks[at].heading.startswith("#")]
    bullets = _outermost(blocks, _where(blocks, lambda block: block.kind is Kind.BULLET))
    return [starts for starts in (_in_sequence(blocks, headings or counted), bullets) if starts]


def _outermost(blocks: Blocks, items: Sequence[int]) -> list[int]:
    least = min((blocks[at].indent for at in items), default=0)
    return [at for at in items if blocks[at].indent <= least + 1]


def _in_sequence(blocks: Blocks, items: Sequence[int]) -> list[int]:
    """The items that count up from 1 or A. A second list may start again, and Markdown allows a 1 on every item."""
    kept: list[int] = []
    for at in items:
        item, last = blocks[at], blocks[kept[-1]] if kept else None
        if last is None:
            follows = item.place == 1 or (item.place == 2 and item.kind is Kind.NUMBERED and len(items) > 1)
        else:
            follows = item.kind is last.kind and (item.place == 1 or 0 <= item.place - last.place <= 2)
        if follows:
            kept.append(at)
    return kept if len(kept) > 1 or (kept and blocks[kept[0]].kind is Kind.NUMBERED) else []


def _under(blocks: Blocks, starts: Sequence[int]) -> Found:
    before, parts = blocks[: starts[0]], _parts(blocks, starts)
    first = parts[0][0]
    # The first label may have ended the request, so that the reply opens with its prompt.
    is_second = first.place == 2 and not any(block.place for block in before)
    is_another = first.name.lower().startswith(("alternat", "another", "bonus"))
    found = find(before) if is_second or is_another else []
    for part in bodies.without_neighbours(before, parts):
        found += _section(part)
    return found


def _section(blocks: Blocks) -> Found:
    """What one start holds: labelled prompts, a list of them under a title, or its own text."""
    start, rest = blocks[0], blocks[1:]
    is_only_a_title = not start.text or bodies.reads_as_title(start.text)
    if labelled := _where(rest, lambda block: block.role is Role.PROMPT):
        has_its_own = start.role is Role.PROMPT and not is_only_a_title
        own = _unmarked(_opened(blocks[: labelled[0] + 1]), True) if has_its_own else []
        return own + _under(rest, labelled)
    is_group = is_only_a_title and start.role is not Role.PROMPT and rest and rest[0].kind is Kind.NUMBERED
    if is_group and len(items := _items(rest)) > 1 and not any(rest[at].name for at in items):
        return _each_item(rest, items)
    return _unmarked(_opened(blocks), True)


def _each_item(blocks: Blocks, items: Sequence[int]) -> Found:
    return [body for item in _parts(blocks, items) for body in _passage(_opened(item), True)]


def _opened(blocks: Blocks) -> Blocks:
    """With the first block's marker and label taken off."""
    start = blocks[0]
    own = [replace(start, kind=Kind.TEXT, source=start.text, role=Role.NONE, name="")] if start.text else []
    return [*own, *blocks[1:]]


def _unmarked(blocks: Blocks, is_announced: bool = False) -> Found:
    """Each introduction hands over something new. What precedes the first is a prompt too, unless it is a remark."""
    starts = _where(blocks, lambda block: block.role is Role.INTRODUCTION)
    before = blocks[: starts[0]] if starts else blocks
    is_remark = starts and not is_announced and all(b.heading or not b.text or talk.muses(b.text) for b in before)
    found = [] if is_remark else _passage(before, is_announced)
    for part in _parts(blocks, starts):
        line, passage = part[0].name, _opened(part)
        if is_announced and found and (items := _items(passage)):
            found += _each_item(passage, items)
            continue
        held = _passage(passage, True)
        if len(held) == 1 and (count := talk.stated_count(line)) and len(parts := divided(held[0], count)) == count:
            held = parts
        found += held
    return found


def _passage(blocks: Blocks, is_announced: bool) -> Found:
    """Blocks with no label or list to divide them: a table, fences, titled or quoted paragraphs, or one prompt."""
    if not (blocks := bodies.trimmed(blocks)):
        return []
    if found := _column(blocks) or _fences(blocks, is_announced) or _titled(blocks) or bodies.quotations(blocks):
        return found
    return [bodies.alone(blocks, is_announced)]


def _column(blocks: Blocks) -> Found:
    lines = [block for block in blocks if block.kind is Kind.ROW]
    rows = [[cell.strip() for cell in line.text.strip("|").split("|")] for line in lines]
    heads = rows[0] if len(rows) > 2 else []
    columns = [at for at, head in enumerate(heads) if labels.role(head) is Role.PROMPT]
    if not columns and not any(labels.role(row[0]) is Role.DETAIL for row in rows[2:]):
        columns = [at for at, head in enumerate(heads) if labels.describes(head)]
    if not columns:
        return []
    negatives = [at for at, head in enumerate(heads) if labels.role(head) is Role.NEGATIVE]
    found: Found = []
    for line, row in zip(lines[2:], rows[2:], strict=True):
        if row != heads and len(row) > columns[0] and row[columns[0]].strip("-: "):
            texts = [row[columns[0]], *(f"Negative prompt: {row[at]}" for at in negatives if at < len(row))]
            found.append([Block(Kind.TEXT, text, text, 0, at=line.at) for text in texts])
    return found


def _fences(blocks: Blocks, is_announced: bool) -> Found:
    starts = _where(blocks, lambda block: block.kind is Kind.FENCE)
    if len(starts) == 1:
        before = blocks[: starts[0]]
        outweighs = sum(len(block.source) for block in before) < len(blocks[starts[0]].source)
        if not (outweighs or is_introduction(before) or (is_announced and len(before) == 1 and not before[0].gap)):
            return []
    return [[blocks[at]] for at in starts]


def _titled(blocks: Blocks) -> Found:
    starts = _where(blocks, bodies.is_title)
    parts = [part for part in _parts(blocks, starts) if len(bodies.trimmed(part)) > 1]
    if len(parts) < 2 or starts[0] > 0 or any(part[0].role is Role.DETAIL for part in parts):
        return []
    return [bodies.alone(bodies.trimmed(part), True) for part in parts]
