"""What a session's prompts keep saying, and so cannot make one a copy of another. Pure."""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from . import phrases

LEAST_FOR_BOILERPLATE = 4
LEAST_FOR_TAG = 3
TAG_WORDS = 4
"""A longer clause that comes again word for word has been copied."""


class Wording(NamedTuple):
    words: frozenset[str]
    stock: frozenset[str]


class Stock:
    """Words that nearly all these prompts hold, and tags that several do, such as those of a style."""

    def __init__(self, texts: Iterable[str]) -> None:
        distinct = set(texts)
        self._words = phrases.boilerplate(list(map(phrases.content_words, distinct)), LEAST_FOR_BOILERPLATE)
        self._tags = Counter(tag for text in distinct for tag in _tags(text))

    def wording(self, text: str) -> Wording:
        words = phrases.content_words(text) - self._words or phrases.content_words(text)
        tags = [tag for tag in _tags(text) if self._tags[tag] >= LEAST_FOR_TAG]
        return Wording(words, words & phrases.words_of(tags))


def compared(first: Wording, second: Wording) -> tuple[int, int]:
    """How many words two prompts share, and of how many, which is at least one.

    The stock tags of both are left out, unless one has nothing else.
    """
    shared, stock = len(first.words & second.words), len(first.stock & second.stock)
    left_out = stock if stock < min(len(first.words), len(second.words)) else 0
    return shared - left_out, max(len(first.words) + len(second.words) - shared - left_out, 1)


@lru_cache(maxsize=1024)
def _tags(text: str) -> frozenset[phrases.Phrase]:
    return frozenset(clause for clause in phrases.clauses(text) if phrases.length_in_words(clause) <= TAG_WORDS)
