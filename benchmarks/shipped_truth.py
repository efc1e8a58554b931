"""Which text a graph's output was made from, found without the recipe reader.

The reader has only a graph, and goes backwards by input names. This goes forwards, by what ComfyUI says of each class:
its sockets' types, its outputs' names, which of its inputs are paragraphs, and whether it calls a service.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

PICTURES = {"IMAGE", "VIDEO", "LATENT"}
CARRIERS = {"CONDITIONING", "GUIDER"}
HOLDERS = {"PrimitiveString": "value", "PrimitiveStringMultiline": "value", "PreviewAny": "source"}
COMPUTED = "\0computed"


@dataclass(frozen=True)
class Maker:
    """A sampler or a service."""

    node: str
    positive: frozenset[str]
    negative: frozenset[str]
    refines: bool


class Truth:
    def __init__(self, graph: Mapping[str, Any], classes: Mapping[str, Any]) -> None:
        self._graph, self._classes = graph, classes

    def outputs(self) -> dict[tuple[str, int], str]:
        """What is saved or previewed, each with its type."""
        wires = (
            self._inputs(node)[name]
            for node in self._graph
            if self._class(node)["output_node"]
            for name in self._inputs(node)
        )
        return {tuple(w): self._type(w) for w in wires if _is_wire(w) and self._type(w) in ("IMAGE", "VIDEO")}

    def makers(self, node: str) -> list[Maker]:
        """Those that decide what a node's pictures show: the last on each branch, or the one that it only refines."""
        maker = self._maker(node)
        if maker and not maker.refines:
            return [maker]
        wires = [value for value in self._used(node).values() if _is_wire(value) and self._type(value) in PICTURES]
        earlier = [one for source in dict.fromkeys(wire[0] for wire in wires) for one in self.makers(source)]
        return list(dict.fromkeys(one for one in earlier if one.positive)) or ([maker] if maker else [])

    def negatives(self) -> set[str]:
        """Every text that is only ever a negative, or that the template's author titled as one."""
        makers = list(filter(None, map(self._maker, self._graph)))
        titled = [node for node, one in self._graph.items() if "negative" in one["_meta"]["title"].lower()]
        texts = {text for maker in makers for text in maker.negative}
        texts.update(text for node in titled for _, text in self._paragraphs(node))
        return texts - {text for maker in makers for text in maker.positive}

    def _maker(self, node: str) -> Maker | None:
        described, inputs = self._class(node), self._inputs(node)
        if PICTURES.isdisjoint(described["output"]):
            return None
        if described.get("api_node"):
            texts = list(self._paragraphs(node))
            positive = {text for name, text in texts if "negative" not in name and "system" not in name}
            negative = {text for name, text in texts if "negative" in name}
            refines = any(word in described["display_name"].lower() for word in ("upscale", "enhance"))
            return Maker(node, frozenset(positive), frozenset(negative), refines) if positive else None
        if not CARRIERS.isdisjoint(described["output"]) or not (carried := list(self._carried(node))):
            return None
        positive = {text for name, texts in carried if name != "negative" for text in texts}
        negative = {text for name, texts in carried if name == "negative" for text in texts}
        start = inputs.get("latent_image")
        refines = _is_wire(start) and "CONDITIONING" not in self._class(start[0])["output"]
        return Maker(node, frozenset(positive), frozenset(negative), refines)

    def _carried(self, node: str) -> Iterator[tuple[str, set[str]]]:
        """By input, the texts in the conditioning that a node takes. A guider's inputs count as its sampler's."""
        for name, value in self._used(node).items():
            if _is_wire(value) and self._type(value) == "GUIDER":
                yield from self._carried(self._beyond_switches(value)[0])
            elif _is_wire(value) and self._type(value) == "CONDITIONING":
                yield {"cond2": "negative"}.get(name, name), self._conditioning(self._beyond_switches(value))

    def _conditioning(self, wire: list[Any]) -> set[str]:
        node, output = wire
        if self._graph[node]["class_type"] == "ConditioningZeroOut":
            return set()
        carried, role = dict(self._carried(node)), self._class(node)["output_name"][output].lower()
        if role in carried:
            return carried[role]
        own = {text for name, text in self._paragraphs(node) if ("negative" in name) == ("negative" in role)}
        return own.union(*carried.values())

    def _paragraphs(self, node: str) -> Iterator[tuple[str, str]]:
        """A node's multi-line inputs that are not blank, each with its text or COMPUTED."""
        paragraphs = set(_paragraph_names(self._class(node)["input"]))
        for name, value in self._inputs(node).items():
            if name.rpartition(".")[2] in paragraphs:
                value = self._value(value)
                if text := COMPUTED if _is_wire(value) else str(value).strip():
                    yield name, text

    def _value(self, value: Any) -> Any:
        value = self._beyond_switches(value)
        kind = self._graph[value[0]]["class_type"] if _is_wire(value) else ""
        if kind in HOLDERS or kind.startswith("Primitive"):
            return self._value(self._inputs(value[0])[HOLDERS.get(kind, "value")])
        return value

    def _beyond_switches(self, value: Any) -> Any:
        if _is_wire(value) and self._graph[value[0]]["class_type"] == "ComfySwitchNode":
            passed = list(self._used(value[0]).values())
            return self._beyond_switches(passed[0]) if len(passed) == 1 else value
        return value

    def _used(self, node: str) -> dict[str, Any]:
        inputs = self._inputs(node)
        if self._graph[node]["class_type"] != "ComfySwitchNode":
            return inputs
        choice = self._value(inputs["switch"])
        names = ("on_true", "on_false") if _is_wire(choice) else ("on_true" if choice else "on_false",)
        return {name: inputs[name] for name in names if name in inputs}

    def _type(self, wire: list[Any]) -> str:
        if self._graph[wire[0]]["class_type"] == "ResizeImageMaskNode":
            source = self._inputs(wire[0]).get("input")
            return self._type(source) if _is_wire(source) else ""
        if self._graph[wire[0]]["class_type"] == "ComfySwitchNode":
            sources = [value for value in self._used(wire[0]).values() if _is_wire(value)]
            return self._type(sources[0]) if sources else ""
        kind = self._class(wire[0])["output"][wire[1]]
        return kind if isinstance(kind, str) else "COMBO"

    def _inputs(self, node: str) -> dict[str, Any]:
        return self._graph[node]["inputs"]

    def _class(self, node: str) -> Mapping[str, Any]:
        return self._classes[self._graph[node]["class_type"]]


def _is_wire(value: Any) -> bool:
    return isinstance(value, list) and len(value) == 2 and isinstance(value[0], str) and isinstance(value[1], int)


def _paragraph_names(schema: Any) -> Iterator[str]:
    """Some lie deep in the options of another input."""
    for name, inner in schema.items() if isinstance(schema, dict) else enumerate(schema):
        match inner:
            case ["STRING", {"multiline": True}]:
                yield str(name)
            case dict() | list():
                yield from _paragraph_names(inner)


def filled(graph: Mapping[str, Any], classes: Mapping[str, Any]) -> dict[str, Any]:
    """A blueprint leaves its prompt blank, so each blank paragraph is given a text of its own."""

    def inputs(key: str, node: Mapping[str, Any]) -> dict[str, Any]:
        paragraphs = set(_paragraph_names(classes[node["class_type"]]["input"]))
        blank = [name for name, value in node["inputs"].items() if value == "" and name.split(".")[-1] in paragraphs]
        return node["inputs"] | {name: f"<{name} of {key}>" for name in blank}

    return {key: {**node, "inputs": inputs(key, node)} for key, node in graph.items()}
