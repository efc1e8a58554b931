"""How a job's Readers are tied to its LLMs and Writers: what they asked for, and mistakes that would pass silently.

A Reader may be served from ComfyUI's cache, so the Writer and the Editor, which run in every job, check for it.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from ..graph.host import Execution
from ..graph.workflow import EDITOR, PROMPT_LIST, READER, SESSION_OUTPUT, SYSTEM_PROMPT_OUTPUT, WRITER, Wire, Workflow
from ..model import names
from ..model.lru import Lru
from ..model.session import judged
from ..store.library import Library
from ..store.stored_session import StoredSession
from ..text import replies
from . import text_paths

_MEMORY = 0
_WITH_RATINGS = (1, 4, 5, 6)
"""The Reader's outputs that ratings change."""
_REPLY_INPUTS = {WRITER: "prompt", EDITOR: "prompt", PROMPT_LIST: "text"}


class Wiring:
    def __init__(self, library: Library) -> None:
        self._library, self._host = library, library.host
        self._readers: Lru[int, Mapping[str, Any]] = Lru(64)

    def reader_got(self, **inputs: Any) -> None:
        """Of inputs that other nodes compute, the graph tells nothing."""
        execution = self._host.execution()
        self._readers.put(text_paths.signature(execution.workflow, execution.node), inputs)

    def asked(self, execution: Execution, input_name: str) -> int:
        """How many prompts the LLM that wrote the text on this input was asked for, in the Reader's format. Or 0."""
        workflow = execution.workflow
        llm = text_paths.author(workflow, execution.node, input_name)
        for wire in text_paths.carrying(workflow, workflow[llm].wires.values()) if llm else ():
            is_request = workflow[wire.node].kind == READER and wire.output == SYSTEM_PROMPT_OUTPUT
            if is_request and (count := self._input(workflow, wire.node, "prompts_per_run")):
                return int(count)
        return 0

    def check_writer(self, execution: Execution, session_id: str, prompts: Sequence[str], were_split: bool) -> None:
        """`were_split`: the Writer made the stored `prompts` out of one reply."""
        if not execution.id:
            return
        active = _active(execution)
        self._flag_readers(execution.workflow, active)
        problems = [
            self._other_session(execution.workflow, active, execution.node, session_id)[1],
            _sampled_as_one(execution, active, prompts, were_split),
        ]
        self._host.flag(execution.node, list(filter(None, problems)))

    def check_without_writer(self) -> None:
        execution = self._host.execution()
        if not execution.workflow.of_kind(WRITER):
            self._flag_readers(execution.workflow, _active(execution))

    def _flag_readers(self, workflow: Workflow, active: Sequence[str]) -> None:
        lone = [] if workflow.of_kind(WRITER) else [node for node in active if workflow[node].kind == EDITOR]
        apart = [self._other_session(workflow, active, editor, self._session(workflow, editor)) for editor in lone]
        for reader in _readers(workflow, active):
            problems = [problem for node, problem in apart if node == reader]
            if self._gives_only_memory(workflow, active, reader):
                problems.append(
                    "Your ratings do not reach the LLM: it gets only session_memory, which lists earlier runs. "
                    "Connect system_prompt to the LLM."
                )
            self._host.flag(reader, list(dict.fromkeys(problems)))

    def _other_session(self, workflow: Workflow, active: Sequence[str], node: str, name: str | None) -> tuple[str, str]:
        """If no Reader learns from the runs that `node` stores: the Reader that was meant to, and what to say."""
        read = {reader: self._session(workflow, reader) for reader in _readers(workflow, active)}
        if name is None or any(_may_be(name, other) for other in read.values()):
            return "", ""
        writers = workflow.of_kind(WRITER)
        editors = [one for one in workflow.of_kind(EDITOR) if not writers or workflow[one].has("prompt")]
        written = [self._session(workflow, one) for one in (*writers, *editors) if one != node]
        for reader in _readers(workflow, list(workflow.upstream(node))) or read:
            if (own := read.get(reader)) and not any(_may_be(own, other) for other in written):
                storer = "Writer" if writers else "Feedback Editor"
                return reader, (
                    f'The Reader reads the session "{own}", but the {storer} stores in "{name}", so your ratings '
                    f"change nothing. Connect the Reader's session_id to the {storer}."
                )
        return "", ""

    def _gives_only_memory(self, workflow: Workflow, active: Sequence[str], reader: str) -> bool:
        name = self._session(workflow, reader)
        heard = text_paths.feeding(
            workflow, (w for llm in _llms(workflow, active) for w in workflow[llm].wires.values())
        )
        if name is None or Wire(reader, _MEMORY) not in heard:
            return False
        alike = [one for one in _readers(workflow, active) if _may_be(name, self._session(workflow, one))]
        if any(Wire(one, output) in heard for one in alike for output in _WITH_RATINGS):
            return False
        # A Reader that only lends another session's log is not expected to bring its ratings.
        stored_in = [self._session(workflow, one) for kind in (WRITER, EDITOR) for one in workflow.of_kind(kind)]
        if not any(_may_be(name, other) for other in stored_in):
            return False
        return any(prompt.rating for prompt in judged(StoredSession.for_job(self._library, name).load()))

    def _session(self, workflow: Workflow, node: str) -> str | None:
        """None if it is computed, and not on record."""
        wire = workflow.source(node, "session_id")
        if wire and SESSION_OUTPUT.get(workflow[wire.node].kind) == wire.output:
            return self._session(workflow, wire.node)
        name = self._input(workflow, node, "session_id")
        return name if isinstance(name, str) and name.strip() else None

    def _input(self, workflow: Workflow, node: str, name: str) -> Any:
        if workflow.source(node, name) is None:
            return workflow.value(node, name)
        return (self._readers.get(text_paths.signature(workflow, node)) or {}).get(name)


def _active(execution: Execution) -> list[str]:
    """The nodes that the job needs. A graph holds those that lead nowhere too."""
    return list(dict.fromkeys(node for output in execution.outputs for node in execution.workflow.upstream(output)))


def _readers(workflow: Workflow, nodes: Sequence[str]) -> list[str]:
    return [node for node in nodes if workflow[node].kind == READER]


def _may_be(name: str, other: str | None) -> bool:
    return other is None or names.key(name) == names.key(other)


def _llms(workflow: Workflow, active: Sequence[str]) -> set[str]:
    takers = (node for node in active if workflow[node].kind in _REPLY_INPUTS)
    authors = (text_paths.author(workflow, node, _REPLY_INPUTS[workflow[node].kind]) for node in takers)
    return {*filter(None, authors), *(node for node in active if workflow[node].is_like_llm)}


def _sampled_as_one(execution: Execution, active: Sequence[str], prompts: Sequence[str], were_split: bool) -> str:
    workflow, writer = execution.workflow, execution.node
    if len(prompts) == 1:
        giver = workflow.source(writer, "prompt")
        count = workflow.value(giver.node, "count") if giver and workflow[giver.node].kind == PROMPT_LIST else None
        if 1 in (count, workflow.prompt_count(writer)) and replies.marks_several(prompts[0]):
            return "The reply holds several prompts, but they are sampled as one. Set Prompt List's count to 0."
        return ""
    wire = workflow[writer].wires.get("prompt")
    reply = text_paths.carrying(workflow, [wire], joined=False) if wire and were_split else []
    if set(reply).isdisjoint(text_paths.sampled(workflow, active)):
        return ""
    return (
        f"The reply holds {len(prompts)} prompts, but the sampler gets all of it as one. "
        "Connect the reply to a Session Prompt List, and its prompts to the text encoder."
    )
