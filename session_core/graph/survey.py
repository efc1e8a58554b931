"""A workflow as it stands on the canvas: its job, and what only the front end knows of each node. Pure."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from .workflow import Workflow

Input = tuple[str, str]
"""A node's id, and the name of one of its inputs."""


@dataclass(frozen=True)
class Look:
    inputs: Mapping[str, str] = field(default_factory=dict)
    """The type of each, wired or not."""
    outputs: Sequence[str] = ()
    """Their types."""
    wildcards: Sequence[str] = ()
    """The inputs whose typed {a|b} the front end resolves."""
    is_output: bool = False
    is_selected: bool = False
    is_shared: bool = False
    """It is inside a subgraph that the workflow uses more than once."""


@dataclass(frozen=True)
class Survey:
    workflow: Workflow
    looks: Mapping[str, Look]
    switched_off: tuple[str, ...] = ()
    """The kinds of the muted and bypassed nodes, which a job leaves out."""

    def __getitem__(self, node_id: str) -> Look:
        return self.looks.get(node_id) or Look()

    def wired(self, node_id: str) -> list[str]:
        return list(self.workflow.live_wires(node_id))

    def feeding(self, node_id: str) -> list[str]:
        """The node and all that run for its sake, nearest first."""
        found = [node_id]
        for current in found:
            sources = (self.workflow[current].wires[name].node for name in self.wired(current))
            found += dict.fromkeys(source for source in sources if source not in found)
        return found

    def name(self, node_id: str) -> str:
        node = self.workflow[node_id]
        return f'"{node.title or node.kind}" (#{node_id})'
