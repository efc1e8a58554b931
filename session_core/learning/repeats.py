"""Prompts that nearly repeat earlier ones. Pure.

Each prompt's words are kept as bits. The bits of all the earlier prompts are sifted at once, and only the few that
pass are read and compared exactly.
"""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from ..text import phrases, stock

NEAR_REPEAT = 0.75
SIFTING = 0.5
"""The likeness by bits, which is rough, that earns a reading."""
SHORTLIST = 8
RECENT = 40
"""The stock is told from this many of the latest prompts."""
WORDS_ASKED = 24
_BYTES = 128
_SKETCH = np.dtype([("bits", np.uint8, _BYTES), ("words", np.int32), ("text", np.int64)])
SKETCH_BYTES = _SKETCH.itemsize


def sketches(texts: Iterable[str]) -> bytes:
    """They are valid in this process only, and those of several runs may be joined."""
    rows = []
    for text in texts:
        words, bits = phrases.rough_words(text), np.zeros(8 * _BYTES, bool)
        bits[_places(words)] = True
        rows.append((np.packbits(bits, bitorder="little"), len(words), hash(text)))
    return np.array(rows, _SKETCH).tobytes()


def _places(words: set[str] | Sequence[str]) -> np.ndarray:
    return np.fromiter(map(hash, words), np.int64, len(words)) % (8 * _BYTES)


class Earlier:
    def __init__(self, sketched: bytes, text_at: Callable[[int], str]) -> None:
        """Oldest first."""
        self._rows, self._text_at = np.frombuffer(sketched, _SKETCH), text_at
        recent = [text_at(at) for at in range(len(self._rows))[-RECENT:]]
        self._stock = stock.Stock(recent)
        self._rough_stock = phrases.boilerplate(list(map(phrases.rough_words, recent)), stock.LEAST_FOR_BOILERPLATE)

    def repeated_by(self, text: str) -> int | None:
        """The place of the most similar prompt, if it is a near repeat. Of equals, the latest."""
        same = np.flatnonzero(self._rows["text"] == hash(text))
        if text and len(same):
            return int(same[-1])
        own = self._stock.wording(text)
        counts = {at: stock.compared(own, self._stock.wording(self._text_at(at))) for at in self._sifted(text)}
        likeness, at = max(((shared / total, at) for at, (shared, total) in counts.items()), default=(0, None))
        return at if likeness >= NEAR_REPEAT else None

    def _sifted(self, text: str) -> list[int]:
        words = phrases.rough_words(text)
        asked = sorted(words - self._rough_stock - phrases.FUNCTION_WORDS, key=hash)[:WORDS_ASKED]
        if not asked:
            return []
        places = _places(asked)
        held = self._rows["bits"][:, places // 8] & (1 << places % 8).astype(np.uint8)
        share = np.count_nonzero(held, axis=1) / len(asked)
        passed = np.flatnonzero(share >= SIFTING)
        # A much longer prompt may hold all these words and still be another.
        likeness = share[passed] * len(words) / np.maximum(self._rows["words"][passed], len(words))
        return passed[np.argsort(likeness, kind="stable")[-SHORTLIST:]].tolist()
