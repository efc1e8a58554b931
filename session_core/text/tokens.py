"""A token count that errs high, with no tokenizer. benchmarks/token_estimate.py checks it against real ones."""

import re
from functools import cache
from pathlib import Path

WORDS_FILE = Path(__file__).with_name("one_token_words.txt")
_PIECE = re.compile(r"( ?)([A-Za-z]+)|( ?[^A-Za-z ]+| )")
_SPACED_MARKS = frozenset((' "', " (", " -", " ["))
_UNPRONOUNCEABLE = re.compile("[^aeiouy]{5}|q[^u]|^[^aeiou]*$")


@cache
def _one_token_words() -> frozenset[str]:
    return frozenset(WORDS_FILE.read_text("ascii").split())


def estimate(text: str) -> int:
    total = 0
    for space, word, other in _PIECE.findall(text):
        if word:
            total += _word(word, bool(space))
        else:
            # No byte-level tokenizer spends more than a token a byte, and small ones come close on CJK.
            total += len(other.encode("utf-8", "replace")) - (other[:2] in _SPACED_MARKS)
    return total


def _word(word: str, spaced: bool) -> int:
    known = _one_token_words()
    if word in known:
        return 1 if spaced else 1 + (len(word) > 3) + (len(word) > 8)
    if not word[1:].islower() or _UNPRONOUNCEABLE.search(word):
        return len(word) * 5 // 6 + 1
    stem = next((end for end in range(min(len(word), 16), 4, -1) if word[:end].lower() in known), 0)
    return (len(word) - stem) // 2 + 1 + (stem > 0) * (1 + (not spaced or word[0].isupper()))
