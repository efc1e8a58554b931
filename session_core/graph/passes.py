"""Batches of passes. The host runs a job for each pass and marks nothing, so jobs are dealt to batches as they come.

A job counts as a pass whatever becomes of it, and a batch is over when all its jobs are.
"""

import threading
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..model import names
from ..model.session import Run
from .host import Execution, Host
from .workflow import EDITOR, SESSION_OUTPUT, Workflow

GATHER_SECONDS = 0.25
"""The jobs of one click arrive closer together than this."""
LONGEST_GATHERING = 3
MOST_IDLE = 16


class Line(NamedTuple):
    """Consecutive jobs of one line make a batch."""

    editor: str
    size: int
    session: str
    """As the graph spells it. Empty if it is computed."""


@dataclass(eq=False)
class Batch:
    line: Line
    session: str
    identity: str = ""
    seats: int = 0
    """How many jobs have been dealt to it."""
    pending: list[str] = field(default_factory=list)
    foreseen: bool = True
    """False if its size is computed, so that its jobs are known only once they reach the Editor."""
    runs: dict[str, dict[str, tuple[str, Run]]] = field(default_factory=dict)
    """By Writer, and then by id, each with the job that first stored it."""
    kept: list[Any] = field(default_factory=list)
    """What the Editor needs of each pass when the last has come."""

    @property
    def is_full(self) -> bool:
        return self.seats == self.line.size

    @property
    def current_pass(self) -> int:
        return self.seats - max(len(self.pending) - 1, 0)

    def ends_with(self, job: str) -> bool:
        return self.is_full and self.pending == [job]

    def note(self, job: str, writer: str, run: Run) -> None:
        self.runs.setdefault(writer, {}).setdefault(run.id, (job, run))


class Passes:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._batches: list[Batch] = []
        self._unsized: dict[str, list[str]] = {}
        """By job, the Editors whose batch_count is computed."""
        self._resuming: dict[str, list[Line]] = {}
        """The jobs that were dealt to a batch which had been standing idle."""
        self._last_arrival = 0.0
        self._lock = threading.RLock()
        host.watch_queue(self)

    def queued(self, job: str, workflow: Workflow, outputs: Collection[str]) -> None:
        running = {node for output in outputs for node in workflow.upstream(output)}
        with self._changing():
            self._last_arrival = time.monotonic()
            for editor in running.intersection(workflow.of_kind(EDITOR)):
                size = workflow.value(editor, "batch_count")
                if not isinstance(size, int):
                    self._unsized.setdefault(job, []).append(editor)
                elif size > 1:
                    self._deal(job, Line(editor, size, _typed_session(workflow, editor)))

    def ended(self, job: str) -> None:
        with self._changing():
            self._unsized.pop(job, None)
            self._resuming.pop(job, None)
            for batch in self._of(job):
                batch.pending.remove(job)
            unfinished = [batch for batch in self._batches if not batch.pending and not batch.is_full][-MOST_IDLE:]
            self._batches = [batch for batch in self._batches if batch.pending or batch in unfinished]

    def abandon(self, session_id: str) -> None:
        """The artist has moved on, so a batch that still lacks jobs will not get them."""
        key = names.key(session_id)
        with self._changing():
            self._batches = [one for one in self._batches if one.pending or names.folded(one.session) != key]

    def awaited(self, job: str | None) -> list[list[Run]]:
        """For each Writer, the runs that the earlier passes of a job's batches stored. None asks for the next job."""
        with self._seen_by(job) as batches:
            writers = (runs.values() for batch in batches for runs in batch.runs.values())
            return [[run for by, run in runs if not job or by != job] for runs in writers]

    def wrote(self, execution: Execution, run: Run) -> None:
        with self._seen_by(execution.id) as batches:
            for batch in batches:
                batch.note(execution.id, execution.node, run)

    @contextmanager
    def passing(self, execution: Execution, size: int, session_id: str) -> Iterator[Batch]:
        """The batch of the pass that has reached an Editor."""
        job = execution.id
        self._gather(job)
        with self._changing():
            batch = next((one for one in self._of(job) if one.line.editor == execution.node), None)
            if batch is None:
                line = Line(execution.node, size, session_id)
                batch = self._deal(job, line, foreseen=False)
                for other, editors in self._unsized.items():
                    if execution.node in editors:
                        editors.remove(execution.node)
                        if other != job:
                            self._deal(other, line, foreseen=False)
                self._resuming.pop(job, None)
            batch.session = session_id
        try:
            yield batch
        finally:
            # Without a host there are no jobs, and each call is a pass.
            if not job:
                self.ended(job)

    def underway(self) -> list[Batch]:
        """The first batch of each line."""
        with self._lock:
            first = {batch.line: batch for batch in reversed(self._batches) if batch.line.size > 1}
        return list(first.values())

    def _of(self, job: str) -> list[Batch]:
        return [batch for batch in self._batches if job in batch.pending]

    @contextmanager
    def _seen_by(self, job: str | None) -> Iterator[list[Batch]]:
        self._gather(job or "")
        with self._lock:
            unfinished = [batch for batch in self._batches if batch.current_pass < batch.line.size]
            yield unfinished if job is None else self._of(job) or [batch for batch in unfinished if not batch.foreseen]

    def _deal(self, job: str, line: Line, foreseen: bool = True) -> Batch:
        batch = next((batch for batch in self._batches if batch.line == line and not batch.is_full), None)
        if batch is None:
            self._batches.append(batch := Batch(line, line.session, foreseen=foreseen))
        elif not batch.pending:
            self._resuming.setdefault(job, []).append(line)
        batch.seats += 1
        batch.pending.append(job)
        return batch

    def _gather(self, job: str) -> None:
        """A program may send passes one at a time. But if whole batches come at once, the idle one was abandoned."""
        if job not in self._resuming:
            return
        deadline = time.monotonic() + LONGEST_GATHERING
        while (wait := min(self._last_arrival + GATHER_SECONDS, deadline) - time.monotonic()) > 0:
            time.sleep(wait)
        with self._changing():
            for line in self._resuming.pop(job, ()):
                jobs = [one for batch in self._batches if batch.line == line for one in batch.pending]
                if len(jobs) % line.size == 0:
                    self._batches = [batch for batch in self._batches if batch.line != line]
                    for one in jobs:
                        self._deal(one, line)

    @contextmanager
    def _changing(self) -> Iterator[None]:
        def progress() -> list[tuple[Line, int]]:
            return [(batch.line, batch.current_pass) for batch in self.underway()]

        with self._lock:
            before = progress()
            yield
            if progress() != before:
                self._host.announce("pauses", {})


def _typed_session(workflow: Workflow, node: str) -> str:
    for _ in workflow.nodes:
        wire = workflow.source(node, "session_id")
        if wire is None or SESSION_OUTPUT.get(workflow[wire.node].kind) != wire.output:
            break
        node = wire.node
    name = workflow.value(node, "session_id")
    return name.strip() if isinstance(name, str) else ""
