"""The graph that makes a picture again: its prompt pinned as text, and no LLM or session node. Pure."""

import logging
import re
from collections.abc import Iterator, Mapping
from itertools import count
from typing import Any

from . import replay_canvas
from .canvas import NotEditable
from .redaction import Redaction
from .replay_plan import PINNED, PRIMITIVES, Plan, saver
from .workflow import Wire, Workflow

log = logging.getLogger(__name__)


def pinned(
    api_graph: Mapping[str, Any],
    front_end_graph: Mapping[str, Any] | None,
    editor_id: str,
    input_name: str,
    text: str,
    reply: str | None = None,
    carried: Mapping[Wire, str | int] | None = None,
) -> dict[str, Any] | None:
    """Both forms of the graph behind one input of an Editor, without secrets. None if no graph would be honest.

    `text` is the picture's prompt, and `reply` what the Writer received, from which it was split.
    `carried` holds what any other outputs gave for this prompt.
    """
    workflow = Workflow.from_api(api_graph)
    plan = Plan.of(workflow, editor_id, input_name, text, reply, carried or {})
    if plan is None:
        return None
    try:
        redaction = Redaction(workflow, plan.kept)
        prompt = _api_graph(plan, redaction)
    except RecursionError:
        return None
    try:
        canvas = replay_canvas.edited(front_end_graph, plan, redaction) if front_end_graph else None
    except (NotEditable, AttributeError, LookupError, TypeError, ValueError, RecursionError) as error:
        # The front end's graph is whatever a client chose to send, and the API graph can be opened without it.
        log.debug("Session Memory: only the API graph is kept: %a", error)
        canvas = None
    return {"prompt": prompt, "workflow": canvas}


def _api_graph(plan: Plan, redaction: Redaction) -> dict[str, Any]:
    graph: dict[str, Any] = {}
    fresh, typed = _fresh_ids(plan.workflow), {}

    def add(kind: str, title: str, inputs: Mapping[str, Any]) -> str:
        node_id = next(fresh)
        graph[node_id] = {"class_type": kind, "inputs": inputs, "_meta": {"title": title}}
        return node_id

    def link(wire: Wire) -> Wire:
        if wire not in plan.pins:
            return wire
        if wire not in typed:
            value = redaction.scrubbed(plan.pins[wire])
            typed[wire] = add(PRIMITIVES[type(value)][0], PINNED, {"value": value})
        return Wire(typed[wire], 0)

    for node_id, wires in plan.kept.items():
        graph[node_id] = redaction.node(node_id, {name: link(wire) for name, wire in wires.items()})
    kind, title, socket, _, values = saver(plan.input_name)
    add(kind, title, {**values, socket: list(link(plan.workflow[plan.editor].wires[plan.input_name]))})
    return graph


def _fresh_ids(workflow: Workflow) -> Iterator[str]:
    numbers = (int(number) for node_id in workflow.nodes for number in re.findall(r"[0-9]{1,9}", node_id))
    return (str(number) for number in count(max(numbers, default=0) + 1) if str(number) not in workflow.nodes)
