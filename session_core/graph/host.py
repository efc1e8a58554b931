"""What the core needs from the program that runs the graph. As it stands here, there is no such program."""

import logging
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NoReturn, Protocol

from ..model import limits
from ..model.errors import Conflict
from .workflow import Workflow

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Execution:
    """One job, as the node that is being called sees it."""

    id: str = ""
    node: str = ""
    workflow: Workflow = field(default_factory=Workflow)
    """With the nodes that expansion has made so far."""
    outputs: Collection[str] = ()
    """The output nodes that will run."""
    graph: Mapping[str, Any] | None = None
    """As it was queued. None, as is the next, if graphs must not be stored."""
    front_end_graph: Mapping[str, Any] | None = None

    def foreseen(self, **inputs: Any) -> tuple[Any, ...]:
        """The inputs as they were known before any node ran: a wired one was None."""
        return tuple(None if name in self.workflow[self.node].wires else value for name, value in inputs.items())


class QueueWatcher(Protocol):
    def queued(self, job: str, workflow: Workflow, outputs: Collection[str]) -> None: ...

    def ended(self, job: str) -> None:
        """It has finished, failed, been cancelled or been taken out of the queue."""


class Host:
    upload_limit = limits.IMPORT_BYTES
    samples_on_cpu = True
    models: Path | None = None
    """Where the encoder's folder belongs."""
    outputs: Path | None = None
    """The folder that pictures are saved in, and the only one that a request may import from."""

    def execution(self) -> Execution:
        return Execution()

    def queued_at(self) -> float | None:
        """When the job that is running was queued, as a Unix time."""
        return None

    def watch_queue(self, watcher: QueueWatcher) -> None:
        pass

    def is_busy(self) -> bool:
        return False

    def has_finished(self, node: str) -> bool:
        return True

    def raise_if_cancelled(self) -> None:
        pass

    def cancel(self) -> NoReturn:
        """End the job that is running."""
        raise Conflict("The pause was cancelled.")

    def progress(self, total: int) -> Callable[[], None]:
        """A function to call as each of `total` steps is done."""
        return lambda: None

    def is_optional(self, kind: str, input_name: str) -> bool:
        return False

    def nothing(self) -> list[Any]:
        """A list output for which the nodes downstream are skipped."""
        return []

    def announce(self, event: str, details: Mapping[str, Any]) -> None:
        """Tell open pages that something has changed."""

    def warn(self, message: str) -> None:
        log.warning("Session Memory: %a", message)
        self.announce("warning", {"message": message})

    def flag(self, node: str, problems: Sequence[str]) -> None:
        """Show on a node all that is wrong with it, which may be nothing any more."""
        for problem in problems:
            log.warning("Session Memory, node %a: %a", node, problem)
        self.announce("problems", {"node": node, "problems": list(problems)})
