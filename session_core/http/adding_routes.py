"""The route behind "Add Session Memory"."""

from dataclasses import asdict
from typing import Any

from ..graph import additions
from ..graph.survey import Look, Survey
from ..graph.workflow import Workflow
from ..model.errors import InvalidInput
from .endpoints import Arguments


def plan(arguments: Arguments) -> dict[str, Any]:
    graph, nodes, off = (arguments.given.get(name) for name in ("graph", "nodes", "switched_off"))
    if not (isinstance(graph, dict) and isinstance(nodes, dict) and isinstance(off, list)):
        raise InvalidInput("graph and nodes must be objects, and switched_off a list.")
    looks = {node: _look(node, described) for node, described in nodes.items()}
    return asdict(additions.plan(Survey(Workflow.from_api(graph), looks, tuple(map(str, off)))))


def _look(node: str, described: object) -> Look:
    match described:
        case {"inputs": dict(inputs), "outputs": list(outputs), "wildcards": list(wildcards), **rest}:
            flags = (Arguments(rest).flag(name, False) for name in ("output", "selected", "shared"))
            return Look(inputs, outputs, wildcards, *flags)
    raise InvalidInput(f"Node {node!r} must have the object inputs, and the lists outputs and wildcards.")
