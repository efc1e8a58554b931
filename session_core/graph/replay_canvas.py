"""A replay's plan, carried out on the front end's graph so that the artist's layout stays. Pure."""

import re
from collections.abc import Mapping
from typing import Any

from .canvas import INPUTS, Canvas, Json, NotEditable, position
from .redaction import Redaction, leaves
from .replay_plan import PINNED, PRIMITIVES, Plan, saver
from .samplers import SEEDS
from .workflow import Wire

_MUTED, _BYPASSED = 2, 4
_CHANGING = ("randomize", "increment", "decrement", "increment-wrap")
_DYNAMIC = re.compile(r"[{]|//|/\*")
# These two pass a wire by name, in the front end only.
_GET, _SET = "GetNode", "SetNode"


def edited(graph: Mapping[str, Any], plan: Plan, redaction: Redaction) -> Json:
    return _Edit(Canvas(graph), plan, redaction).result()


class _Edit:
    def __init__(self, root: Canvas, plan: Plan, redaction: Redaction) -> None:
        self._root, self._plan, self._redaction = root, plan, redaction
        self._primitives: dict[tuple[Canvas, Wire], Json] = {}
        self._added: set[str] = set()
        self._reached: set[str] = set()
        self._links: list[tuple[Canvas, Json | None]] = []

    def result(self) -> Json:
        plan = self._plan
        canvas, editor = self._root.find(plan.editor)
        kind, title, socket, takes, values = saver(plan.input_name)
        link = canvas.link_into(editor, plan.input_name) or self._missing_link(canvas, editor, plan.input_name)
        save = self._add(canvas, kind, title, position(editor), list(values.values()))
        slot = {"name": socket, "type": takes}
        self._links.append((canvas, canvas.connect(link["origin_id"], link["origin_slot"], save, slot)))
        for canvas, link in self._links:
            if link and link["id"] not in canvas.kept_links:
                self._follow(canvas, link)
        if missing := plan.kept.keys() - self._reached:
            raise NotEditable(f"no link leads to {sorted(missing)}")
        return self._redaction.scrubbed(self._root.written(self._finished))

    def _follow(self, canvas: Canvas, link: Json) -> None:
        """Keep a link and what it comes from, unless that is a node which must go."""
        slot = link["origin_slot"]
        if str(link["origin_id"]) == INPUTS and canvas.parent:
            self._links.append((canvas.parent, canvas.link_from_outside(slot)))
        elif (node := canvas.nodes.get(str(link["origin_id"]))) is None or node.get("mode") == _MUTED:
            return
        elif wire := self._pin_at(canvas, node, slot):
            if (canvas, wire) not in self._primitives:
                self._primitives[canvas, wire] = self._primitive(canvas, position(node), self._plan.pins[wire])
            link |= {"origin_id": self._primitives[canvas, wire]["id"], "origin_slot": 0}
        elif node.get("mode") != _BYPASSED and (inner := canvas.inside(node)):
            canvas.keep(node)
            self._links.append((inner, inner.link_to_outside(slot)))
        elif (api_id := canvas.api_id(node["id"])) in self._plan.workflow.nodes and api_id not in self._plan.kept:
            return
        else:
            self._reach(canvas, node)
        canvas.kept_links[link["id"]] = link

    def _pin_at(self, canvas: Canvas, node: Json, slot: int) -> Wire | None:
        """Looks into subgraphs, so that a prompt is not hidden in one that has nothing else left to do."""
        inner = canvas.inside(node)
        if inner is None:
            wire = Wire(canvas.api_id(node["id"]), slot)
            return wire if wire in self._plan.pins else None
        link = inner.link_to_outside(slot)
        if link is None or str(link["origin_id"]) not in inner.nodes:
            return None
        return self._pin_at(inner, inner.nodes[str(link["origin_id"])], link["origin_slot"])

    def _reach(self, canvas: Canvas, node: Json) -> None:
        api_id = canvas.api_id(node["id"])
        if api_id in self._reached:
            return
        self._reached.add(api_id)
        canvas.keep(node)
        if api_id in self._plan.kept:
            self._match_wires(canvas, node, api_id)
            self._match_values(canvas, node, api_id)
        elif node["type"] == _GET:
            self._reach(*_setter(canvas, node))
        elif inner := canvas.inside(node):
            # The front end queues the nodes of a bypassed subgraph if that lies within another.
            for bypassed in [
                one for key, one in inner.nodes.items() if inner.api_id(key) not in self._plan.workflow.nodes
            ]:
                self._reach(inner, bypassed)
            self._links += ((inner, inner.link_to_outside(at)) for at in range(len(node["outputs"])))
        self._links += ((canvas, canvas.links.get(slot.get("link"))) for slot in node["inputs"])

    def _match_wires(self, canvas: Canvas, node: Json, api_id: str) -> None:
        original = self._plan.workflow[api_id]
        if original.kind != node["type"]:
            raise NotEditable(f"node {api_id} is of another class in the API graph")
        for name in original.wires:
            if canvas.link_into(node, name) is None:
                self._missing_link(canvas, node, name)
        chosen = self._plan.workflow.chosen(api_id) or ""
        for name in (name for name, wire in self._plan.kept[api_id].items() if wire != original.wires[name]):
            if chosen in original.values:
                self._wire_in(canvas, node, name, self._redaction.values(api_id)[chosen])
            elif link := canvas.link_into(node, chosen):
                canvas.connect(link["origin_id"], link["origin_slot"], node, {"name": name})

    def _missing_link(self, canvas: Canvas, node: Json, name: str) -> Json:
        """Some packs broadcast an output, and make its wires only as the graph is queued."""
        wire = self._plan.workflow[canvas.api_id(node["id"])].wires[name]
        home, origin = self._root.find(wire.node)
        if home is not canvas:
            raise NotEditable(f"{name} comes from another subgraph without a link")
        socket = {"name": name, "type": origin["outputs"][wire.output]["type"]}
        return canvas.connect(origin["id"], wire.output, node, socket)

    def _match_values(self, canvas: Canvas, node: Json, api_id: str) -> None:
        """Wire in what was decided as the graph was queued, such as {a|b}. A wire goes by name, and values do not."""
        shown = list(leaves([one.get("widgets_values") for one in (node, *(c.instance for c in canvas.outwards()))]))
        dynamic = any(isinstance(value, str) and _DYNAMIC.search(value) for value in shown)
        # A socket with a typed value borrows it from a promoted widget, which may go with another node.
        sockets = {slot["name"] for slot in node["inputs"] if slot.get("link") is not None and "widget" not in slot}
        for name, value in self._plan.workflow[api_id].values.items():
            may_differ = dynamic if isinstance(value, str) else name in SEEDS and isinstance(value, int)
            if name in sockets or (may_differ and value not in shown):
                self._wire_in(canvas, node, name, self._redaction.values(api_id)[name])

    def _wire_in(self, canvas: Canvas, node: Json, name: str, value: Any) -> None:
        x, y = position(node)
        source = self._primitive(canvas, [x - 430, y], value)
        socket = {"name": name, "type": source["outputs"][0]["type"], "widget": {"name": name}}
        canvas.connect(source["id"], 0, node, socket)

    def _primitive(self, canvas: Canvas, place: list[float], value: Any) -> Json:
        kind, output = PRIMITIVES[type(value)]
        return self._add(canvas, kind, PINNED, place, [value, "fixed"] if output == "INT" else [value], output)

    def _add(self, canvas: Canvas, *described: Any) -> Json:
        node = canvas.add(*described)
        canvas.keep(node)
        self._added.add(canvas.api_id(node["id"]))
        return node

    def _finished(self, canvas: Canvas, node: Json) -> Json:
        api_id = canvas.api_id(node["id"])
        if api_id in self._added or node["type"] in (_GET, _SET):
            return node
        inputs = self._plan.workflow[api_id].values
        for key in ("widgets_values", "widgets_values_named"):
            if node.get(key):
                node[key] = self._redaction.widgets(api_id, _fixed(node[key], inputs))
        return {**node, "properties": self._redaction.properties(node.get("properties") or {})}


def _setter(canvas: Canvas, getter: Json) -> tuple[Canvas, Json]:
    for home in canvas.outwards():
        for node in home.nodes.values():
            if node["type"] == _SET and node["widgets_values"][0] == getter["widgets_values"][0]:
                return home, node
    raise NotEditable(f"nothing sets {getter['widgets_values'][0]!r}")


def _fixed(values: Any, inputs: Mapping[str, Any]) -> Any:
    """A node's values with each control_after_generate, which follows the value that it changes, set to fixed."""
    if isinstance(values, dict):
        return dict(zip(values, _fixed(list(values.values()), inputs), strict=True))
    own = [value for name, value in inputs.items() if name != "control_after_generate"]
    return ["fixed" if at and value in _CHANGING and value not in own else value for at, value in enumerate(values)]
