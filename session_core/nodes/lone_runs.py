"""The run that an Editor stores for itself when no Writer does. Each of its texts is one prompt, and is never split."""

import secrets
from collections.abc import Mapping, Sequence

from ..graph.batches import Part, Prompt
from ..graph.host import Execution
from ..graph.passes import Passes
from ..graph.workflow import EDITOR, PROMPT_LIST, WRITER, Wire, Workflow
from ..model import names
from ..model.session import Run, created_now
from ..store import new_runs
from ..store.library import Library
from ..store.stored_session import StoredSession
from ..text import replies
from . import text_paths
from .writer import Writer, Written, draft

Traced = Mapping[str, Sequence[Part]]
"""By input of the Editor, what the graph tells of each picture."""


class LoneRuns:
    def __init__(self, library: Library, passes: Passes, writer: Writer) -> None:
        self._library, self._passes, self._writer = library, passes, writer
        self._latest: dict[tuple[str, str], Run] = {}
        """By session and Editor."""
        self._unknown_texts: dict[tuple[str, str], set[int]] = {}

    def write(self, session_id: str, execution: Execution, texts: Sequence[str], traced: Traced) -> Written:
        """The same texts again, as with a new seed, are another pass of the same run."""
        stored, session = StoredSession.for_job(self._library, session_id), names.key(session_id)
        awaited = [run for runs in self._passes.awaited(execution.id) for run in runs]
        # Editors that share a session take turns, so the run that each adds to is not always the last.
        editors = execution.workflow.of_kind(EDITOR)
        turns = [self._latest[session, editor] for editor in editors if (session, editor) in self._latest]
        if (last := stored.load().latest) and any(run.id == last.id for run in turns):
            awaited += turns
        key, unknown = (session, execution.node), _unknown_texts(execution, traced) if "" in texts else set()
        joins = not unknown or self._unknown_texts.get(key, unknown) == unknown
        run = new_runs.record(stored, _draft(texts), 0, awaited[::-1], joins)
        self._latest[key], self._unknown_texts[key] = run, unknown
        self._passes.wrote(execution, run)
        self._writer.on_write(stored, execution)
        return Written(execution.node, stored, run, texts)


def _unknown_texts(execution: Execution, traced: Traced) -> set[int]:
    """Texts that are not known are taken to be the same while the nodes behind them are."""
    workflow, givers = execution.workflow, set()
    for name, parts in traced.items():
        for part in parts:
            # With no text in sight, it is the pictures that must be the same.
            givers.add(workflow[execution.node].wires.get(name) if part.positive is None else part.positive)
    return {text_paths.signature(workflow, giver.node) for giver in givers if isinstance(giver, Wire)}


def _draft(texts: Sequence[str]) -> Run:
    if any(text.strip() for text in texts):
        return draft(texts, [], whole=True)
    return Run(0, secrets.token_hex(8), texts=("",), created=created_now())


def prompts(execution: Execution, wired: Sequence[str], traced: Traced) -> tuple[list[str], dict[str, list[int]]]:
    """The run's texts: those on the prompt input, or else the typed ones, with an empty one for any other picture.

    With typed ones comes, by input, the number of each picture's prompt.
    """
    # Without a job there is no graph to show that a Writer is absent, and has not failed.
    if wired or not execution.id or execution.workflow.of_kind(WRITER):
        return list(wired), {}
    texts = list(dict.fromkeys(part.prompt for parts in traced.values() for part in parts))
    return texts, {name: [texts.index(part.prompt) + 1 for part in parts] for name, parts in traced.items()}


def problems(execution: Execution, texts: Sequence[str], traced: Traced) -> list[str]:
    """What to connect, for the pictures that are not under their own prompt."""
    workflow, editor = execution.workflow, execution.node
    parts = [part for parts in traced.values() for part in parts]
    if execution.id and not workflow[editor].has("prompt"):
        untyped = dict.fromkeys(part.positive for part in parts if not isinstance(part.positive, str))
        return [_what_to_connect(workflow, positive) for positive in untyped]
    reply = workflow.source(editor, "prompt")
    if reply and any(workflow.source(node, "text") == reply for node in _prompt_lists(workflow, parts)):
        return [
            "The prompt input has the whole reply, so all the pictures are under one prompt. "
            "Connect the Prompt List's prompts to it instead."
        ]
    if reply and len(texts) == 1 and replies.marks_several(texts[0]):
        return [
            "The prompt input holds several prompts, but they are sampled as one. Connect the reply to a Session "
            "Prompt List, and its prompts to the text encoder and to the prompt input."
        ]
    return []


def _prompt_lists(workflow: Workflow, parts: Sequence[Part]) -> list[str]:
    """Those that the samplers' texts come through."""
    givers = {part.positive.node for part in parts if isinstance(part.positive, Wire)}
    return [node for giver in givers for node in workflow.upstream(giver) if workflow[node].kind == PROMPT_LIST]


def _what_to_connect(workflow: Workflow, positive: Prompt) -> str:
    if not isinstance(positive, Wire):
        return (
            "Pictures were kept without a prompt, because the graph does not show which text made them. "
            "Connect that text to the Feedback Editor's prompt input."
        )
    giver = workflow[positive.node]
    return (
        f'Pictures were kept without a prompt, because "{giver.title or giver.kind}" (#{positive.node}) computes it. '
        "Connect that node's text to the Feedback Editor's prompt input too."
    )
