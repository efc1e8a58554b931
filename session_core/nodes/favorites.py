"""The Favorites node's work: the best-rated prompts, each with its best picture and that picture's seed."""

import os
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from ..graph.fingerprints import Fingerprints, Probe
from ..graph.host import Execution
from ..graph.workflow import Wire
from ..model import limits, names
from ..model.picture import Picture
from ..model.session import Prompt, Run, best_first, own_judged
from ..store import original_files
from ..store.library import Library
from ..store.picture_files import CLIP, RunFolder
from ..store.stored_session import StoredSession

MOST = 1000
PROMPTS, IMAGES, SEEDS = OUTPUTS = range(3)


class _Favorite(NamedTuple):
    text: str
    image: Picture | None
    seed: int | None


class _Outlets(NamedTuple):
    wired: tuple[bool, ...]
    optional: tuple[bool, ...]
    """All that the output feeds can run without it, as a vision LLM must on the first run."""


class Favorites:
    def __init__(self, library: Library) -> None:
        self._library, self._host = library, library.host
        self._fingerprints = Fingerprints()
        self._seeds_given: dict[str, dict[str, int]] = {}

    def fingerprint(self, session_id: str | None, min_rating: int | None, limit: int | None) -> str:
        return self._fingerprints.of(*self._slot(self._host.execution(), (session_id, min_rating, limit)))

    def outputs(self, session_id: str, min_rating: int, limit: int) -> tuple[list[Any], list[Any], list[Any]]:
        limits.number(min_rating, "min_rating", 1, 5)
        limits.number(limit, "limit", 1, MOST)
        execution = self._host.execution()
        outlets = self._outlets(execution)
        choice = _Choice(self._library, session_id, min_rating, limit, outlets.wired)
        chosen = choice()
        foreseen = execution.foreseen(session_id=session_id, min_rating=min_rating, limit=limit)
        source = (names.key(session_id), min_rating, limit)
        self._fingerprints.record(*self._slot(execution, foreseen), source, choice, chosen)
        self._seeds_given[execution.node] = {one.text: one.seed for one in chosen if one.text and one.seed is not None}
        wanted = outlets.wired[IMAGES] or not any(outlets.wired)
        pictures = [_loaded(one.image) for one in chosen if one.image and wanted]
        lists = ([one.text for one in chosen], pictures, [one.seed for one in chosen if one.seed is not None])
        prompts, pictures, numbers = (
            found or ([empty] if optional else self._host.nothing())
            for found, empty, optional in zip(lists, ("", None, None), outlets.optional, strict=True)
        )
        return prompts, pictures, numbers

    def seeds_given(self, text: str) -> dict[Wire, int]:
        """The seed that each Favorites node last gave with this prompt."""
        return {Wire(node, SEEDS): seeds[text] for node, seeds in self._seeds_given.items() if text in seeds}

    def _slot(self, execution: Execution, inputs: tuple[Any, ...]) -> tuple[tuple[Any, ...], Probe]:
        return (execution.node, *inputs, self._outlets(execution)), self._library.whole_version

    def _outlets(self, execution: Execution) -> _Outlets:
        consumers = [execution.workflow.consumers(Wire(execution.node, output)) for output in OUTPUTS]
        optional = (bool(found) and all(self._host.is_optional(*one) for one in found) for found in consumers)
        return _Outlets(tuple(map(bool, consumers)), tuple(optional))


class _Choice:
    """Called for a session's favorites, it chooses again only if the session's file has changed."""

    def __init__(self, library: Library, session_id: str, min_rating: int, limit: int, wired: tuple[bool, ...]) -> None:
        self._library, self._session_id = library, session_id
        self._min_rating, self._limit, self._wired = min_rating, limit, wired
        self._version: str | None = None
        self._chosen: list[_Favorite] = []

    def __call__(self) -> list[_Favorite]:
        stored = StoredSession.for_job(self._library, self._session_id)
        # Deleting a picture whose prompt is rated as a whole leaves the session's file as it is.
        is_gone = any(one.image and not os.path.exists(one.image.path) for one in self._chosen)
        if (version := stored.version()) != self._version or is_gone:
            self._version, self._chosen = version, self._choose(stored)
        return self._chosen

    def _choose(self, stored: StoredSession) -> list[_Favorite]:
        """Lists pair up by position, so a favorite that lacks what a wired output needs gives way to the next."""
        session = stored.load()
        pictures_of = cache(lambda run: RunFolder(stored, run).pictures())
        needs_text = self._wired[PROMPTS] or not self._wired[IMAGES]
        whole: dict[object, _Favorite] = {}
        partial: dict[str, _Favorite] = {}
        least = self._min_rating
        by_imported_picture = (one for one in own_judged(session) if one.rating < least <= one.feedback.stars)
        for prompt in chain(best_first(session, least), by_imported_picture):
            if prompt.text not in whole and (prompt.text or not needs_text):
                one = _favorite(session.runs[prompt.run], prompt, pictures_of(prompt.run).get(prompt.number, []))
                if not any(part is None and wired for part, wired in zip(one, self._wired, strict=True)):
                    whole[one.text or (prompt.run, prompt.number)] = one
                elif one.text:
                    partial.setdefault(one.text, one)
            if len(whole) == self._limit:
                break
        chosen = list(whole.values()) or [_Favorite(text, None, None) for text in partial][: self._limit]
        return sorted(chosen, key=lambda favorite: favorite.image is None)


def _favorite(run: Run, prompt: Prompt, listed: list[Picture]) -> _Favorite:
    pictures = {one.number: one for one in listed}
    number = prompt.feedback.cover(pictures)
    if number is None or prompt.feedback.verdict(number).flawed:
        return _Favorite(prompt.text, None, None)
    return _Favorite(prompt.text, pictures[number], run.recipe_of(pictures[number]).seed)


def _loaded(picture: Picture) -> Any:
    from . import tensors

    original = original_files.find(picture)
    return tensors.load(original.path if original and original.kind != CLIP else Path(picture.path))
