"""Prompt List's work: a reply's prompts and their negatives, in two lists that must stay in step."""

from collections.abc import Sequence
from typing import NamedTuple

from ..graph.host import Execution, Host
from ..graph.workflow import PICK, PROMPT_LIST, Wire, Workflow
from ..model.errors import InvalidInput
from ..model.lru import Lru
from ..text import replies
from ..text.pairs import Pair
from . import text_paths
from .wiring import Wiring

_NEGATIVES = 2


class _Split(NamedTuple):
    job: str
    negatives: dict[str, list[str]]
    """By prompt, which a reply may hold twice."""


class PromptLists:
    def __init__(self, host: Host, wiring: Wiring) -> None:
        self._host, self._wiring = host, wiring
        self._splits: Lru[int, _Split] = Lru(32)

    def fingerprint(self) -> bool:
        """Changing the wires from its outputs would not make ComfyUI run it again."""
        return _is_out_of_step(self._host.execution())

    def split(self, items: Sequence[str], count: int) -> list[Pair]:
        execution = self._host.execution()
        workflow, node = execution.workflow, execution.node
        if _is_out_of_step(execution):
            raise InvalidInput(
                "Pick reorders the prompts, so these negatives would go with the wrong ones. Connect Pick's prompts "
                "to a second Prompt List, and take the negatives from that."
            )
        if _first_list(workflow, node) != node:
            return [Pair(prompt, *self._negatives(workflow, node, prompt)[:1]) for prompt in items]
        pairs = replies.read_all(items, count, self._wiring.asked(execution, "text"))
        key = text_paths.signature(workflow, node)
        # A list of replies comes one at a time.
        last = self._splits.get(key)
        split = last if last and execution.id and last.job == execution.id else _Split(execution.id, {})
        for prompt, negative in pairs:
            split.negatives.setdefault(prompt, []).append(negative)
        self._splits.put(key, split)
        return pairs

    def negatives_given(self, prompt: str) -> dict[Wire, str]:
        """What each Prompt List of the job gave with this prompt."""
        workflow = self._host.execution().workflow
        given = {node: set(self._negatives(workflow, node, prompt)) for node in workflow.of_kind(PROMPT_LIST)}
        return {Wire(node, _NEGATIVES): found.pop() for node, found in given.items() if len(found) == 1}

    def _negatives(self, workflow: Workflow, node: str, prompt: str) -> list[str]:
        split = self._splits.get(text_paths.signature(workflow, _first_list(workflow, node)))
        return split.negatives.get(prompt, []) if split else []


def _first_list(workflow: Workflow, node: str) -> str:
    """For a Prompt List after Pick, the one before it. Otherwise the node itself."""
    wire = workflow.source(node, "text")
    return (wire and workflow[wire.node].kind == PICK and _list_before(workflow, wire.node)) or node


def _list_before(workflow: Workflow, pick: str) -> str | None:
    wire = workflow.source(pick, "prompts")
    while wire and workflow[wire.node].kind == PICK:
        wire = workflow.source(wire.node, "prompts")
    return _first_list(workflow, wire.node) if wire and workflow[wire.node].kind == PROMPT_LIST else None


def _is_out_of_step(execution: Execution) -> bool:
    """Whether one node gets these negatives, and prompts that Pick has chosen from them."""
    workflow, negatives = execution.workflow, Wire(execution.node, _NEGATIVES)
    picked = {Wire(pick, 0) for pick in workflow.of_kind(PICK) if execution.node in workflow.upstream(pick)}
    picked |= {Wire(node, 0) for node in workflow.of_kind(PROMPT_LIST) if workflow.source(node, "text") in picked}
    for node in workflow.nodes.values() if picked else ():
        avoided = [wire for name, wire in node.wires.items() if "negative" in name]
        wanted = [wire for name, wire in node.wires.items() if "positive" in name or name in ("prompt", "text")]
        if negatives in text_paths.feeding(workflow, avoided) and picked & text_paths.feeding(workflow, wanted):
            return True
    return False
