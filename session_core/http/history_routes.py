"""The routes for History. They share one set of filters, so that the grid, the lightbox and an export agree."""

import asyncio
from collections.abc import AsyncIterator, Container, Iterator
from functools import cached_property

from aiohttp import web

from ..model import limits
from ..model.errors import Conflict, InvalidInput
from ..model.priority import yielding
from ..nodes.studio import Studio
from ..store.handover import Handover
from . import history, search, views
from .endpoints import SAFE_HEADERS, Arguments, attachment
from .ranking import Ranking
from .search import Entry
from .views import Json

ORDERS = ("newest", "promising", "informative")
MOST_AT_ONCE = 200
TITLE_CHARACTERS = 200


class _Selection:
    """What a request's filters and order ask for."""

    def __init__(self, studio: Studio, given: Arguments) -> None:
        self._studio, self.stored = studio, given.session(studio.library)
        self.wanted = search.Filter(
            given.text("search", ""),
            frozenset(limits.number(one, "stars", 0, 5) for one in given.text("stars", "").split(",") if one),
            _switch(given, "flawed"),
            _switch(given, "imported") if given.text("imported", "") else None,
        )
        self._like = given.text("similar", "")
        self.order = "similar" if "similar" in given else self._order(given)

    def _order(self, given: Arguments) -> str:
        if _switch(given, "meaning") and self.wanted.query.strip():
            return "meaning"
        order = limits.choice(given.text("order", "") or ORDERS[0], "order", ORDERS)
        may_be_a_meaning = order == "newest" and self.wanted.words and self._studio.sight.is_ready
        return "meaning" if may_be_a_meaning and not search.entries(self.stored, self.wanted) else order

    @cached_property
    def entries(self) -> list[Entry]:
        if self.order == "newest":
            return search.entries(self.stored, self.wanted)
        ranking = Ranking(self._studio, self.stored, self.wanted)
        if self.order == "similar":
            return ranking.similar(*_place(self._like, "similar", (3,), "a run, a prompt and a picture, such as 3-1-0"))
        if self.order == "meaning":
            return ranking.meaning()
        return ranking.promising() if self.order == "promising" else ranking.informative()

    def heading(self) -> Json:
        view = {"trend": [point._asdict() for point in history.trend(self.stored.load())]}
        return view if self.order == "newest" else {**view, "ranked": self.order}

    def handover(self) -> Handover:
        self.stored.require()
        return Handover(self.stored, ((one.prompt, one.picture) for one in self.entries if one.picture))


class HistoryRoutes:
    def __init__(self, studio: Studio) -> None:
        self._studio = studio

    def history(self, given: Arguments) -> Json:
        start = given.number("offset", 0, default=0)
        page = slice(start, start + given.number("limit", 1, MOST_AT_ONCE, default=30))
        selection = _Selection(self._studio, given)
        if selection.order != "newest":
            total, found = len(selection.entries), [[entry] for entry in selection.entries[page]]
        elif selection.wanted.narrows:
            runs = search.by_run(selection.entries)
            total, found = len(runs), runs[page]
        else:
            runs = selection.wanted.runs(selection.stored.load())
            whole = [views.whole_run(selection.stored, run) for run in yielding(runs[page])]
            return {**selection.heading(), "total": len(runs), "runs": whole}
        parts = [views.part_of_run(selection.stored, entries) for entries in yielding(found)]
        return {**selection.heading(), "total": total, "runs": parts}

    def outline(self, given: Arguments) -> Json:
        selection = _Selection(self._studio, given)
        session = selection.stored.load()
        view = {**selection.heading(), "identity": session.identity}
        view["mixed"] = len({run.imported for run in session.runs.values()}) > 1
        if selection.order == "newest" and not selection.wanted.narrows:
            return {**view, "runs": [(run.number, run.id, run.imported) for run in selection.wanted.runs(session)]}
        places = [
            (run.number, run.id, prompt.number, picture and picture.number, picture and predicted)
            for run, prompt, picture, predicted in yielding(selection.entries)
        ]
        return {**view, "pictures": places}

    def prompts(self, given: Arguments) -> Json:
        named = given.text("places").split(",")
        if len(named) > MOST_AT_ONCE:
            raise InvalidInput(f"places names {len(named):,}; the limit is {MOST_AT_ONCE}. Ask for fewer at once.")
        places = [_place(one, "places", (1, 2), "runs or their prompts, such as 3,4-1") for one in named]
        stored = given.session(self._studio.library)
        session = stored.load()
        found = [views.run_or_prompt(stored, session, *place) for place in yielding(places)]
        return {"session": stored.name, "identity": session.identity, "runs": found}

    def export_preview(self, given: Arguments) -> Json:
        return views.handover(_Selection(self._studio, given).handover())

    def export_selection(self, given: Arguments) -> web.Response:
        title = limits.text(given.text("title", ""), "title", TITLE_CHARACTERS)
        handover = _Selection(self._studio, given).handover()
        if given.text("digest", handover.digest) != handover.digest:
            raise Conflict("The selection has changed since it was previewed. Look at it again, and export anew.")
        if not handover.pictures:
            raise InvalidInput(
                "There is no picture to export. Those that are flawed or rated 1-2 are never exported. "
                "Choose another filter."
            )
        body = _from_a_thread(handover.zipped(title, _switch(given, "prompts")))
        return web.Response(
            body=body, content_type="application/zip", headers=SAFE_HEADERS | attachment("selection.zip")
        )


def _switch(given: Arguments, name: str) -> bool:
    return bool(given.number(name, 0, 1, default=0))


def _place(text: str, name: str, lengths: Container[int], wanted: str) -> list[int]:
    if len(parts := text.split("-")) not in lengths:
        raise InvalidInput(f"{name} must name {wanted}, not {text!r:.40}.")
    return [limits.number(part, name, 0, limits.RUN_NUMBER) for part in parts]


async def _from_a_thread(pieces: Iterator[bytes]) -> AsyncIterator[bytes]:
    """The next piece is made only when the last has been sent."""
    while (piece := await asyncio.to_thread(next, pieces, None)) is not None:
        yield piece
