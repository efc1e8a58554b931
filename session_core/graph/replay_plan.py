"""Which nodes a picture needs, and which outputs must become typed values for it to be made again. Pure."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from .workflow import CONTEXT_MANAGER, PICK, PROMPT_LIST, WRITER, Wire, Workflow

_OURS = "SessionMemory_"
_TEXT_INPUT = re.compile(r"text(?!_embeds)|prompt|string|t5xxl|clip_l|replace|caption|^(?:values?|positive|negative)\b")

# They leave {a|b} as it is, which an encoder's own widget would not.
PRIMITIVES = {
    str: ("PrimitiveStringMultiline", "STRING"),
    int: ("PrimitiveInt", "INT"),
    float: ("PrimitiveFloat", "FLOAT"),
    bool: ("PrimitiveBoolean", "BOOLEAN"),
}
"""By type, the core node that holds a value, and what it gives."""
PINNED = "Pinned"


class Saver(NamedTuple):
    """The core node that takes the Editor's place."""

    kind: str
    title: str
    socket: str
    takes: str
    values: Mapping[str, str]


_SAVE_IMAGE = Saver("SaveImage", "Save Image", "images", "IMAGE", {"filename_prefix": "ComfyUI"})
_SAVE_VIDEO = Saver(
    "SaveVideo", "Save Video", "video", "VIDEO", {"filename_prefix": "video/ComfyUI", "format": "auto", "codec": "auto"}
)


@dataclass(frozen=True)
class Plan:
    workflow: Workflow
    editor: str
    input_name: str
    pins: Mapping[Wire, Any]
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
        pins: dict[Wire, Any] = {**_prompt_pins(workflow, editor, text, reply), **carried}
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
            wires = kept[node_id] = dict(workflow[node_id].wires)
            # A switch must have all its inputs, so one that it passes over and that cannot stay repeats the chosen one.
            if chosen := workflow.chosen(node_id):
                stand_in = wires.get(chosen, Wire(node_id, -1))
                if type(value := workflow[node_id].values.get(chosen)) in PRIMITIVES:
                    pins[stand_in] = value
                wires |= {name: stand_in for name, wire in wires.items() if _needs(workflow, wire, unfit, pins)}
            queue += (wire.node for wire in wires.values() if wire not in pins)
        return cls(workflow, editor, input_name, pins, kept)


def saver(input_name: str) -> Saver:
    return _SAVE_VIDEO if input_name == "video" else _SAVE_IMAGE


def _prompt_pins(workflow: Workflow, editor: str, text: str, reply: str | None) -> dict[Wire, str]:
    """The outputs that are known to have given the stored prompt. A typed prompt has none."""
    writer = _writer(workflow, editor)
    source, typed = _origin(workflow, writer or editor, "prompt")
    if not (source or typed):
        return {}
    whole = reply if writer and reply is not None and not workflow.is_split_already(writer) else text
    pins = {source: whole} if source else {}
    for node_id, node in workflow.nodes.items():
        if node.kind == PROMPT_LIST and _origin(workflow, node_id, "text") == (source, typed):
            pins[Wire(node_id, 0)] = text
        appends = node.kind == CONTEXT_MANAGER and workflow.value(node_id, "mode") == "Append_and_Prune"
        if appends and _origin(workflow, node_id, "new_generation") == (source, typed):
            pins[Wire(node_id, 0)] = typed or whole
    for node_id in workflow.of_kind(PICK):
        if (offered := workflow.source(node_id, "prompts")) and pins.get(offered) == text:
            pins[Wire(node_id, 0)] = text
    return pins


def _writer(workflow: Workflow, editor: str) -> str | None:
    writers = workflow.of_kind(WRITER)
    if wired := next((node_id for node_id in workflow.upstream(editor) if node_id in writers), None):
        return wired
    session = _origin(workflow, editor, "session_id")
    origins = {writer: _origin(workflow, writer, "session_id") for writer in writers}
    same = [writer for writer, origin in origins.items() if origin == session]
    # A computed name may be the same one.
    writers = same or [writer for writer, (source, _) in origins.items() if source or session[0]]
    return writers[0] if len(writers) == 1 else None


def _origin(workflow: Workflow, node_id: str, name: str) -> tuple[Wire | None, Any]:
    """Equal for two inputs that are sure to get the same value."""
    return workflow.source(node_id, name), workflow.value(node_id, name)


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


def _needs(workflow: Workflow, first: Wire, nodes: set[str], pins: Mapping[Wire, object]) -> bool:
    """Whether any of these nodes must run to compute an output."""
    queue, seen = [first], set()
    for wire in queue:
        if wire not in pins and wire.node not in seen:
            seen.add(wire.node)
            chosen = workflow.chosen(wire.node)
            queue += (one for name, one in workflow[wire.node].wires.items() if chosen in (None, name))
    return not seen.isdisjoint(nodes)
