"""A prompt's text -> its clauses, words and short phrases, in tag lists, prose and CJK. Pure."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, groupby, pairwise

from .function_words import FUNCTION_WORDS, SURELY_ENGLISH

Phrase = tuple[str, ...]

READ_CHARACTERS = 4000
"""Far more than a text encoder takes in."""
TAG_WORDS = 4
"""A clause no longer than this is a tag."""
BOILERPLATE_SHARE = 0.9
_NEGATIONS = frozenset(("no", "not", "without", "non"))

_HAN = "\u3400-\u9fff\uf900-\ufaff"
_KATAKANA = "\u30a1-\u30fa\u30fc"
# Scripts written without spaces. Each character counts as a word, except that a katakana run is one.
_UNSPACED = f"{_HAN}\u3041-\u3096\u0e01-\u0e4e"
_LETTER = rf"(?:[^\W_{_UNSPACED}{_KATAKANA}]|[\u0300-\u036f\u0900-\u0963]|\\[()])"
_SPACED_WORD = rf"@?{_LETTER}+(?:['./:_-]{_LETTER}+)*(?:_\(\w{{1,40}}\))?"
_CLAUSE_END = r"[,;!?|()\[\]{}>\"\n、。・—،।]|[.:](?!\w)"
# Only a word is captured, so the end of a clause is found as "". A LoRA is one word, whatever its strength.
_WORD = re.compile(
    rf"(<[a-z]+:[^<>:]{{1,120}}|[{_KATAKANA}]+|[{_UNSPACED}]|{_SPACED_WORD})|:[-\d.: ]{{1,20}}>|{_CLAUSE_END}"
)
_ROUGH_WORD = re.compile(rf"[a-z0-9]+|[{_UNSPACED}]|[^\W_{_UNSPACED}]+")
_IS_UNSPACED = re.compile(f"[{_UNSPACED}{_KATAKANA}]").match
_IS_SYLLABLE = re.compile("[\u3041-\u3096\u0e01-\u0e4e]").match

_NEGATIVE_PART = re.compile(r"^[\W_]{0,6}negative(?: prompt)?(?: \d+)?[*_]{0,2}:.*|\s--no\s.*", re.MULTILINE)
_FIELD_NAME = re.compile(r'^[ *-]{0,4}[a-z_]{3,20}\**:\**(?=\s)|"\w{1,30}":', re.MULTILINE)
_WEIGHT = re.compile(r":\s?-?\d*\.?\d+(?=[)>\]])")


def clauses(text: str) -> list[Phrase]:
    """The words of each tag or clause. What a prompt asks to leave out, and its weights, are not in them."""
    text = unicodedata.normalize("NFKC", text[:READ_CHARACTERS]).lower().replace("’", "'")
    text = _WEIGHT.sub("", _FIELD_NAME.sub("", _NEGATIVE_PART.sub("", text)))
    return [_bind_negations(list(words)) for is_word, words in groupby(_WORD.findall(text), bool) if is_word]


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
        # A character that is a function word on its own may be half of another word, as in 和服.
        if any(solid) and not all(solid) and is_tag(words) and is_unspaced(words):
            yield words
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


def as_written(phrase: Phrase, texts: Sequence[str]) -> str:
    """The phrase as these texts most often spell it, with its capitals and a LoRA's strength."""
    parts = [re.escape(word).replace("'", "['’]") + ("[^<>]*>" if word.startswith("<") else "") for word in phrase]
    pattern = re.compile(r"\s*".join(parts), re.IGNORECASE)
    found = Counter(use for text in texts for use in pattern.findall(text[:READ_CHARACTERS]))
    return found.most_common(1)[0][0] if found else spell(phrase)


def is_tag(clause: Phrase) -> bool:
    return length_in_words(clause) <= TAG_WORDS


def may_be_grammar(phrase: Phrase, holders: Sequence[Phrase]) -> bool:
    """Judged from the clauses that hold it. No list knows every language, but function words are short in all."""
    if spell(phrase) in FUNCTION_WORDS or FUNCTION_WORDS.issuperset(phrase):
        return True
    if phrase in holders:
        return False
    if all(map(_IS_SYLLABLE, phrase)):
        return True
    english = any(SURELY_ENGLISH.intersection(clause) for clause in holders) and phrase[0].isascii()
    in_tags = phrase[0].isascii() and all(len(clause) <= 2 for clause in holders)
    return len(phrase) == 1 and len(phrase[0].encode()) < 5 and not english and not in_tags


def is_unspaced(phrase: Phrase) -> bool:
    return all(map(_IS_UNSPACED, phrase))


def places(part: Phrase, whole: Phrase) -> list[int]:
    """Where `part` starts in `whole`."""
    return [at for at, word in enumerate(whole) if word == part[0] and whole[at : at + len(part)] == part]


def length_in_words(phrase: Sequence[str]) -> float:
    """Two CJK characters say about as much as one word."""
    return sum(0.5 if len(word) == 1 and _IS_UNSPACED(word) else 1 for word in phrase)


@lru_cache(maxsize=1024)
def content_words(text: str) -> frozenset[str]:
    """What a prompt is compared by."""
    return words_of(clauses(text))


def words_of(parts: Iterable[Phrase]) -> frozenset[str]:
    """Without function words. Characters of unspaced scripts are taken in pairs too."""
    found: set[str] = set()
    for words in parts:
        found.update(words)
        if not "".join(words).isascii():
            found.update(a + b for a, b in pairwise(words) if _IS_UNSPACED(a) and _IS_UNSPACED(b))
    return frozenset(found - FUNCTION_WORDS)


def rough_words(text: str) -> set[str]:
    """A tenth of the work of `content_words`, for sifting through thousands of prompts."""
    return set(_ROUGH_WORD.findall(text[:READ_CHARACTERS].lower()))


def boilerplate(prompts: Collection[Collection[str]], least: int, share: float = BOILERPLATE_SHARE) -> set[str]:
    """The words that so many prompts hold that they say nothing about any one. It takes `least` prompts to tell."""
    counts = Counter(chain.from_iterable(prompts))
    enough = max(least, share * len(prompts))
    return {word for word, count in counts.items() if count >= enough}


def overlap(first: frozenset[str], second: frozenset[str]) -> float:
    """The Jaccard index."""
    shared = len(first & second)
    return shared / (len(first) + len(second) - shared) if shared else 0.0
