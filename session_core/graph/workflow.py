"""What can be told from the graph that is being run. Pure."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

WRITER = "SessionMemory_Writer"
PROMPT_LIST = "SessionMemory_PromptList"


class Wire(NamedTuple):
    node: str
    output: int


@dataclass(frozen=True)
class Node:
    kind: str = ""
    values: Mapping[str, Any] = field(default_factory=dict)
    wires: Mapping[str, Wire] = field(default_factory=dict)


@dataclass(frozen=True)
class Workflow:
    nodes: Mapping[str, Node] = field(default_factory=dict)

    def __getitem__(self, node_id: str) -> Node:
        return self.nodes.get(node_id) or Node()

    def upstream(self, node_id: str, stop_at: Collection[str] = ()) -> Iterator[str]:
        """The node and all that feed it, nearest first."""
        queue, seen = [node_id], {node_id, *stop_at}
        for current in queue:
            yield current
            feeding = dict.fromkeys(wire.node for wire in self[current].wires.values() if wire.node not in seen)
            seen.update(feeding)
            queue += feeding

    def of_kind(self, kind: str) -> list[str]:
        return [node_id for node_id, node in self.nodes.items() if node.kind == kind]

    def consumers(self, output: Wire) -> list[tuple[str, str]]:
        """The kind of node and the name of the input at the far end of each wire from this output."""
        return [(node.kind, name) for node in self.nodes.values() for name, w in node.wires.items() if w == output]

    def value(self, node_id: str, name: str) -> Any:
        """An input that is typed in, on the node or on a primitive wired to it. None if it is computed."""
        wire = self[node_id].wires.get(name)
        if wire is None:
            return self[node_id].values.get(name)
        source = self[wire.node].values
        return source.get("value", source.get(name))

    def is_split_already(self, writer: str) -> bool:
        wire = self[writer].wires.get("prompt")
        return wire is not None and self[wire.node].kind == PROMPT_LIST

    def prompt_count(self, writer: str) -> int | None:
        """The count of a Prompt List that splits the same reply for the sampler, if there is one. 0 if computed."""
        reply = self[writer].wires.get("prompt")
        lists = (node for node in self.of_kind(PROMPT_LIST) if reply and self[node].wires.get("text") == reply)
        return next((count if isinstance(count := self.value(node, "count"), int) else 0 for node in lists), None)

    def seed_and_model(self, editor: str) -> tuple[str, str]:
        """Those nearest to the Editor's images, on this side of the LLM."""
        images = self[editor].wires.get("thumbnail_images")
        texts = [wire.node for node in self.of_kind(WRITER) if (wire := self[node].wires.get("prompt"))]
        makers = list(self.upstream(images.node, [*texts, *self.of_kind(PROMPT_LIST)])) if images else []

        def nearest(*names: str) -> str:
            values = (self.value(node, name) for node in makers for name in names)
            return next((str(value)[:200] for value in values if isinstance(value, str | int)), "")

        return nearest("seed", "noise_seed"), nearest("ckpt_name", "unet_name")
