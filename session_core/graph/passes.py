"""Batch passes. The host runs the graph once for each, and marks nothing, so they are counted here."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..model import names
from ..model.session import Run
from .host import Execution


@dataclass(frozen=True)
class Pass:
    run: Run
    images: Sequence[tuple[int, Any]]
    """Prompt numbers and full-size images, kept only if the batch will end in a pause."""
    same_click: bool


@dataclass(frozen=True)
class _Batch:
    passes: Sequence[Pass] = ()
    queued: Collection[str] = ()
    holds_reader: bool = False


class Passes:
    """The unfinished batch of each Editor."""

    def __init__(self) -> None:
        self._batches: dict[tuple[str, str], _Batch] = {}

    def awaited(self, session_id: str) -> list[Run]:
        """The runs that await more passes. Until those come the Reader must not change, or the LLM would."""
        return [batch.passes[-1].run for _, batch in self._of(session_id) if batch.holds_reader]

    def replied(self, session_id: str, run: Run) -> None:
        for key, batch in self._of(session_id):
            if batch.passes[-1].run.id != run.id:
                self._batches[key] = replace(batch, holds_reader=False)

    def abandon(self, session_id: str) -> None:
        for key, _ in self._of(session_id):
            self._batches.pop(key, None)

    def add(
        self, session_id: str, execution: Execution, run: Run, images: Sequence[tuple[int, Any]], batch_count: int
    ) -> Sequence[Pass]:
        """Count a pass. Returns the whole batch if it was the last, and nothing otherwise."""
        key = (names.key(session_id), execution.node)
        batch = self._batches.pop(key, _Batch())
        passes = _latest_batch(
            [*batch.passes, Pass(run, images, execution.id in batch.queued)],
            whole_batch_queued=len(execution.queued) >= batch_count - 1,
        )
        if len(passes) >= batch_count:
            return passes
        self._batches[key] = _Batch(passes, execution.queued, all(one.run.id == run.id for one in passes))
        return ()

    def _of(self, session_id: str) -> list[tuple[tuple[str, str], _Batch]]:
        wanted = names.key(session_id)
        return [(key, batch) for key, batch in list(self._batches.items()) if key[0] == wanted]


def _latest_batch(passes: list[Pass], whole_batch_queued: bool) -> list[Pass]:
    """A new reply is either an LLM that answers differently each pass, or a new batch after an abandoned one."""
    replies_repeat = len({one.run.id for one in passes}) < len(passes)
    for at in range(len(passes) - 1, 0, -1):
        could_start = passes[at].run.id != passes[at - 1].run.id and not passes[at].same_click
        if could_start and (replies_repeat or (at == len(passes) - 1 and whole_batch_queued)):
            return passes[at:]
    return passes
