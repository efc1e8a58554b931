"""Encoding and storing the pictures of one pass, each with its recipe and the graph that makes it again."""

import json
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from ..model.picture import Record
from ..model.recipe import Recipe
from ..store import new_pictures
from ..store.new_pictures import Encoded, Intake
from ..store.pixels import Pixels, digest
from . import png, tensors

WORKERS = min(4, os.cpu_count() or 1)

Item = TypeVar("Item")


class Graphs:
    """One prompt's graphs, in the forms that its pictures' files take."""

    def __init__(self, graphs: Mapping[str, Any] | None) -> None:
        self.packed = new_pictures.packed(graphs) if graphs else b""
        self.metadata = {name: graph for name, graph in (graphs or {}).items() if graph}

    @cached_property
    def texts(self) -> dict[str, str]:
        return {name: json.dumps(graph) for name, graph in self.metadata.items()}


class Render(NamedTuple):
    prompt: int
    content: Any
    """An image tensor, or a VIDEO."""
    recipe: Recipe
    graphs: Graphs


class Saving:
    def __init__(self, intake: Intake, keep_originals: str) -> None:
        self._intake = intake
        self._with_originals, self._for_good = keep_originals != "none", keep_originals == "all"

    def store(self, renders: Sequence[Render], as_clips: bool) -> Iterator[int | None]:
        """Gives each one's number as it is stored."""
        self._intake.expect([render.prompt for render in renders])
        encoded = map(self._clip, renders) if as_clips else in_order(self._image, renders)
        for render, picture in zip(renders, encoded, strict=True):
            yield self._intake.add(render.prompt, picture)

    def _clip(self, render: Render) -> Encoded:
        from . import clips

        clip = clips.saved(self._intake.library, render.content, render.graphs.metadata)
        record = replace(self._record(render, clip.first_frame, clip.digest), video=True)
        original = [clip.data] if self._with_originals else []
        return Encoded(record, tensors.thumbnail(clip.first_frame), original, render.graphs.packed)

    def _image(self, render: Render) -> Encoded:
        pixels = tensors.to_bytes(render.content)
        record = self._record(render, pixels, digest(pixels))
        if self._intake.holds(render.prompt, record.pixels, self._with_originals):
            return Encoded(record)
        original = png.encode(pixels, render.graphs.texts) if self._with_originals else []
        return Encoded(record, tensors.thumbnail(pixels), original, render.graphs.packed)

    def _record(self, render: Render, pixels: Pixels, hashed: str) -> Record:
        settings = {**render.recipe.settings, "width": pixels.shape[1], "height": pixels.shape[0]}
        return Record(hashed, replace(render.recipe, settings=settings), keep=self._for_good)


def in_order(work: Callable[[Item], Encoded], items: Iterable[Item]) -> Iterator[Encoded]:
    """Done in threads, with only a few in hand at a time."""
    with ThreadPoolExecutor(WORKERS) as pool:
        underway: deque[Future[Encoded]] = deque()
        for item in items:
            underway.append(pool.submit(work, item))
            if len(underway) > 2 * WORKERS:
                yield underway.popleft().result()
        while underway:
            yield underway.popleft().result()
