"""What the core needs from the program that runs the graph. As it stands here, there is no such program."""

import logging
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from .workflow import Workflow

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Execution:
    """One pass through a graph, as the node that is being called sees it."""

    id: str = ""
    node: str = ""
    workflow: Workflow = field(default_factory=Workflow)
    outputs: Collection[str] = ()
    """The output nodes that will run."""
    queued: Collection[str] = ()
    """The ids of the executions that wait behind this one."""

    def foreseen(self, **inputs: Any) -> tuple[Any, ...]:
        """The inputs as they were known before any node ran: a wired one was None."""
        return tuple(None if name in self.workflow[self.node].wires else value for name, value in inputs.items())


class Host:
    def execution(self) -> Execution:
        return Execution()

    def is_idle(self) -> bool:
        return True

    def has_finished(self, node: str) -> bool:
        return True

    def raise_if_cancelled(self) -> None:
        pass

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
