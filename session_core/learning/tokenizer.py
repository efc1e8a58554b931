"""SigLIP 2's tokenizer: SentencePiece's byte-pair encoding, in which the token with the lowest id is merged first.

The tokenizers library gives the same ids, and a test compares the two. But it stops every thread of the process for
the two seconds that it takes to read this vocabulary, ratings and jobs included.
"""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from ..model.priority import yielding
from ..text.tokens import merged

_VOCABULARY = re.compile(rb'"vocab":\s*\{')
_ENTRY = re.compile(rb'\s*("(?:[^"\\]|\\.)*"):\s*(\d+),?')
# Merging is quadratic, so a very long word is cut.
_WORD = re.compile("▁?[^▁]{1,200}")


class Tokenizer:
    def __init__(self, path: Path) -> None:
        self._ids = dict(yielding(_entries(path.read_bytes())))
        if not {"<pad>", "<eos>", "<unk>"} <= self._ids.keys():
            raise ValueError(f"{path.name} does not hold SigLIP 2's vocabulary")

    def ids(self, text: str) -> list[int]:
        words = _WORD.findall("▁".join(text.split()))
        return [one for word in words for token in merged(word, self._ids) for one in self._ids_of(token)]

    def row(self, text: str, length: int) -> list[int]:
        """Cut or padded, as in training."""
        ids = [*self.ids(text)[: length - 1], self._ids["<eos>"]]
        return ids + [self._ids["<pad>"]] * (length - len(ids))

    def _ids_of(self, token: str) -> list[int]:
        names = [token] if token in self._ids else [f"<0x{byte:02X}>" for byte in token.encode()]
        return [self._ids.get(name, self._ids["<unk>"]) for name in names]


def _entries(data: bytes) -> Iterator[tuple[str, int]]:
    """One at a time, since json.loads would hold the other threads up too."""
    entry = _VOCABULARY.search(data)
    while entry and (entry := _ENTRY.match(data, entry.end())):
        token = entry[1]
        yield json.loads(token) if b"\\" in token else token[1:-1].decode(), int(entry[2])
