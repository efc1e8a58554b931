"""A reply's text -> its blocks: how each line or code fence is marked, before anything is decided about it. Pure."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import dropwhile

from ..model.errors import InvalidInput
from . import labels, talk
from .labels import Role


class Kind(Enum):
    TEXT = auto()
    BULLET = auto()
    NUMBERED = auto()
    LETTERED = auto()
    FENCE = auto()
    ROW = auto()
    RULE = auto()


@dataclass(frozen=True, slots=True)
class Block:
    kind: Kind
    source: str
    """The line as it was written, or what a fence holds."""
    text: str
    """The same without its list marker, and without a label that only says where a prompt or negative is."""
    gap: int
    """The blank lines above it."""
    indent: int = 0
    place: int = 0
    """The number of its label, or else of its list marker."""
    heading: str = ""
    """What sets the whole line off: "###", "**" or "[". A prompt may be set off too."""
    name: str = ""
    role: Role = Role.NONE
    numbered_label: bool = False
    bold_label: bool = False
    at: int = 0
    """How many blocks stand before it."""

    @property
    def is_numbered_prompt(self) -> bool:
        return self.role is Role.PROMPT and self.numbered_label

    @property
    def is_item(self) -> bool:
        return self.kind in (Kind.BULLET, Kind.NUMBERED, Kind.LETTERED)


_MOST_LINES = 20_000
_FENCE = re.compile(r"[ \t]{0,12}(?:`{3,6}|~{3,6}) ?[\w-]{0,20}\s*$")
_FENCE_AFTER_LABEL = re.compile(r"(?<=[:：*]) ?(?=```\w{0,20}$)", re.MULTILINE)
_RULE = re.compile(r" {0,3}(?:[-*_=—─] ?){3,}$")
# "- ", "1.", "(2)", "B)" and "3、", but not "1.5 m" or "A fox".
_MARKER = re.compile(
    r"(?P<indent>[ \t]*)(?P<hashes>#{1,6}(?: +|(?=[A-Z*])))?(?:(?P<bullet>[-*+•–·][ \t]+|・)|"
    r"(?P<bold>\*{0,2})[(\[#（]?(?P<mark>[0-9]{1,4}|[一二三四五六七八九十](?=、)|[A-Za-z](?=[.):]))(?P<early>(?P=bold))?"
    r"(?:[.):\]]{1,2}(?=[\s*]|$|[^\x00-\x7f])|(?<=\d)\.(?=[A-Za-z])|[、．）]|\ufe0f?\u20e3| [-–—](?= ))"
    r"(?P<late>(?P=bold))?\s*)?"
)
# Before a label: a quote mark, an emoji, then bold that closes early ("**Prompt**:"), late ("**Prompt:**") or later.
_LEAD = r"(?:> ?)?(?:[^\w\s*\[【(\"“'`{<]{1,3} ?)?(?P<bold>\*{1,3}|__|)(?P<bracket>[\[【])?"
_NUMBER_WORDS = "one two three four five six seven eight nine ten".split()
_NUMBERED_LABEL = re.compile(
    rf"{_LEAD}(?P<name>[^\d:：*,.]{{1,30}}?)[ _\u00a0]{{0,2}}#?"
    rf"(?P<number>\d{{1,4}}|[一二三四五六七八九十]|(?<= )(?:[A-H]|{'|'.join(_NUMBER_WORDS)})\b)"
    r"(?: ?(?:/|of) ?\d{1,4})?[\]】]?(?: ?[(（][^()]{1,80}[)）])?(?P<early>(?P=bold))?"
    r"(?: {0,2}[:：]|[.)](?!\d)| ?[-–—]{1,2}(?= |$)|[–—]|(?<=[\]】*])|\s*$)(?P<late>(?P=bold))?",
    re.IGNORECASE,
)
_LABEL = re.compile(
    rf"{_LEAD}(?P<name>[^:：*\]】]{{1,200}})[\]】]?(?P<early>(?P=bold))?(?: ?\([^()]{{1,80}}\))?"
    r"(?: ?[:：]|(?<=[\]】*])(?: [-–—](?= ))?|$)(?P<late>(?P=bold))?"
)
_IMAGINE = re.compile(r"([`\"“]?)/imagine(?: prompt)?\b:? *", re.IGNORECASE)
_LOOSE_NEGATIVE = re.compile(
    r"[(\[]neg(?:ative)?(?: prompt)?: (.*)[)\]]\.?\s*|negative prompt [-–—=] (.*)", re.IGNORECASE
)
_STEP = re.compile(r"(\*{0,2})(?:step|part|section) \d{1,2}[:.] ", re.IGNORECASE)
_BANNER = re.compile(r"[-=]{2,20} ?(\w[^=*]{0,60}?) ?[-=]{2,20}\s*")
_SET_OFF = re.compile(r"(?:[^\w\s*]{1,3} )?(?:(\*\*)[^*]+\*\*|[\[【][^\[\]【】:|]+[\]】])[:：]?\s*$")


def read(text: str) -> list[Block]:
    blocks: list[Block] = []
    lines = iter((_FENCE_AFTER_LABEL.sub("\n", text) if "```" in text else text).split("\n"))
    gap = 0
    for line in lines:
        if not line.strip():
            gap += 1
            continue
        if len(blocks) == _MOST_LINES:
            raise InvalidInput(f"The reply has over {_MOST_LINES:,} lines, too many to split. Shorten it.")
        if _FENCE.match(line):
            held: list[str] = []
            while (inner := next(lines, None)) is not None and not _FENCE.match(inner):
                held.append(inner)
            if fenced := "\n".join(held).strip():
                blocks.append(_fence(line, fenced, gap, len(blocks)))
        elif _RULE.match(line):
            underlines_a_label = not gap and blocks and blocks[-1].name and not blocks[-1].text
            if not underlines_a_label:
                blocks.append(Block(Kind.RULE, line, "", gap, at=len(blocks)))
        elif line.lstrip().startswith("|"):
            blocks.append(Block(Kind.ROW, line, line.strip(), gap, at=len(blocks)))
        else:
            blocks.append(_line(line, gap, len(blocks)))
        gap = 0
    return blocks


def has_numbered_prompt(text: str) -> bool:
    lines = (_line(line, 0) for line in text.split("\n", _MOST_LINES) if line.strip())
    return any(block.text for block in dropwhile(lambda block: not block.is_numbered_prompt, lines))


def source(blocks: Sequence[Block]) -> str:
    return "\n".join("\n" * block.gap + block.source for block in blocks).strip()


def _fence(opening: str, held: str, gap: int, at: int) -> Block:
    """A fence is a negative if its language says so, or if it holds nothing but a labelled one."""
    roles = [_line(line, 0).role for line in held.split("\n", 2)]
    holds_negative = roles[0] is Role.NEGATIVE and len(roles) < 3 and Role.PROMPT not in roles
    is_negative = holds_negative or labels.role(opening) is Role.NEGATIVE
    return Block(Kind.FENCE, held, held, gap, role=Role.NEGATIVE if is_negative else Role.NONE, at=at)


def _line(line: str, gap: int, at: int = 0) -> Block:
    marker = _MARKER.match(line)
    assert marker
    text, mark = line[marker.end() :], marker["mark"] or ""
    if marker["bold"] and not (marker["early"] or marker["late"]):
        text = marker["bold"] + text
    kind = Kind.BULLET if marker["bullet"] else Kind.TEXT
    if mark:
        kind = Kind.NUMBERED if mark.isnumeric() else Kind.LETTERED
    if banner := _BANNER.fullmatch(text):
        text = f"**{banner[1]}**"
    set_off = _SET_OFF.match(text)
    heading = (marker["hashes"] or "").strip() or (set_off and (set_off[1] or "[")) or ""
    label = _label(text, bool(heading))
    if step := _STEP.match(text):
        named = _label(step[1] + text[step.end() :], bool(heading))
        label = named if named.role in (Role.PROMPT, Role.NEGATIVE, Role.NOTE) else label
    if label.role in (Role.PROMPT, Role.SERIES) and (second := _label(label.text, False)).role is Role.PROMPT:
        text = second.text or label.text
    else:
        text = label.text
    place = label.place or _number(mark)
    indent = len(marker["indent"].expandtabs(4))
    is_numbered = label.place > 0
    return Block(kind, line, text, gap, indent, place, heading, label.name, label.role, is_numbered, label.bold, at)


@dataclass(frozen=True, slots=True)
class _Label:
    text: str
    name: str = ""
    role: Role = Role.NONE
    place: int = 0
    bold: bool = False


def _label(text: str, is_heading: bool) -> _Label:
    if command := _IMAGINE.match(text):
        return _Label(command[1] + text[command.end() :], "imagine", Role.PROMPT, bold=True)
    if negative := _LOOSE_NEGATIVE.fullmatch(text):
        return _Label(negative[1] or negative[2] or "", "negative", Role.NEGATIVE)
    if match := _NUMBERED_LABEL.match(text):
        role = labels.role(match["name"])
        if role not in (Role.NONE, Role.DETAIL):
            return _Label(_after(match), match["name"], role, max(_number(match["number"]), 1), bool(match["bold"]))
    if not (match := _LABEL.match(text)):
        return _Label(text)
    name, rest, bold = match["name"], _after(match), bool(match["bold"] or match["bracket"])
    has_colon = talk.ends_in_colon(match[0])
    if not (
        has_colon or bold or is_heading or name.lower().strip() in ("prompt", "positive prompt", "negative prompt")
    ):
        return _Label(text)
    role = labels.role(name)
    if has_colon and role not in (Role.PROMPT, Role.NEGATIVE) and talk.announces(name) and not talk.explains(name):
        return _Label(rest, name, Role.INTRODUCTION)
    if role in (Role.NONE, Role.SERIES, Role.DETAIL):
        return _Label(text, name, Role.NONE if role is Role.NONE else Role.DETAIL, bold=bold)
    return _Label(text if rest and role is Role.NOTE else rest, name, role, bold=bold)


def _after(label: re.Match[str]) -> str:
    rest = label.string[label.end() :].lstrip()
    if label["bold"] and not (label["early"] or label["late"]):
        rest = rest.replace(label["bold"], "", 1)
    return rest


def _number(mark: str) -> int:
    mark = mark.lower()
    if not mark or mark.isdecimal():
        return int(mark or 0)
    if mark in _NUMBER_WORDS:
        return _NUMBER_WORDS.index(mark) + 1
    return "一二三四五六七八九十".find(mark) + 1 or ord(mark[0]) - ord("a") + 1
