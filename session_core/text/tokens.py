"""A token count a little over that of Qwen's tokenizer. benchmarks/token_estimate.py checks it, and writes the file.

It is byte-pair encoding with the commoner part of Qwen's vocabulary. The merges that are left out come last, and could
only lower the count.
"""

import re
import unicodedata
from collections.abc import Mapping
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path

VOCABULARY_FILE = Path(__file__).with_name("vocabulary.txt")
"""Tokens in the order of their merges, between tabs. Bytes that are only part of a character are escaped."""
# Merging is quadratic, so a very long word is cut.
_PIECE = re.compile(
    r"(?i:'(?:[stmd]|re|ve|ll))|(?:[^\w\r\n]|_)?[^\W\d_]{1,60}|\d| ?(?:[^\s\w]|_){1,60}|\s{1,60}(?!\S)|\s"
)
_NO_MERGE = 1 << 30


@cache
def _ranks() -> dict[str, int]:
    """By token, with a character for each byte."""
    tokens = VOCABULARY_FILE.read_bytes().decode("unicode_escape").replace("\r", "").replace("\n", "\t").split("\t")
    return {token: rank for rank, token in enumerate(tokens)}


def estimate(text: str) -> int:
    return sum(map(_count, _PIECE.findall(unicodedata.normalize("NFC", text))))


@lru_cache(maxsize=16384)
def _count(piece: str) -> int:
    return len(merged(piece.encode("utf-8", "replace").decode("latin-1"), _ranks()))


def merged(piece: str, ranks: Mapping[str, int]) -> list[str]:
    """Its characters, with neighbours joined for as long as they make a token, the lowest rank first."""
    parts = list(piece)
    merges = [ranks.get(first + second, _NO_MERGE) for first, second in pairwise(parts)]
    while (best := min(merges, default=_NO_MERGE)) < _NO_MERGE:
        at = merges.index(best)
        parts[at] += parts.pop(at + 1)
        del merges[at]
        for beside in range(max(at - 1, 0), min(at + 1, len(merges))):
            merges[beside] = ranks.get(parts[beside] + parts[beside + 1], _NO_MERGE)
    return parts
