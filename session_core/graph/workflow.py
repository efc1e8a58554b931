"""What can be told from a graph in ComfyUI's API format. Pure."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from types import MappingProxyType
from typing import Any, NamedTuple

READER = "SessionMemory_Reader"
WRITER = "SessionMemory_Writer"
EDITOR = "SessionMemory_FeedbackEditor"
CONTEXT_MANAGER = "SessionMemory_ContextManager"
PROMPT_LIST = "SessionMemory_PromptList"
PICK = "SessionMemory_Pick"
SESSION_OUTPUT = {READER: 3, WRITER: 1}
"""The output on which each of these passes the session's name on."""
SYSTEM_PROMPT_OUTPUT = 4

# One input alone does not show that a node passes it on (an LLM may have only `text`), so its class must say so too.
_HOLDER = re.compile(
    r"primitive|constant|literal|reroute|seed(?!vr)"
    r"|^[a-z]{0,6}[ _]?(?:int(?:eger)?|float|bool(?:ean)?)$"
    r"|^(?:cr (?:prompt )?|easy |jw|df_|ttn |simple ?)?(?:string|text)(?:[ _]?(?:multiline|box|input))?$"
    r"|(?:sampler|scheduler) ?selector|^easy (?:positive|negative)$",
    re.IGNORECASE,
)
# These show what they pass on, and keep what they showed last in further inputs.
_SHOWS = {"PreviewAny": "source", "ShowText|pysssss": "text", "easy showAnything": "anything"}
_COMPUTES = re.compile(r"random|offset|add|next|incr|hash|abs|neg(?!ative$)|round|not", re.IGNORECASE)
_LLM_KINDS = re.compile(r"llm|vlm|gpt|chat|gemini|claude|ollama|openrouter|textgenerate|florence2run", re.IGNORECASE)
_LLM_INPUTS = ("system", "system_prompt", "temperature", "max_tokens", "max_new_tokens")
_EITHER = (("on_true", "on_false"), ("tt_value", "ff_value"))
_SELECTORS = ("switch", "boolean", "cond", "select", "index", "Input")
_NESTED_SWITCHES = 16


class Wire(NamedTuple):
    node: str
    output: int


@dataclass(frozen=True)
class Node:
    kind: str = ""
    values: Mapping[str, Any] = field(default_factory=dict)
    wires: Mapping[str, Wire] = field(default_factory=dict)
    parent: str = ""
    """The node whose expansion made this one."""
    title: str = ""

    @property
    def inputs(self) -> list[str]:
        return [*self.values, *self.wires]

    def named(self, *names: str) -> list[str]:
        """Those of these inputs that it has. One that appears with a choice has a name such as `model.seed`."""
        return [self._full_names[name] for name in names if name in self._full_names]

    def has(self, *names: str) -> bool:
        return not self._full_names.keys().isdisjoint(names)

    @cached_property
    def _full_names(self) -> dict[str, str]:
        return {name.rpartition(".")[2]: name for name in self.inputs} | {name: name for name in self.inputs}

    @property
    def is_switch(self) -> bool:
        return "switch" in self.kind.lower() or any(self.has(*pair) for pair in _EITHER)

    @property
    def is_like_llm(self) -> bool:
        """Image services may look so too: only what its output is used for tells them apart."""
        conditions = "encode" in self.kind.lower() or self.has("positive", "conditioning")
        return not conditions and bool(_LLM_KINDS.search(self.kind) or self.has(*_LLM_INPUTS))

    @cached_property
    def held(self) -> str | None:
        """The one input of a primitive, a seed node or a reroute: a node that only passes it on."""
        if self.kind in _SHOWS:
            return _SHOWS[self.kind]
        if self.kind == "ImpactWildcardProcessor":
            # Its wildcards are drawn as the job is queued, and written into the graph.
            return "populated_text"
        if len(self.values) + len(self.wires) > 2 or not _HOLDER.search(self.kind) or _COMPUTES.search(self.kind):
            return None
        names = [name for name in self.inputs if name != "control_after_generate"]
        return names[0] if len(names) == 1 else None


@dataclass(frozen=True)
class Workflow:
    nodes: Mapping[str, Node] = field(default_factory=dict)

    @classmethod
    def from_api(cls, graph: object, parents: Mapping[str, str] = MappingProxyType({})) -> "Workflow":
        """`graph` may come from any old file, so whatever is not a node is passed over."""
        described = graph.items() if isinstance(graph, Mapping) else ()
        return cls({str(key): _node(one, parents.get(key) or "") for key, one in described if isinstance(one, Mapping)})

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
        """An input that is typed in, on the node or on one that only passes it on. None if it is computed."""
        return self._followed(node_id, name, _NESTED_SWITCHES)[0]

    def source(self, node_id: str, name: str) -> Wire | None:
        """The output that computes an input, beyond any reroutes and switches. None if it is typed in or absent."""
        return self._followed(node_id, name, _NESTED_SWITCHES)[1]

    def given(self, node_id: str, name: str) -> Any:
        """Its `source` if it has one, or else its `value`."""
        value, source = self._followed(node_id, name, _NESTED_SWITCHES)
        return source or value

    def chosen(self, node_id: str, depth: int = _NESTED_SWITCHES) -> str | None:
        """The input that a switch lets through. None for any other node, or if the choice is computed."""
        node = self[node_id]
        if node.kind.startswith("Any Switch"):
            return min(node.wires, default=None)
        selector = next(filter(node.has, _SELECTORS), None)
        if selector is None or depth == 0:
            return None
        choice = self._followed(node_id, selector, depth - 1)[0]
        if isinstance(choice, bool):
            return next((pair[not choice] for pair in _EITHER if node.has(*pair)), None)
        if isinstance(choice, int) and node.is_switch:
            numbered = [name for name in node.inputs if re.fullmatch(rf"\D+0*{choice}", name)]
            return numbered[0] if len(numbered) == 1 else None
        return None

    def live_wires(self, node_id: str) -> dict[str, Wire]:
        """A node's wires, less those that it switches off."""
        chosen = self.chosen(node_id)
        return {name: wire for name, wire in self[node_id].wires.items() if chosen in (None, name)}

    def expansion_ends(self, node_id: str) -> list[str]:
        """The last of the nodes that a node made by expansion. They give its outputs."""
        made = self._made.get(node_id, ())
        feeding = {wire.node for one in made for wire in self[one].wires.values()}
        return [one for one in made if one not in feeding]

    @cached_property
    def _made(self) -> dict[str, list[str]]:
        made: dict[str, list[str]] = {}
        for node_id, node in self.nodes.items():
            if node.parent:
                made.setdefault(node.parent, []).append(node_id)
        return made

    def _followed(self, node_id: str, name: str, depth: int) -> tuple[Any, Wire | None]:
        seen = set()
        while (wire := self[node_id].wires.get(name)) is not None:
            if len(ends := self.expansion_ends(wire.node)) == 1:
                wire = Wire(ends[0], wire.output)
            passed = self[wire.node].held or self.chosen(wire.node, depth)
            if passed is None or wire.output != 0 or wire.node in seen:
                return None, wire
            seen.add(wire.node)
            node_id, name = wire.node, passed
        return self[node_id].values.get(name), None

    def is_split_already(self, writer: str) -> bool:
        wire = self.source(writer, "prompt")
        return wire is not None and self[wire.node].kind in (PROMPT_LIST, PICK)

    def prompt_count(self, writer: str) -> int | None:
        """The count of a Prompt List that splits the same reply for the sampler, if there is one. 0 if computed."""
        reply = self[writer].wires.get("prompt")
        lists = (node for node in self.of_kind(PROMPT_LIST) if reply and self[node].wires.get("text") == reply)
        return next((count if isinstance(count := self.value(node, "count"), int) else 0 for node in lists), None)


def _node(described: Mapping[str, Any], parent: str) -> Node:
    kind, inputs = described.get("class_type"), described.get("inputs")
    values, wires = {}, {}
    for name, value in inputs.items() if isinstance(inputs, Mapping) else ():
        match value:
            case [str(source), int(output)]:
                wires[str(name)] = Wire(source, output)
            case {"__value__": list(wrapped)} if len(value) == 1:
                values[str(name)] = wrapped
            case _:
                values[str(name)] = value
    meta = described.get("_meta")
    title = meta.get("title") if isinstance(meta, Mapping) else None
    return Node(kind if isinstance(kind, str) else "", values, wires, parent, title if isinstance(title, str) else "")
