"""A prompt's text -> its clauses, words and short phrases, in tag lists, prose and CJK. Pure."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

Phrase = tuple[str, ...]

READ_CHARACTERS = 4000
"""Far more than a text encoder takes in."""
FUNCTION_WORDS = frozenset(
    """a an the and or but of in on at to for from by with as is are was were be been being it its it's this that
    these those into onto over under above below near up down out off through across along around between among
    against amid amidst beside behind beneath while where when which who whose there here their they them his her he
    she we our you your i has have had will can very some any each all both such than then so also just
    el la los las un una de del y en con le les des du et une dans avec der die das ein eine und mit im von
    の と を に は が で も へ や な た て る 的 了 在 和 与 與 是 着 有 一 个 中 上 下""".split()
)
BOILERPLATE_SHARE = 0.9
_NEGATIONS = frozenset(("no", "not", "without", "non"))

_HAN = "\u3400-\u9fff\uf900-\ufaff"
_KATAKANA = "\u30a1-\u30fa\u30fc"
# Scripts written without spaces. Each character counts as a word, except that a katakana run is one.
_UNSPACED = f"{_HAN}\u3041-\u3096\u0e01-\u0e4e"
_LETTER = rf"(?:[^\W_{_UNSPACED}{_KATAKANA}]|[\u0300-\u036f\u0900-\u0963])"
_WORD = re.compile(rf"<[a-z]+:[^<>:]{{1,80}}|[{_KATAKANA}]+|[{_UNSPACED}]|{_LETTER}+(?:['./:-]{_LETTER}+)*")
_ROUGH_WORD = re.compile(rf"[a-z0-9]+|[{_UNSPACED}]|[^\W_{_UNSPACED}]+")
_IS_UNSPACED = re.compile(f"[{_UNSPACED}{_KATAKANA}]").match
_IS_SYLLABLE = re.compile("[\u3041-\u3096\u0e01-\u0e4e]").match

_NEGATIVE_PART = re.compile(r"^[\W_]{0,6}negative(?: prompt)?(?: \d+)?[*_]{0,2}:.*|\s--no\s.*", re.MULTILINE)
_FIELD_NAME = re.compile(r'^[ *-]{0,4}[a-z_]{3,20}\**:\**(?=\s)|"\w{1,30}":', re.MULTILINE)
_WEIGHT = re.compile(r":\s?-?\d*\.?\d+(?=[)>\]])")
_CLAUSE_END = re.compile(r"[,;!?|()\[\]{}>\"\n、。・—]|[.:](?!\w)")


def clauses(text: str) -> list[Phrase]:
    """The words of each tag or clause. What a prompt asks to leave out, and its weights, are not in them."""
    text = unicodedata.normalize("NFKC", text[:READ_CHARACTERS]).lower().replace("’", "'")
    text = _WEIGHT.sub("", _FIELD_NAME.sub("", _NEGATIVE_PART.sub("", text)))
    return [words for part in _CLAUSE_END.split(text) if (words := _bind_negations(_WORD.findall(part)))]


def _bind_negations(words: list[str]) -> Phrase:
    """Make one word of "no fog", so that it is no evidence about fog."""
    if _NEGATIONS.isdisjoint(words):
        return tuple(words)
    bound: list[str] = []
    negated = False
    for word in words:
        if negated:
            bound[-1] += " " + word
        else:
            bound.append(word)
        negated = word in _NEGATIONS or (negated and word in FUNCTION_WORDS)
    return tuple(bound)


def short_phrases(parts: Sequence[Phrase]) -> Iterator[Phrase]:
    """Every run of one to three words that starts and ends with a word of substance."""
    for words in parts:
        solid = [word not in FUNCTION_WORDS for word in words]
        for start, word in enumerate(words):
            if not solid[start]:
                continue
            if not _IS_SYLLABLE(word) and not word.isdigit():
                yield (word,)
            for last in range(start + 1, min(start + 3, len(words))):
                if solid[last]:
                    yield words[start : last + 1]


def spell(phrase: Sequence[str]) -> str:
    text = ""
    for word in phrase:
        gap = "" if not text or (_IS_UNSPACED(word) and _IS_UNSPACED(text[-1])) else " "
        text += gap + word + (">" if word.startswith("<") else "")
    return text


def length_in_words(phrase: Sequence[str]) -> float:
    """Two CJK characters say about as much as one word."""
    return sum(0.5 if len(word) == 1 and _IS_UNSPACED(word) else 1 for word in phrase)


@lru_cache(maxsize=1024)
def content_words(text: str) -> frozenset[str]:
    """What a prompt is compared by. Characters of unspaced scripts are taken in pairs."""
    found: set[str] = set()
    for words in clauses(text):
        found.update(words)
        if not text.isascii():
            found.update(a + b for a, b in pairwise(words) if _IS_UNSPACED(a) and _IS_UNSPACED(b))
    return frozenset(found - FUNCTION_WORDS)


def rough_words(text: str) -> set[str]:
    """A tenth of the work of `content_words`, for sifting through thousands of prompts."""
    return set(_ROUGH_WORD.findall(text[:READ_CHARACTERS].lower()))


def most_holders(prompts: int, share: float = BOILERPLATE_SHARE) -> float:
    """What more of so many prompts hold is boilerplate: it says nothing about any one of them."""
    return share * prompts


def boilerplate(prompts: Collection[Collection[str]], least: int, share: float = BOILERPLATE_SHARE) -> set[str]:
    """Of these prompts' words. It takes `least` prompts to tell."""
    counts = Counter(word for words in prompts for word in words)
    return {word for word, count in counts.items() if count >= max(least, most_holders(len(prompts), share))}


def overlap(first: frozenset[str], second: frozenset[str]) -> float:
    """The Jaccard index."""
    shared = len(first & second)
    return shared / (len(first) + len(second) - shared) if shared else 0.0
