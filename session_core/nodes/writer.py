"""The Writer's work, and the record of which run each Writer made, which is how the Editor places images."""

import secrets
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from ..graph.host import Execution
from ..graph.passes import Passes
from ..graph.workflow import WRITER, Wire
from ..model import limits, names
from ..model.errors import InvalidInput
from ..model.session import Run, created_now
from ..store import new_runs
from ..store.library import Library
from ..store.stored_session import StoredSession
from ..text import reasoning, replies
from .sockets import texts as flattened
from .wiring import Wiring

Given = Callable[[StoredSession, str], dict[Wire, str | int]]
"""For a session and one of its prompts, what the pack's other nodes gave the sampler with it."""


class Written(NamedTuple):
    writer: str
    stored: StoredSession
    run: Run
    received: Sequence[str]
    """The text as it came, which is also what an encoder on the same wire got."""


class Writer:
    def __init__(self, library: Library, passes: Passes, wiring: Wiring) -> None:
        self._library, self._host, self._passes = library, library.host, passes
        self._wiring = wiring
        self._job = ""
        self._written: dict[str, dict[str, Written]] = {}
        self.on_write: Callable[[StoredSession, Execution], None] = lambda *_: None

    def write(self, session_id: str, prompts: Sequence[Any], summaries: Sequence[str], max_runs: int) -> Written:
        execution = self._host.execution()
        workflow, node = execution.workflow, execution.node
        if execution.id != self._job:
            self._job, self._written = execution.id, {}
        written = self._written.setdefault(names.key(session_id), {})
        written.pop(node, None)
        count, whole = workflow.prompt_count(node), workflow.is_split_already(node)
        asked = 0 if whole else self._wiring.asked(execution, "prompt")
        if count is None or whole or not any(isinstance(item, list | tuple) for item in prompts):
            prompts = flattened(prompts)
        else:
            # A Python list, which a Prompt List has had too.
            pairs = (pair for item in prompts for pair in replies.read_all(flattened(item), count, asked))
            prompts, whole = [pair.positive for pair in pairs], True
        new = draft(prompts, summaries, count, whole, asked)
        stored = StoredSession.for_job(self._library, session_id)
        awaited = [run for runs in self._passes.awaited(execution.id) for run in runs]
        written[node] = Written(node, stored, new_runs.record(stored, new, max_runs, awaited), prompts)
        self._passes.wrote(execution, written[node].run)
        if workflow[node].kind == WRITER:
            self._wiring.check_writer(execution, session_id, new.texts, were_split=len(new.texts) > len(prompts))
        self.on_write(stored, execution)
        return written[node]

    def written(self, session_id: str, execution: Execution) -> dict[str, Written]:
        """By Writer node, the runs that this very job has stored in the session."""
        return self._written.get(names.key(session_id), {}) if execution.id == self._job else {}


def draft(
    prompts: Sequence[str], summaries: Sequence[str], count: int | None = None, whole: bool = False, asked: int = 0
) -> Run:
    """The run, as yet unnumbered, that the Writer's inputs make. `count` is that of a Prompt List given the same."""
    asked = asked if len(prompts) == 1 or count is not None else 0
    # What has been split has been checked, and the sampler gets it as it is.
    texts = [_as_it_is(text) if whole else reasoning.answer(text, "prompt") for text in prompts]
    summary = "\n".join(dict.fromkeys(filter(None, (reasoning.answer(text, "summary").strip() for text in summaries))))
    if not any(texts) and not summary and not asked:
        raise InvalidInput("Both prompt and summary are empty, so there is nothing to store. Connect the LLM's reply.")
    if not any(texts) and not asked:
        reply, texts = "", []
    elif len(texts) > 1 or whole:
        texts = texts if whole else [prompt for text in texts for prompt in _in_item(text, count, asked)]
        reply = replies.joined(texts)
    else:
        reply, texts = texts[0], _in_item(texts[0], count or 0, asked)
    limits.number(len(texts), "The number of prompts", 0, limits.PROMPTS_PER_RUN)
    for name, text in (("prompt", reply), ("summary", summary)):
        limits.text(text, name, limits.RUN_CHARACTERS)
    created = created_now()
    return Run(0, secrets.token_hex(8), reply, summary, tuple(texts), created=created)


def _as_it_is(text: str) -> str:
    return limits.text(text, "prompt", limits.RUN_CHARACTERS).strip()


def _in_item(text: str, count: int | None, asked: int) -> list[str]:
    pairs = replies.read_item(text) if count is None else replies.read(text, count, asked)
    return [pair.positive for pair in pairs]
