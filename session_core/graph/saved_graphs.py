"""The graph in a picture's file, which says neither which of its nodes saved the file nor what any computed. Pure."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from ..model.recipe import Recipe
from . import recipes
from .redaction import Redaction, leaves
from .samplers import Sampler, is_sampler
from .workflow import Node, Wire, Workflow

_RECORD_TEXT = ("ShowText|pysssss", "easy showAnything")
"""While a job runs, these write their text into its front-end graph. Any other shows what an earlier job left."""
_SAVED = re.compile(r"(?:^|[._])(?:images?|frames|video)$")
_NEVER_RUN = ("Note", "MarkdownNote", "GetNode", "SetNode")
_VALUES = ("widgets_values", "widgets_values_named")
_MOST_JOINS = 64
_SENTENCE = 40


class SavedGraph:
    def __init__(self, api_graph: Mapping[str, Any], front_end_graph: Mapping[str, Any]) -> None:
        """Either may be anything, and the second is changed."""
        self._api = {key: one for key, one in api_graph.items() if isinstance(one, dict) and "class_type" in one}
        self._workflow = Workflow.from_api(self._api)
        self._canvas = front_end_graph if _rows(front_end_graph, "nodes") else None
        self.has_nodes = bool(self._api)

    def made(self, file_name: str) -> tuple[str, Recipe | None]:
        """The prompt and the recipe: what holds whichever of its pictures this is. No recipe if it has no sampler."""
        part = recipes.common(self._workflow, self._saved(file_name))
        prompt = self._computed(part.positive, iter(range(_MOST_JOINS)))
        return prompt or "", part.recipe if part.sampled else None

    def is_no_prompt(self, text: str) -> bool:
        """Save nodes that look for the prompt themselves may find the negative, or what an LLM was told."""
        workflow = self._workflow
        samplers = [Sampler(workflow, key) for key, node in workflow.nodes.items() if is_sampler(node, True)]
        negatives = {sampler.prompt("negative") for sampler in samplers}
        llms = (key for key, node in workflow.nodes.items() if node.is_like_llm)
        values = (value for llm in llms for key in workflow.upstream(llm) for value in workflow[key].values.values())
        told = (value.strip() for value in values if isinstance(value, str))
        return text in negatives or any(text in one or (len(one) >= _SENTENCE and one in text) for one in told)

    def _saved(self, file_name: str) -> list[Wire]:
        workflow = self._workflow
        feeding = {wire.node for node in workflow.nodes.values() for wire in node.wires.values()}
        name = re.split(r"[/\\]", file_name)[-1]
        ranked = [
            ((_named_after(workflow, key, name), _saves(node), key not in feeding), wire)
            for key, node in workflow.nodes.items()
            for socket, wire in node.wires.items()
            if _SAVED.search(socket)
        ]
        likeliest = max((rank for rank, _ in ranked), default=None)
        return [wire for rank, wire in ranked if rank == likeliest]

    def _computed(self, text: Any, joins: Iterator[int]) -> str | None:
        """Text that the file holds all of. Each node that is followed takes one of `joins`."""
        if not isinstance(text, Wire):
            return text if isinstance(text, str) else None
        workflow = self._workflow
        if (shown := self._shown(text)) is not None or next(joins, None) is None:
            return shown
        if workflow[text.node].kind != "StringConcatenate":
            return None
        names = ("string_a", "delimiter", "string_b")
        pieces = [self._computed(workflow.given(text.node, name), joins) for name in names]
        return None if None in pieces else "".join(filter(None, pieces))

    def _shown(self, output: Wire) -> str | None:
        workflow = self._workflow
        for drawn in _rows(self._canvas, "nodes"):
            node = workflow[key := str(drawn.get("id"))]
            if node.kind in _RECORD_TEXT and node.held and workflow.source(key, node.held) == output:
                # Several are a list of prompts, and the file does not say which is its own.
                match list(leaves(drawn.get("widgets_values"))):
                    case [str(text)] if text.strip():
                        return text
        return None

    def redacted(self) -> dict[str, Any]:
        """Both forms, as a picture's stored workflow."""
        redaction = Redaction(self._workflow, self._api)
        prompt = {key: redaction.node(key, node.wires) for key, node in self._workflow.nodes.items()}
        if self._canvas is None:
            return {"prompt": prompt, "workflow": None}
        # A node in a subgraph has an id such as 6:5.
        described = {part for key in self._api for part in key.split(":")}
        described -= {key.rpartition(":")[2] for key in redaction.with_secrets}
        # Only where values lie: going through the whole graph would take several times as long.
        for graph in (self._canvas, *_rows(self._canvas.get("definitions"), "subgraphs")):
            for drawn in _rows(graph, "nodes"):
                runs = str(drawn.get("id")) in described and not drawn.get("mode")
                blanked = redaction.properties if runs or drawn.get("type") in _NEVER_RUN else redaction.unnamed
                drawn |= {name: blanked(drawn[name]) for name in _VALUES if name in drawn}
                drawn |= {name: redaction.properties(drawn[name]) for name in ("title", "properties") if name in drawn}
        extra = self._canvas.get("extra")
        # Some packs keep an old copy of the whole graph there.
        kept = {name: value for name, value in extra.items() if name != "prompt"} if isinstance(extra, dict) else {}
        return {"prompt": prompt, "workflow": {**self._canvas, "extra": redaction.properties(kept)}}


def _saves(node: Node) -> bool:
    return "save" in node.kind.lower() or (node.has("filename_prefix") and node.values.get("save_output") is not False)


def _named_after(workflow: Workflow, saver: str, file_name: str) -> int:
    """How much of the file's name is the node's prefix."""
    prefix = workflow.value(saver, "filename_prefix")
    stem = re.split(r"[/\\]", prefix)[-1] if isinstance(prefix, str) else ""
    return len(stem) if file_name.startswith(f"{stem}_") else 0


def _rows(holder: Any, name: str) -> list[dict[str, Any]]:
    rows = holder.get(name) if isinstance(holder, dict) else None
    return [row for row in rows if isinstance(row, dict)] if isinstance(rows, list) else []
