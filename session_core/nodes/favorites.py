"""The Favorites node's work: the best-rated prompts and their images."""

from typing import Any

from ..graph.fingerprints import Fingerprints, Probe
from ..graph.host import Execution, Host
from ..graph.workflow import Wire
from ..model import limits, names
from ..model.session import Prompt, best_first
from ..store import picture_files
from ..store.library import Store

MOST = 1000


class Favorites:
    def __init__(self, store: Store, host: Host) -> None:
        self._store, self._host = store, host
        self._fingerprints = Fingerprints()

    def fingerprint(self, session_id: str | None, min_rating: int | None, limit: int | None) -> str:
        return self._fingerprints.of(*self._slot(self._host.execution(), (session_id, min_rating, limit)))

    def outputs(self, session_id: str, min_rating: int, limit: int) -> tuple[list[Any], list[Any]]:
        from . import tensors

        limits.number(min_rating, "min_rating", 1, 5)
        limits.number(limit, "limit", 1, MOST)
        execution = self._host.execution()
        chosen = self._choose(session_id, min_rating, limit)
        self._fingerprints.record(
            *self._slot(execution, execution.foreseen(session_id=session_id, min_rating=min_rating, limit=limit)),
            (names.key(session_id), min_rating, limit),
            lambda: self._choose(session_id, min_rating, limit),
            chosen,
        )
        prompts = [text for text, _ in chosen]
        pictures = [tensors.load(image.path) for _, image in chosen if image]
        prompts_optional, pictures_optional = self._only_optional(execution)
        skip = self._host.nothing()
        return prompts or ([""] if prompts_optional else skip), pictures or ([None] if pictures_optional else skip)

    def _slot(self, execution: Execution, inputs: tuple[Any, ...]) -> tuple[tuple[Any, ...], Probe]:
        return (execution.node, *inputs, self._only_optional(execution)), self._store.whole_version

    def _only_optional(self, execution: Execution) -> tuple[bool, ...]:
        """For each output, whether all that it feeds can run without it, as a vision LLM must on the first run."""
        consumers = (execution.workflow.consumers(Wire(execution.node, output)) for output in (0, 1))
        return tuple(bool(found) and all(self._host.is_optional(*one) for one in found) for found in consumers)

    def _choose(self, session_id: str, min_rating: int, limit: int) -> list[tuple[str, picture_files.Image | None]]:
        """Those with no image come last, so that the two lists pair up by position."""
        files = self._store.files(session_id)
        distinct: dict[str, Prompt] = {}
        for prompt in best_first(self._store.load_from(files), min_rating):
            distinct.setdefault(prompt.text, prompt)
            if len(distinct) == limit:
                break
        chosen = [
            (
                p.text,
                picture_files.best(
                    picture_files.of_run(self._store, files.images, p.run).get(p.number, []), p.feedback
                ),
            )
            for p in distinct.values()
        ]
        return sorted(chosen, key=lambda favorite: favorite[1] is None)
