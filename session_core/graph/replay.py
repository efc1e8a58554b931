"""The graph that makes a picture again: its prompt pinned as text, and no LLM or session node. Pure."""

from collections.abc import Mapping
from typing import Any

from .workflow import PROMPT_LIST, WRITER, Wire, Workflow


def pinned(
    api_graph: Mapping[str, Any],
    front_end_graph: Mapping[str, Any] | None,
    editor_id: str,
    input_name: str,
    text: str,
    reply: str | None = None,
    carried: Mapping[Wire, str | int] | None = None,
) -> dict[str, Any] | None:
    workflow = Workflow.from_api(api_graph)
    source = workflow[editor_id].wires.get(input_name)
    if source is None:
        return None
    pins = {workflow[writer].wires.get("prompt"): reply or text for writer in workflow.of_kind(WRITER)}
    pins |= {Wire(node, 0): text for node in workflow.of_kind(PROMPT_LIST)} | dict(carried or {})
    kept = list(workflow.upstream(source.node, [wire.node for wire in pins if wire]))
    graph = {}
    for node_id in kept:
        node = workflow[node_id]
        wires = {name: pins.get(wire, list(wire)) for name, wire in node.wires.items()}
        graph[node_id] = {"class_type": node.kind, "inputs": {**node.values, **wires}}
    graph[editor_id] = {"class_type": "SaveImage", "inputs": {"filename_prefix": "ComfyUI", "images": list(source)}}
    return (
        None
        if any(node["class_type"].startswith("SessionMemory_") for node in graph.values())
        else {"prompt": graph, "workflow": None}
    )
