"""Which nodes a picture needs, and which outputs must become typed values for it to be made again. Pure."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from .workflow import PROMPT_LIST, WRITER, Wire, Workflow

_OURS = "SessionMemory_"
_TEXT_INPUT = re.compile(r"text(?!_embeds)|prompt|string|t5xxl|clip_l|replace|caption|^(?:values?|positive|negative)\b")


@dataclass(frozen=True)
class Plan:
    workflow: Workflow
    editor: str
    input_name: str
    pins: Mapping[Wire, str | int]
    kept: Mapping[str, Mapping[str, Wire]]
    """The nodes that stay, each with its wires as they will be."""

    @classmethod
    def of(
        cls,
        workflow: Workflow,
        editor: str,
        input_name: str,
        text: str,
        reply: str | None,
        carried: Mapping[Wire, str | int],
    ) -> "Plan | None":
        """None if the picture depends on an LLM or a session in some way that is not on record."""
        source = workflow[editor].wires.get(input_name)
        pins = {**_prompt_pins(workflow, editor, text, reply), **carried}
        if source is None or source in pins:
            return None
        unfit = _unfit(workflow)
        kept: dict[str, Mapping[str, Wire]] = {}
        queue = [source.node]
        for node_id in queue:
            if node_id in kept:
                continue
            if node_id in unfit or node_id not in workflow.nodes:
                return None
            wires = kept[node_id] = _wires(workflow, node_id, unfit, pins)
            queue += (wire.node for wire in wires.values() if wire not in pins)
        return cls(workflow, editor, input_name, pins, kept)


def primitive(value: str | int) -> tuple[str, str]:
    """The class and title of the core node that holds a value. It leaves {a|b} alone, which an encoder would not."""
    return ("PrimitiveStringMultiline", "Pinned text") if isinstance(value, str) else ("PrimitiveInt", "Pinned number")


def saver(input_name: str) -> tuple[str, str, str, dict[str, Any]]:
    """The class, title, socket and values of the core node that takes the Editor's place."""
    if input_name == "video":
        return (
            "SaveVideo",
            "Save Video",
            "video",
            {"filename_prefix": "video/ComfyUI", "format": "auto", "codec": "auto"},
        )
    return "SaveImage", "Save Image", "images", {"filename_prefix": "ComfyUI"}


def _prompt_pins(workflow: Workflow, editor: str, text: str, reply: str | None) -> dict[Wire, str]:
    """The outputs that are known to have given the stored prompt. A typed prompt has none."""
    writer = _writer(workflow, editor)
    told = writer or editor
    source, typed = workflow.source(told, "prompt"), workflow.value(told, "prompt")
    pins = {}
    if source:
        whole = writer and reply is not None and workflow[source.node].kind != PROMPT_LIST
        pins[source] = reply if whole else text
    for node_id in workflow.of_kind(PROMPT_LIST) if source or typed else ():
        if (workflow.source(node_id, "text"), workflow.value(node_id, "text")) == (source, typed):
            pins[Wire(node_id, 0)] = text
    return pins


def _writer(workflow: Workflow, editor: str) -> str | None:
    writers = workflow.of_kind(WRITER)
    if wired := next((node_id for node_id in workflow.upstream(editor) if node_id in writers), None):
        return wired
    if len(writers) > 1:
        session = (workflow.source(editor, "session_id"), workflow.value(editor, "session_id"))
        writers = [w for w in writers if (workflow.source(w, "session_id"), workflow.value(w, "session_id")) == session]
    return writers[0] if len(writers) == 1 else None


def _unfit(workflow: Workflow) -> set[str]:
    """The nodes that must not run again: ours, and LLMs."""
    texts = [
        wire
        for node in workflow.nodes.values()
        if not node.held
        for name, wire in node.wires.items()
        if _TEXT_INPUT.search(name)
    ]
    givers = set()
    for wire in texts:
        if wire.node not in givers:
            givers.add(wire.node)
            giver = workflow[wire.node]
            texts += giver.wires.values() if giver.held or giver.is_switch else ()
    ours = {node_id for node_id, node in workflow.nodes.items() if node.kind.startswith(_OURS)}
    return ours | {node_id for node_id in givers if workflow[node_id].is_like_llm}


def _wires(workflow: Workflow, node_id: str, unfit: set[str], pins: Mapping[Wire, object]) -> Mapping[str, Wire]:
    """A switch must have all its inputs, so one that it passes over and that cannot stay gets the chosen one's wire."""

    def can_stay(first: Wire) -> bool:
        queue, seen = [first], set()
        for wire in queue:
            if wire not in pins and wire.node not in seen:
                seen.add(wire.node)
                passed = workflow.chosen(wire.node)
                queue += (one for name, one in workflow[wire.node].wires.items() if passed in (None, name))
        return seen.isdisjoint(unfit)

    wires = workflow[node_id].wires
    chosen = wires.get(workflow.chosen(node_id) or "")
    return {name: wire if chosen is None or can_stay(wire) else chosen for name, wire in wires.items()}
