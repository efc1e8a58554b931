"""Phrases that are found in exactly the same prompts -> what to call them. Pure."""

from collections import Counter
from collections.abc import Callable, Sequence

from ..text import phrases
from ..text.function_words import FUNCTION_WORDS
from ..text.phrases import Phrase

LONGEST_TRAIT = 5
USUALLY = 0.8
MOST_SCRAPS = 2
MOST_TAGS = 6
"""So many inseparable scraps of prose, or tags, are a style. More are one prompt made again, and tell nothing."""


def names(twins: Sequence[Phrase], clauses: Sequence[Phrase], is_stock: Callable[[str], bool]) -> list[Phrase]:
    """`clauses` are those of some prompts that hold the twins."""
    found: dict[Phrase, list[Phrase]] = {}
    held = {twin: [one for one in clauses if twin[0] in one and phrases.places(twin, one)] for twin in twins}
    # A word that two tags share comes after both.
    for twin, holders in sorted(held.items(), key=lambda item: (len(item[1]), len(item[0]), item[0])):
        if any(set(twin) & set(name) and holders[0] in places for name, places in found.items()):
            continue
        name = _whole_tag(holders) or _completed(twin, holders, is_stock)
        if not phrases.may_be_grammar(name, holders):
            found[name] = holders
        if len(found) > MOST_TAGS:
            return []
    if len(found) <= MOST_SCRAPS:
        return list(found)
    tags = [name for name, holders in found.items() if any(map(phrases.is_tag, holders))]
    return tags if len(found) - len(tags) <= MOST_SCRAPS else []


def _whole_tag(holders: Sequence[Phrase]) -> Phrase:
    """Without spaces between words, only a tag's ends show where they are."""
    clause, count = Counter(holders).most_common(1)[0]
    return clause if count >= USUALLY * len(holders) and phrases.is_tag(clause) and phrases.is_unspaced(clause) else ()


def _completed(phrase: Phrase, holders: Sequence[Phrase], is_stock: Callable[[str], bool]) -> Phrase:
    """Grow "depth" into "shallow depth of field" while nearly every use has the same neighbours."""
    uses = [(clause, at) for clause in holders for at in phrases.places(phrase, clause)]
    in_tags = all(map(phrases.is_tag, holders))
    words = list(phrase)
    for offset, step in ((len(phrase), 1), (-1, -1)):
        while phrases.length_in_words(words) < LONGEST_TRAIT:
            beside = Counter(clause[at + offset] for clause, at in uses if 0 <= at + offset < len(clause))
            word, count = beside.most_common(1)[0] if beside else ("", 0)
            if count < USUALLY * len(uses) or (is_stock(word) and not in_tags):
                break
            words.insert(len(words) if step > 0 else 0, word)
            offset += step
        while words[end := -1 if step > 0 else 0] in FUNCTION_WORDS:
            del words[end]
    return tuple(words)
