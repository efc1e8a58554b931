"""The front end's form of a graph, from which a part can be kept and written out again. Pure.

Each use of a subgraph is a canvas of its own, since two uses of one definition may need different changes.
"""

import uuid
from collections.abc import Callable, Iterator, Mapping
from itertools import compress, count
from typing import Any

Json = dict[str, Any]

INPUTS = "-10"
"""The id that stands for a subgraph's inputs in its links."""
_OUTPUTS = "-20"
_LINK_FIELDS = ("id", "origin_id", "origin_slot", "target_id", "target_slot", "type")
# Other packs keep anything in `extra`, even a whole copy of the graph.
_EXTRAS = ("frontendVersion", "workflowRendererVersion", "reroutes", "linkExtensions")
_SUBGRAPH_FIELDS = ("version", "revision", "name", "inputNode", "outputNode", "reroutes")


class NotEditable(Exception):
    """The edited graph might not make the same picture."""


class Canvas:
    def __init__(self, graph: Mapping[str, Any], parent: "Canvas | None" = None, instance: Json | None = None) -> None:
        self._graph, self.parent, self.instance = graph, parent, instance or {}
        self.nodes = {str(node["id"]): _copied(node) for node in graph["nodes"]}
        self.links = {link["id"]: link for link in map(_link, filter(None, graph.get("links") or ()))}
        self.kept: dict[str, Json] = {}
        self.kept_links: dict[int, Json] = {}
        self._inner: dict[str, Canvas] = {}
        self._promoted_before = self._promoted(self.links)
        if parent:
            self._prefix = f"{parent.api_id(self.instance['id'])}:"
            self._definitions, self._ids = parent._definitions, parent._ids
        else:
            self._prefix = ""
            self._definitions = {one["id"]: one for one in (graph.get("definitions") or {}).get("subgraphs") or ()}
            self._ids = count(1 + max(_numbers([graph, *self._definitions.values()]), default=0))

    def api_id(self, node_id: object) -> str:
        return f"{self._prefix}{node_id}"

    def inside(self, node: Json) -> "Canvas | None":
        """The subgraph that a node stands for, if it does."""
        key = str(node["id"])
        if key not in self._inner and node["type"] in self._definitions:
            self._inner[key] = Canvas(self._definitions[node["type"]], self, node)
        return self._inner.get(key)

    def find(self, api_id: str) -> tuple["Canvas", Json]:
        first, _, rest = api_id.partition(":")
        if not rest:
            return self, self.nodes[first]
        if inner := self.inside(self.nodes[first]):
            return inner.find(rest)
        raise NotEditable(f"{api_id} is in no subgraph")

    def outwards(self) -> Iterator["Canvas"]:
        yield self
        if self.parent:
            yield from self.parent.outwards()

    def link_into(self, node: Json, name: str) -> Json | None:
        return next((self.links.get(slot.get("link")) for slot in node["inputs"] if slot["name"] == name), None)

    def link_from_outside(self, slot: int) -> Json | None:
        return self.parent and self.parent.link_into(self.instance, self._graph["inputs"][slot]["name"])

    def link_to_outside(self, slot: int) -> Json | None:
        ends = (link for link in self.links.values() if str(link["target_id"]) == _OUTPUTS)
        return next((link for link in ends if link["target_slot"] == slot), None)

    def keep(self, node: Json) -> None:
        self.kept[str(node["id"])] = node
        if self.parent:
            self.parent.keep(self.instance)

    def add(self, kind: str, title: str, position: Any, values: list[Any], output: str | None = None) -> Json:
        node = {"id": next(self._ids), "type": kind, "title": title, "pos": position, "size": [400, 200], "flags": {}}
        node |= {"order": 0, "mode": 0, "properties": {}, "widgets_values": values, "inputs": []}
        node["outputs"] = [{"name": output, "type": output}] if output else []
        self.nodes[str(node["id"])] = node
        return node

    def connect(self, origin: object, origin_slot: int, node: Json, socket: Json) -> Json:
        """Wire an output to the input of `socket`'s name. An input that has only been a widget is not yet listed."""
        slot = next((slot for slot in node["inputs"] if slot["name"] == socket["name"]), None)
        if slot is None:
            node["inputs"].append(slot := dict(socket))
        slot["link"] = link_id = next(self._ids)
        self.links[link_id] = _link(
            [link_id, origin, origin_slot, node["id"], node["inputs"].index(slot), slot["type"]]
        )
        return self.links[link_id]

    def written(self, finish: Callable[["Canvas", Json], Json]) -> Json:
        """The whole file, with only what was kept. `finish` has the last word on each node."""
        definitions: dict[str, Json] = {}
        graph = self._contents(finish, definitions)
        graph["links"] = [[link[field] for field in _LINK_FIELDS] for link in graph["links"]]
        last = next(self._ids)
        for definition in definitions.values():
            definition["state"] |= {"lastNodeId": last, "lastLinkId": last}
        if definitions:
            graph["definitions"] = {"subgraphs": list(definitions.values())}
        return {"last_node_id": last, "last_link_id": last, **graph, "version": 0.4}

    def _contents(self, finish: Callable[["Canvas", Json], Json], definitions: dict[str, Json]) -> Json:
        leaving: dict[tuple[str, int], list[int]] = {}
        for link_id, link in self.kept_links.items():
            leaving.setdefault((str(link["origin_id"]), link["origin_slot"]), []).append(link_id)
        nodes = [node for key, node in self.nodes.items() if key in self.kept]
        for node in nodes:
            for slot in node["inputs"]:
                slot["link"] = slot.get("link") if slot.get("link") in self.kept_links else None
            for at, slot in enumerate(node["outputs"]):
                slot["links"] = leaving.get((str(node["id"]), at), [])
            if inner := self.inside(node):
                inner._define(finish, definitions)
        extra = self._graph.get("extra") or {}
        return {
            "nodes": [finish(self, node) for node in nodes],
            "links": list(self.kept_links.values()),
            "groups": [group for group in self._graph.get("groups") or () if _holds_any(group, nodes)],
            "config": {},
            "extra": {key: extra[key] for key in _EXTRAS if key in extra},
        }

    def _define(self, finish: Callable[["Canvas", Json], Json], definitions: dict[str, Json]) -> None:
        definition = self._contents(finish, definitions)
        definition |= {key: self._graph[key] for key in _SUBGRAPH_FIELDS if key in self._graph}
        for side, end, edge in (("inputs", "origin", INPUTS), ("outputs", "target", _OUTPUTS)):
            links = [link for link in definition["links"] if str(link[f"{end}_id"]) == edge]
            definition[side] = [
                {**slot, "linkIds": [link["id"] for link in links if link[f"{end}_slot"] == at]}
                for at, slot in enumerate(self._graph.get(side) or ())
            ]
        name = self._graph["id"]
        if name in definitions:
            name = str(uuid.uuid5(uuid.NAMESPACE_OID, f"{name} {self._prefix}"))
        definitions[name] = {"id": name, "state": dict(self._graph.get("state") or {}), "widgets": [], **definition}
        self.instance["type"] = name
        self._drop_lost_widgets()

    def _promoted(self, links: Mapping[int, Json]) -> list[str]:
        """The subgraph's inputs that show as widgets on its node: those that lead to a widget."""
        widgets = {slot.get("link") for node in self.nodes.values() for slot in node["inputs"] if "widget" in slot}
        slots = {
            link["origin_slot"] for key, link in links.items() if str(link["origin_id"]) == INPUTS and key in widgets
        }
        names = [self._graph["inputs"][slot]["name"] for slot in sorted(slots)]
        if len(set(names)) < len(names):
            raise NotEditable("two widgets of a subgraph have one name")
        return names

    def _drop_lost_widgets(self) -> None:
        """Values are stored by position, so those of widgets that went with their nodes must go too."""
        node, promoted = self.instance, self._promoted(self.kept_links)
        properties = node["properties"] = dict(node.get("properties") or {})
        # Both speak of inner nodes, and the first holds old copies of values.
        properties.pop("proxyWidgetErrorQuarantine", None)
        properties.pop("previewExposures", None)
        widgets = properties.get("proxyWidgets") or [["-1", name] for name in self._promoted_before]
        stays = [name in promoted if str(owner) == "-1" else str(owner) in self.kept for owner, name, *_ in widgets]
        if all(stays):
            return
        if properties.get("proxyWidgets"):
            properties["proxyWidgets"] = list(compress(widgets, stays))
        values = node.get("widgets_values") or []
        if len(values) not in (0, len(stays)):
            raise NotEditable(f"the values of subgraph node {node['id']} do not match its widgets")
        node["widgets_values"] = list(compress(values, stays))
        if named := node.get("widgets_values_named"):
            node["widgets_values_named"] = {name: value for name, value in named.items() if name in promoted}
        for slot in node["inputs"]:
            if slot["name"] not in promoted:
                slot.pop("widget", None)


def position(node: Json) -> list[float]:
    """Older front ends wrote it as an object."""
    place = node.get("pos") or [0, 0]
    return [place["0"], place["1"]] if isinstance(place, dict) else list(place[:2])


def _copied(node: Mapping[str, Any]) -> Json:
    return {**node, **{side: [dict(slot) for slot in node.get(side) or ()] for side in ("inputs", "outputs")}}


def _link(link: Any) -> Json:
    return dict(link) if isinstance(link, dict) else dict(zip(_LINK_FIELDS, link, strict=False))


def _numbers(graphs: list[Any]) -> Iterator[int]:
    for graph in graphs:
        links = (link["id"] if isinstance(link, dict) else link[0] for link in graph.get("links") or () if link)
        yield from (int(one) for one in (*links, *(node["id"] for node in graph["nodes"])) if str(one).isdecimal())


def _holds_any(group: Json, nodes: list[Json]) -> bool:
    left, top, width, height = group["bounding"]
    return any(left <= x <= left + width and top <= y <= top + height for x, y in map(position, nodes))
