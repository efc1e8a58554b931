"""The negatives in a reply's blocks, and which prompts each belongs to. Pure."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from ..model import limits
from . import asides, bodies, outline
from .labels import Role
from .outline import Block, Kind
from .pairs import Pair

_MENTION = re.compile(r"neg|avoid|exclude|undesired|unwanted|steps: |[负負反]|ネガ", re.IGNORECASE)
# In mid-line a bare "negative:" may be a film's, so it must start a sentence or an aside.
_IN_MID_LINE = re.compile(
    r"(?:(?<=\S)[,;]? (?:[-–—|/] )?(?=\(?\*{0,2}neg(?:ative)?[ _]prompt)"
    r"|(?:(?<=[.!;])| [-–—|]) | (?=[(\[])|(?<=[。，；]))"
    r"(?P<bracket>[(\[])?\*{0,2}(?:neg(?:ative)?(?:[ _]prompt)?|[负負反][向面]提示[词詞]|ネガティブプロンプト)"
    r"(?: ?\d{1,4})?\*{0,2} ?[:：]\*{0,2}(?P<text>[^\n]*)",
    re.IGNORECASE,
)
_SETTINGS = re.compile(r"Steps: \d{1,4}, \w[\w ]{0,30}: ")
"""The line with which A1111 ends a picture's text."""
_FOR_ALL = re.compile(r"\b(?:all|both|each|every|shared|common|global|universal|general)\b|通用|共通", re.IGNORECASE)
_NOTHING = re.compile(r"\W*(?:none|n/a|no negative(?: prompt)?|not needed|无|なし)?\W*", re.IGNORECASE)
_LONGEST_SHARED = 10_000


class Negative(NamedTuple):
    label: Block
    blocks: Sequence[Block]
    """The label and all that it heads."""

    @property
    def parts(self) -> list[str]:
        texts = (_said(block) for block in self.blocks if not _SETTINGS.match(block.source))
        return [text for text in texts if text]

    @property
    def text(self) -> str:
        return ", ".join(self.parts)

    @property
    def is_for_all(self) -> bool:
        return bool(_FOR_ALL.search(self.label.source.removesuffix(self.label.text)))


def cleaned(negative: str) -> str:
    """On one line, and empty if it only says that there is none."""
    negative = " ".join(negative.split()).rstrip(",")
    return "" if len(negative) < 40 and _NOTHING.fullmatch(negative) else negative


def find(blocks: Sequence[Block], prompt_starts: Collection[int] = ()) -> list[Negative]:
    """`prompt_starts` are the places of blocks that no negative runs on into."""
    found: list[Negative] = []
    at = asides.after_planning(blocks)
    while at < len(blocks):
        label, end = blocks[at], at + 1
        if label.role is Role.NEGATIVE or _SETTINGS.match(label.source):
            last = asides.end_of_aside(blocks, at, False) if label.role is Role.NEGATIVE else end
            while end < len(blocks) and blocks[end].at not in prompt_starts and _goes_on(blocks, end, last):
                end += 1
            found.append(Negative(label, blocks[at:end]))
        at = end
    return found


def only_sounds_so(blocks: Sequence[Block]) -> bool:
    """Whether a lone line's first words are a prompt's and no label's: "inverted negative: a harbour"."""
    only = blocks[0] if len(blocks) == 1 else None
    return bool(only and only.role is Role.NEGATIVE and only.name[:1].islower() and not _MENTION.match(only.name))


def _goes_on(blocks: Sequence[Block], at: int, end_of_aside: int) -> bool:
    block, above = blocks[at], blocks[at - 1]
    if block.role is Role.NEGATIVE and block.kind is not Kind.FENCE:
        return False
    if at < end_of_aside or _SETTINGS.match(block.source):
        return True
    is_plain = block.kind is Kind.TEXT and not (block.gap or block.name or block.heading)
    return is_plain and above.source.rstrip().endswith((",", "，"))


def _said(block: Block) -> str:
    if block.kind is Kind.FENCE:
        return ", ".join(filter(None, map(_said, outline.read(block.text))))
    return cleaned(bodies.unwrapped(block.text.strip()))


def places(negatives: Sequence[Negative]) -> set[int]:
    return {block.at for negative in negatives for block in negative.blocks}


def dealt(groups: Sequence[Sequence[Pair]], found: Sequence[tuple[int, Negative]]) -> list[Pair]:
    """`groups` are the reply's sections. Each negative comes with the number of those that start before it."""
    found = [(after, negative) for after, negative in found if negative.label.role is Role.NEGATIVE]
    for_all = [negative.text for _, negative in found if negative.is_for_all]
    own = [(after, negative) for after, negative in found if not negative.is_for_all]
    given: list[list[str]] = [[] for _ in groups]
    for place, text in _placed(own, len(groups)):
        (given[place - 1] if 0 < place <= len(groups) else for_all).append(text)
    common, each = shared(for_all), map(shared, given)
    return [pair.avoiding(text, common) for group, text in zip(groups, each, strict=True) for pair in group]


def shared(texts: Sequence[str]) -> str:
    """Negatives as one, of which many prompts may each get a copy."""
    text = Pair("").avoiding(*texts).negative
    return limits.text(text, "A negative prompt", _LONGEST_SHARED)


def _placed(found: Sequence[tuple[int, Negative]], count: int) -> list[tuple[int, str]]:
    """Each negative's text with the number of its prompt, or with 0 if it is for them all."""
    afters = {after for after, _ in found}
    stand_together = afters in ({0}, {count})
    if stand_together and all(negative.label.numbered_label for _, negative in found):
        return [(min(negative.label.place, count), negative.text) for _, negative in found]
    if stand_together and len(found) == 1:
        ((after, only),) = found
        if len(only.parts) == count and all(block.kind is Kind.NUMBERED for block in only.blocks[1:] or only.blocks):
            return list(enumerate(only.parts, 1))
        is_apart = (only.label.gap or only.label.heading) and not only.label.indent
        return [(0 if is_apart else after, only.text)]
    if len(found) == count and (stand_together or 0 in afters):
        return [(place, negative.text) for place, (_, negative) in enumerate(found, 1)]
    return [(after, negative.text) for after, negative in found]


def ended_by(blocks: Sequence[Block]) -> list[Sequence[Block]]:
    """Unmarked text as several prompts, if it is one after another, each with a negative below it."""
    ends = {negative.blocks[-1].at for negative in find(blocks)}
    parts: list[list[Block]] = [[]]
    for block in blocks:
        parts[-1].append(block)
        if block.at in ends:
            parts.append([])
    takes_turns = not parts.pop() and all(part[0].role is Role.NONE for part in parts)
    return [*parts] if takes_turns and len(parts) > 1 else [blocks]


def parted(pair: Pair) -> Pair:
    """With any negative that is still in the prompt's own text taken out of it."""
    if not _MENTION.search(pair.positive):
        return pair
    text, blocks = pair.positive, outline.read(pair.positive)
    if found := [] if only_sounds_so(blocks) else find(blocks):
        taken = places(found)
        text = bodies.text(bodies.trimmed([block for block in blocks if block.at not in taken]))
    trailing = [_to_its_end(label) for label in _IN_MID_LINE.finditer(text)]
    if trailing:
        text = bodies.unwrapped(_IN_MID_LINE.sub("", text).strip())
    return Pair(text, pair.negative).avoiding(*(negative.text for negative in found), *trailing)


def _to_its_end(label: re.Match[str]) -> str:
    text = label["text"].strip()
    return cleaned(bodies.unwrapped(re.sub(r"[)\]]\.?$", "", text) if label["bracket"] else text))
