"""Finding the prompts of an entry that does not say where they are: an earlier pack's, or one edited by hand. Pure."""

import zlib
from collections import Counter
from collections.abc import Hashable, Sequence
from contextlib import suppress
from typing import Any

from ..model.errors import InvalidInput
from ..text import reasoning, replies
from ..text.pairs import Pair

_NEGATIVE_LINES = 6


def checksum(text: str) -> str:
    return f"{zlib.crc32(text.encode()):08x}"


def from_earlier_pack(reply: str, rated: Any) -> tuple[str, ...]:
    if not reply.strip():
        return ()
    # That pack showed unmarked text as one prompt, and that is what a lone rating judged.
    rated_whole = isinstance(rated, dict) and list(rated) == ["1"]
    if not rated_whole or reasoning.has_marked_prompts(reply):
        with suppress(InvalidInput):
            return tuple(replies.split(reply))
    return (reply,)


def after_edit(reply: str, spans: Sequence[Any]) -> tuple[str, ...]:
    """Each prompt keeps its number, and so its stars. One that is gone has no text; new ones come last."""
    found = _with_stored_negatives(reply, _split(reply, len(spans)), spans)
    places = _recognised(found, spans)
    texts = [""] * len(spans)
    for old, new in places.items():
        texts[old] = found[new]
    # What lies between the same two known prompts, and is as many as before, has been reworded.
    last_old = last_new = -1
    for old, new in [*sorted(places.items()), (len(spans), len(found))]:
        before = [at for at in range(last_old + 1, old) if _size(spans[at])]
        now = [at for at in range(last_new + 1, new) if at not in places.values()]
        if len(before) == len(now):
            for at, other in zip(before, now, strict=True):
                texts[at], places[at] = found[other], other
        last_old, last_new = old, new
    placed = set(places.values())
    return (*texts, *(text for at, text in enumerate(found) if at not in placed))


def _split(reply: str, count: int) -> list[str]:
    if not reply.strip():
        return []
    for attempt in (count, 0):
        with suppress(InvalidInput):
            found = replies.split(reply, attempt)
            # Plain lines are prompts only if their number is given, and one of them may be gone.
            if len(found) == 1 < count - 1 and found[0] == reply.strip():
                with suppress(InvalidInput):
                    return replies.split(reply, count - 1)
            return found
    return [reply]


def _with_stored_negatives(reply: str, found: Sequence[str], spans: Sequence[Any]) -> list[str]:
    """A prompt may have been stored with the lines of its negative, and is known again only with them."""
    from ..text.negatives import parted

    sums = {checksum(span) if isinstance(span, str) else span[2] for span in spans if _has_checksum(span)}
    sizes = {_size(span) for span in spans if not _has_checksum(span)}
    starts = [reply.find(text) for text in found]
    texts: list[str] = []
    for text, start, end in zip(found, starts, [*starts[1:], len(reply)], strict=False):
        below = reply[start + len(text) : end].split("\n")[:_NEGATIVE_LINES] if start >= 0 else []
        longer = (text + "\n".join(below[:count]).rstrip() for count in range(len(below) + 1))
        known = (one for one in longer if checksum(one) in sums or len(one) in sizes)
        texts.append(next((one for one in known if parted(Pair(one)).positive == text), text))
    return texts


def _has_checksum(span: Any) -> bool:
    return isinstance(span, str) or len(span) > 2


def _size(span: Any) -> int:
    return len(span) if isinstance(span, str) else span[1] - span[0]


def _recognised(found: Sequence[str], spans: Sequence[Any]) -> dict[int, int]:
    """The places then and now of the prompts that are unchanged."""
    exact = all(map(_has_checksum, spans))
    if exact:
        old: list[Hashable] = [checksum(span) if isinstance(span, str) else span[2] for span in spans]
        new: list[Hashable] = [checksum(text) for text in found]
    elif len(found) == len(spans):
        return {}
    else:
        # Format 1 knew only their lengths.
        old, new = [_size(span) for span in spans], [len(text) for text in found]
    then, now = Counter(old), Counter(new)
    return {at: new.index(mark) for at, mark in enumerate(old) if now[mark] and (exact or then[mark] == now[mark] == 1)}
