"""An LLM's reply -> its prompts. The one splitter, for sampling, thumbnails and ratings. Pure, and linear in time."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ..model import limits
from ..model.errors import InvalidInput
from . import json_replies
from .reasoning import answer

_TAG = re.compile(r"<(/?)(?:image_)?prompt(?:[ _-]?\d{1,4})?(?:\s[^<>]{0,200})?>", re.IGNORECASE)
_SUMMARY_TAG = re.compile(r"<(/?)summary>", re.IGNORECASE)
_JSON_START = re.compile(r"""(?:^|: )[ \t]{0,8}(?=[\[{]\s{0,40}["{]|\[\s{0,40}'|\[\s{0,9}\]\Z)""", re.MULTILINE)
# What may stand before a label: a quote mark, a heading or list marker, an emoji, then bold that closes early
# ("**Prompt 1**:"), late ("**Prompt 1:**") or somewhere in the text.
_LEAD = r"[ \t>]{0,8}(?:#{1,6} ?|[-*•] |\d{1,4}[.)] )?(?:[^\w\s*\[]{1,3} )?(?P<bold>\*{0,3}|__)\[?"
_LABEL = re.compile(
    rf"{_LEAD}(?:image |positive )?"
    r"(?P<word>prompt|scene|image|option|idea|variation|variant|version|shot|concept|提示词|场景|プロンプト)"
    r"[ _\u00a0]{0,2}#?(?:\d{1,4}|(?<= )(?:[A-H]|one|two|three|four|five|six|seven|eight|nine|ten)\b)"
    r"(?: ?(?:/|of) ?\d{1,4})?\]?(?: \([^()]{1,80}\))?(?P<early>(?P=bold))?"
    r"(?: {0,2}[:：]|[.)](?!\d)| ?[-–—]{1,2}(?= |$)|[–—]|(?<=[\]*])|\s*$)(?P<late>(?P=bold))?",
    re.IGNORECASE,
)
_BARE_LABEL = re.compile(
    rf"{_LEAD}(?:image |positive |final )?prompt(?P<early>(?P=bold))?[:：](?P<late>(?P=bold))?", re.IGNORECASE
)
# "1.", "(2)", "B)" and "3、", but not "1.5 m" or "A fox".
_NUMBERED = re.compile(
    r"(?P<indent> {0,8})(?:#{1,6} )?(?P<bold>\*{0,2})[(\[#]?(?P<mark>\d{1,4}|[A-Za-z](?=[.):]))"
    r"(?P<early>(?P=bold))?(?:[.):\]]{1,2}(?=[\s*]|$|[^\x00-\x7f])|(?<=\d)\.(?=[A-Za-z])|[、．）]| [-–—](?= ))"
    r"(?P<late>(?P=bold))?"
)
_BULLET = re.compile(r"(?P<indent> {0,8})[-*+•–·][ \t](?![-* ]+$)")
_RULE = re.compile(r" {0,3}(?:[-*_=—] ?){3,}$")
_FENCE = re.compile(r" {0,8}```[\w-]{0,20}\s*$")
# A list of these is one prompt's details.
_FIELD = re.compile(
    r"\W{0,4}(?:subject|style|lighting|light|lens|camera|mood|composition|colou?rs?|palette|setting|background"
    r"|medium|details|negative(?: prompt)?)\W{0,2}:",
    re.IGNORECASE,
)
_GREETING = re.compile(
    r"\W{0,4}(?:sure|certainly|of course|okay|ok|absolutely|alright|got it|great)(?:[!,.]| thing)"
    r"|\W{0,4}(?:here(?:['’]s| is| are| you go)|below (?:is|are)|based on your|i['’]ve )|好的|以下",
    re.IGNORECASE,
)
_ANNOUNCES = re.compile(r"\b(?:prompts|ideas|options|suggestions|for you)\b", re.IGNORECASE)
_FAREWELL = re.compile(
    r"\W{0,4}(?:let me know|would you like|do you want|want me to|want more|shall i|should i|(?:i )?hope (?:you|th)"
    r"|feel free|if you(?:['’]d| would| want| need| like)|these (?:\w+ ){0,2}(?:prompts|ideas|should)|enjoy[!.]"
    r"|(?:each|this) prompt|happy \w+ing!|session tally\b|希望[这您你对])",
    re.IGNORECASE,
)
_ADDRESSES_READER = re.compile(r"\b(?:I|me|you|your|prompts|these)\b|[?!？！]\W{0,4}$", re.IGNORECASE)
_WRAPPERS = (("**", "**"), ("*", "*"), ("`", "`"), ('"', '"'), ("“", "”"))


def split(reply: str, count: int = 0) -> list[str]:
    """The prompts in a reply. With a `count`, plain lines and paragraphs may be prompts too."""
    text = answer(reply)
    if not text:
        raise InvalidInput("The LLM's reply is empty. Check the LLM node and run again.")
    lines = text.split("\n")
    found = _enclosed(_TAG, text) or _json(text) or _labelled(lines) or _listed(lines, count) or _bare_labelled(lines)
    if not found:
        found = _tabled(lines) or _fenced(lines) or _plain(lines, count)
    _check_size(found)
    if count and len(found) != count:
        beginnings = "; ".join(repr(prompt[:50]) for prompt in found[:5])
        raise InvalidInput(
            f"Expected {count} prompt(s) but found {len(found)}: {beginnings}. "
            "Set the count to 0 to take what comes, or ask the LLM to label them PROMPT 1:, PROMPT 2: and so on."
        )
    return found


def _check_size(prompts: Sequence[object]) -> None:
    if len(prompts) > limits.PROMPTS_PER_RUN:
        raise InvalidInput(f"The reply holds {len(prompts):,} prompts; the limit is {limits.PROMPTS_PER_RUN:,}.")


def joined(prompts: Sequence[str]) -> str:
    return "\n\n".join(f"PROMPT {number}: {prompt}" for number, prompt in enumerate(prompts, 1))


def summaries(reply: str) -> list[str]:
    return _enclosed(_SUMMARY_TAG, reply)


def _enclosed(tags: re.Pattern[str], text: str) -> list[str]:
    found: list[str] = []
    opened: re.Match[str] | None = None
    for tag in [*tags.finditer(text), None]:
        closes = tag is not None and bool(tag[1])
        # A tag that starts a line counts even if it is never closed; one in mid-sentence is only being talked about.
        if opened and (closes or text[opened.start() - 1 : opened.start()] in ("", "\n")):
            found.append(text[opened.end() : tag.start() if tag else None].strip())
        opened = None if closes else tag
    return [prompt for prompt in found if prompt]


def _json(text: str) -> list[str]:
    start = _JSON_START.search(text)
    if start is None or _labelled(before := text[: start.end()].split("\n")) or not _is_introduction(before):
        return []
    return json_replies.prompts(text[start.end() :])


_Marked = tuple[int, str, re.Match[str]]
"""A line's number, its text, and the marker that it starts with."""


@dataclass(frozen=True)
class _Start:
    line: int
    rest: str


def _start(number: int, line: str, match: re.Match[str]) -> _Start:
    rest, marks = line[match.end() :].lstrip(), match.groupdict()
    if marks.get("bold") and not (marks["early"] or marks["late"]):
        rest = rest.replace(marks["bold"], "", 1)
    if match.re is not _BARE_LABEL and (label := _BARE_LABEL.match(rest)):
        return _start(number, rest, label)
    return _Start(number, rest)


def _matches(pattern: re.Pattern[str], lines: Sequence[str]) -> list[_Marked]:
    return [(number, line, match) for number, line in enumerate(lines) if (match := pattern.match(line))]


def _labelled(lines: Sequence[str]) -> list[str]:
    labels = _matches(_LABEL, lines)
    words = [match["word"].lower() for _, _, match in labels]
    if not words:
        return []
    word = "prompt" if "prompt" in words else words[0]
    starts = [_start(*label) for label, its_word in zip(labels, words, strict=True) if its_word == word]
    if word != "prompt" and len(starts) == 1 and not _is_introduction(lines[: starts[0].line]):
        return []
    return _bodies(lines, starts)


def _bare_labelled(lines: Sequence[str]) -> list[str]:
    starts = [_start(*label) for label in _matches(_BARE_LABEL, lines)]
    return _bodies(lines, starts) if len(starts) > 1 or (starts and _is_introduction(lines[: starts[0].line])) else []


def _listed(lines: Sequence[str], count: int) -> list[str]:
    for items in (_in_sequence(_outermost(_NUMBERED, lines)), _outermost(_BULLET, lines)):
        starts = [_start(*item) for item in items]
        if not starts or sum(bool(_FIELD.match(start.rest)) for start in starts) > len(starts) / 2:
            continue
        # Several numbered items are a list after any remark; bullets under a description are its details.
        plainly = len(starts) > 1 and (items[0][2].re is _NUMBERED or len(starts) == count)
        if plainly or _is_introduction(lines[: starts[0].line]):
            return _bodies(lines, starts, is_list=True)
    return []


def _outermost(pattern: re.Pattern[str], lines: Sequence[str]) -> list[_Marked]:
    items = _matches(pattern, lines)
    least = min((len(match["indent"]) for _, _, match in items), default=0)
    return [item for item in items if len(item[2]["indent"]) <= least + 1]


def _in_sequence(items: list[_Marked]) -> list[_Marked]:
    """The items that count up from 1 or A. Markdown also allows a 1 on every item."""
    kept: list[_Marked] = []
    last = 0
    for item in items:
        mark = item[2]["mark"]
        place = int(mark) if mark.isdigit() else ord(mark.lower()) - ord("a") + 1
        if kept and mark.isdigit() != kept[0][2]["mark"].isdigit():
            continue
        if place == 1 or (kept and last <= place <= last + 2):
            kept.append(item)
            last = place
    return kept if len(kept) > 1 or (kept and kept[0][2]["mark"].isdigit()) else []


def _is_introduction(lines: Sequence[str]) -> bool:
    said = [line.strip() for line in lines if line.strip() and not _FENCE.match(line) and not _RULE.match(line)]
    if not said or said[-1].startswith("#") or _GREETING.match(said[0]) or _ANNOUNCES.search(said[-1]):
        return True
    return said[-1].rstrip("*_").endswith((":", "：")) and len(said) <= 2


def _bodies(lines: Sequence[str], starts: Sequence[_Start], is_list: bool = False) -> list[str]:
    _check_size(starts)
    ends = [start.line for start in starts[1:]] + [len(lines)]
    bodies = [_trimmed([start.rest, *lines[start.line + 1 : end]]) for start, end in zip(starts, ends, strict=True)]
    one_paragraph_each = len(bodies) > 1 and not any("" in body for body in bodies[:-1])
    last = bodies[-1]
    if one_paragraph_each and "" in last:
        extra = " ".join(last[last.index("") :]).strip()
        if not _FIELD.match(extra) and (is_list or _ADDRESSES_READER.search(extra)):
            last = last[: last.index("")]
    bodies[-1] = _before_farewell(last)
    return [prompt for body in bodies if (prompt := _unwrapped(body))]


def _trimmed(lines: Sequence[str]) -> list[str]:
    """Without code fences, and without blank lines or rules at either end."""
    kept = [line if line.strip() else "" for line in lines if not _FENCE.match(line)]
    solid = [at for at, line in enumerate(kept) if line and not _RULE.match(line)]
    return kept[solid[0] : solid[-1] + 1] if solid else []


def _before_farewell(lines: list[str]) -> list[str]:
    end = next((at for at, line in enumerate(lines) if at and _FAREWELL.match(line)), len(lines))
    return _trimmed(lines[:end])


def _unwrapped(lines: Sequence[str]) -> str:
    if all(line.startswith(">") for line in lines):
        lines = [line[1:].lstrip() for line in lines]
    text = "\n".join(lines).strip()
    for opening, closing in _WRAPPERS:
        inner = text[len(opening) : -len(closing)]
        if text.startswith(opening) and text.endswith(closing) and inner.strip() and closing not in inner:
            text = inner.strip()
    return text


def _tabled(lines: Sequence[str]) -> list[str]:
    """The Prompt column of a markdown table."""
    rows = [[cell.strip() for cell in line.strip(" |").split("|")] for line in lines if line.lstrip().startswith("|")]
    heads = [head.strip("*").lower() for head in rows[0]] if len(rows) > 2 else []
    column = next((at for at, head in enumerate(heads) if head in ("prompt", "image prompt")), None)
    cells = [] if column is None else [row[column : column + 1] for row in rows[2:]]
    return [prompt for cell in cells if (prompt := _unwrapped(cell))]


def _fenced(lines: Sequence[str]) -> list[str]:
    """Prompts that each stand in a code block. One block that holds everything is only a wrapper."""
    fences = [at for at, line in enumerate(lines) if _FENCE.match(line)]
    if len(fences) < 4:
        return []
    blocks = (_unwrapped(lines[start + 1 : end]) for start, end in zip(fences[::2], fences[1::2], strict=False))
    return [block for block in blocks if block]


def _plain(lines: list[str], count: int) -> list[str]:
    """Text with no markers: one prompt, unless a count says that its rules, paragraphs or lines divide it."""
    body = _trimmed(lines)
    first = body[0].rstrip("*_ ") if body else ""
    greets = _GREETING.match(first) and (first.endswith((":", "：", "!")) or "prompt" in first.lower())
    if len(body) > 1 and (greets or (count > 1 and first.endswith((":", "：")))):
        body = _trimmed(body[1:])
    body = _before_farewell(body)
    if not re.search(r"[^\s>]", "".join(body)):
        raise InvalidInput("The LLM's reply holds no prompt. Check the LLM node and run again.")
    if count < 2:
        return [_unwrapped(body)]
    ways = [
        _divided(body, lambda line: bool(_RULE.match(line))),
        _divided(body, lambda line: not line or line.startswith("#")),
        [prompt for line in body if not _RULE.match(line) and (prompt := _unwrapped([line]))],
    ]
    ways = [_negatives_attached(way) for way in ways]
    divisions = [way for way in ways if len(way) > 1]
    return next((way for way in divisions if len(way) == count), (divisions or ways)[0])


def _divided(lines: Sequence[str], divides: Callable[[str], bool]) -> list[str]:
    parts: list[list[str]] = [[]]
    for line in lines:
        if divides(line):
            parts.append([])
        else:
            parts[-1].append(line)
    return [prompt for part in parts if (prompt := _unwrapped(_trimmed(part)))]


def _negatives_attached(parts: Sequence[str]) -> list[str]:
    prompts: list[list[str]] = []
    for part in parts:
        if prompts and re.match(r"(?i)\W{0,4}negative(?: prompt)?(?: \d+)?\W{0,2}:", part):
            prompts[-1].append(part)
        else:
            prompts.append([part])
    return ["\n".join(prompt) for prompt in prompts]
