"""A prompt -> the few words that set it apart from the others. Pure."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby

from ..text import phrases
from ..text.function_words import FUNCTION_WORDS
from ..text.phrases import Phrase

COMMON_SHARE = 0.34
"""A word in so many of the recent prompts tells none of them from the rest."""
LOVED_SHARE = 0.5
SCENE_WORDS = (3, 8)
FAULT_WORDS = (18, 22)
"""No new clause is begun after the first number of words, and nothing is added after the second."""
LONGEST_CHUNK = 12
READ_CHARACTERS = 700

_MEDIA = """photo photograph photography portrait image picture shot painting illustration render rendering drawing
    sketch print still scene view close-up artwork poster snapshot"""
_LEAD_IN = re.compile(rf"[^.\n]{{0,90}}?\b(?:{'|'.join(_MEDIA.split())}) (?:of|showing|depicting|featuring) ", re.I)
_STYLE = re.compile(
    rf"\b(?:{'|'.join(_MEDIA.split())}|"
    r"light|lighting|lit|\w*(?:sun|back|day|moon|candle|lamp)(?:light|lit)|glow|shadow|golden hour|tone|palette|colou?r"
    r"|style|aesthetic|mood|atmosphere|composition|lens|film|grain|bokeh|focus|depth|angle|\d+mm|\dk|quality|detailed"
    r"|masterpiece|cinematic|editorial|candid|unposed|\w*realistic|minimalist|monochrome|sepia|pastel|anime|art"
    r"|hue|shade|painted|bathed|illuminated|captured|rendered"
    r"|watercolou?r|gouache|linocut|score_\w+|свет|освещени\w+|стил\w+|фото\w*)s?\b|<"
    r"|照片|摄影|攝影|写真|插画|风格|風格|色调|光线|光影|逆光|氛围|构图|構図|镜头|胶片|质感|画面|水彩|油画|사진|조명|스타일"
)
"""What shows that a phrase tells how a picture looks, and not what is in it."""


class Gists:
    def __init__(self, recent: Collection[str], loved: Collection[str], wanted: Iterable[str]) -> None:
        """`wanted` are the phrases that the LLM is asked for. No gist holds one, since a gist is not to be repeated."""
        liked = [phrases.content_words(text) for text in loved]
        self._wanted = [clause for phrase in wanted for clause in phrases.clauses(phrase)]
        self._common = phrases.boilerplate(list(map(phrases.content_words, recent)), 3, COMMON_SHARE)
        self._common |= phrases.boilerplate(liked, 2, LOVED_SHARE)
        self._liked = self._common.union(*liked)

    def scene(self, text: str) -> str:
        """Its subject and place, without its style."""
        lead_in = _LEAD_IN.match(text)
        clauses = _opening(text[lead_in.end() :] if lead_in else text)

        def is_subject(chunk: Phrase) -> bool:
            return not _STYLE.search(phrases.spell(chunk))

        own = self._told(clauses, SCENE_WORDS, lambda chunk: is_subject(chunk) and _share(chunk, self._common) < 1)
        return own or self._told(clauses, SCENE_WORDS, is_subject)

    def faults(self, text: str) -> str:
        """What it has that the loved prompts do not."""
        own = self._told(_opening(text), FAULT_WORDS, lambda chunk: _share(chunk, self._liked) <= 0.5)
        return own or self.scene(text)

    def _told(self, clauses: Sequence[Phrase], lengths: tuple[int, int], keep: Callable[[Phrase], bool]) -> str:
        """The first chunks that are kept. Those that stand side by side keep the words between them."""
        enough, most = lengths
        spans: list[Phrase] = []
        told = 0.0
        for clause in clauses:
            start = None
            for first, end in self._chunks(clause):
                chunk = clause[first:end]
                if told >= most or not chunk or not keep(chunk):
                    start = None
                    continue
                if start is None:
                    start = first
                    spans.append(())
                spans[-1] = clause[start:end]
                told += phrases.length_in_words(chunk)
            if told >= enough:
                break
        return ", ".join(map(phrases.spell, spans))

    def _chunks(self, clause: Phrase) -> Iterator[tuple[int, int]]:
        """Where each run of words between function words starts and ends. A wanted phrase is an empty chunk."""
        wanted = {at + n for one in self._wanted for at in phrases.places(one, clause) for n in range(len(one))}
        kinds = ["wanted" if at in wanted else word not in FUNCTION_WORDS for at, word in enumerate(clause)]
        start = 0
        for kind, run in groupby(kinds):
            end = start + len(list(run))
            if kind:
                yield start, start if kind == "wanted" else min(end, start + LONGEST_CHUNK)
            start = end


def _share(chunk: Phrase, words: Collection[str]) -> float:
    return sum(word in words for word in chunk) / len(chunk)


@lru_cache(maxsize=1024)
def _opening(text: str) -> list[Phrase]:
    return phrases.clauses(text[:READ_CHARACTERS])
