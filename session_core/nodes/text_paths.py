"""Where a text goes in a graph: from the Reader to an LLM, and from the LLM to a sampler. Pure.

An unknown node may do anything to a text. `carrying` is sure that it arrives whole, and `feeding` only that it may.
"""

import re
from collections.abc import Iterable

from ..graph.samplers import is_sampler
from ..graph.workflow import Node, Wire, Workflow

_OURS = "SessionMemory_"
_SHOWS = re.compile(r"show|display|trim", re.IGNORECASE)
_JOINS = re.compile(r"show|display|trim|concat|join|format|merge|combine|append|replace|templat", re.IGNORECASE)
_EDITS = re.compile(r"^(?:string|regex|caseconverter|json)|split", re.IGNORECASE)
_PICTURES = re.compile(r"image|video|samples|latent")


def feeding(workflow: Workflow, wires: Iterable[Wire]) -> set[Wire]:
    """These outputs and all that they are made from, back to the pack's own nodes."""
    queue, seen = list(wires), set()
    for wire in queue:
        if wire not in seen:
            seen.add(wire)
            queue += _used(workflow, wire.node)
    return seen


def carrying(workflow: Workflow, wires: Iterable[Wire], joined: bool = True) -> list[Wire]:
    """These outputs and those whose text they hold whole, nearest first. With `joined`, other text may be around it."""
    found = list(dict.fromkeys(wires))
    for wire in found:
        node = workflow[wire.node]
        keeps_it = (_JOINS if joined else _SHOWS).search(node.kind) and not node.is_like_llm
        if wire.output == 0 and (node.held or workflow.chosen(wire.node) or keeps_it):
            found += [one for one in dict.fromkeys(_used(workflow, wire.node)) if one not in found]
    return found


def author(workflow: Workflow, node_id: str, name: str) -> str | None:
    """The node that wrote the text on an input. None if it is typed, or was only made out of other text."""
    wire = workflow[node_id].wires.get(name)
    if wire is None:
        return None
    giver = carrying(workflow, [wire], joined=False)[-1].node
    node = workflow[giver]
    only_edits = (_JOINS.search(node.kind) or _EDITS.search(node.kind)) and not node.is_like_llm
    return None if only_edits or node.held or node.is_switch or node.kind.startswith(_OURS) else giver


def sampled(workflow: Workflow, node_ids: Iterable[str]) -> list[Wire]:
    """The outputs whose text one of these nodes makes pictures from as it is."""
    nodes = {node_id: workflow[node_id] for node_id in node_ids}
    drawing = {wire.node for node in nodes.values() for name, wire in node.wires.items() if _PICTURES.search(name)}
    takers = (node for key, node in nodes.items() if _encodes(node) or (key in drawing and is_sampler(node, True)))
    return carrying(workflow, (wire for node in takers for wire in node.wires.values()))


def signature(workflow: Workflow, node_id: str) -> int:
    """Tells a node from one with its id in another workflow. ComfyUI's cache may serve either without running it."""
    return hash(repr([(workflow[one].kind, workflow[one].values) for one in workflow.upstream(node_id)]))


def _encodes(node: Node) -> bool:
    return "encode" in node.kind.lower() and (node.has("clip") or "text" in node.kind.lower())


def _used(workflow: Workflow, node_id: str) -> list[Wire]:
    return [] if workflow[node_id].kind.startswith(_OURS) else list(workflow.live_wires(node_id).values())
