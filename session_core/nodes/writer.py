"""The Writer's work, and the record of which run each Writer made, which is how the Editor places images."""

from collections.abc import Sequence

from ..graph.host import Execution, Host
from ..graph.passes import Passes
from ..model import names
from ..model.session import Run
from ..store import new_runs
from ..store.library import Store


class Writer:
    def __init__(self, store: Store, host: Host, passes: Passes) -> None:
        self._store, self._host, self._passes = store, host, passes
        self._execution = ""
        self._written: dict[str, dict[str, Run]] = {}

    def write(self, session_id: str, prompts: Sequence[str], summaries: Sequence[str], max_runs: int) -> Run:
        execution = self._host.execution()
        workflow, node = execution.workflow, execution.node
        if execution.id != self._execution:
            self._execution, self._written = execution.id, {}
        written = self._written.setdefault(names.key(session_id), {})
        written.pop(node, None)
        new = new_runs.draft(prompts, summaries, workflow.prompt_count(node), workflow.is_split_already(node))
        run = written[node] = new_runs.record(self._store, session_id, new, max_runs, self._passes.awaited(session_id))
        self._passes.replied(session_id, run)
        return run

    def written(self, session_id: str, execution: Execution) -> dict[str, Run]:
        """By Writer node, the runs that this very execution has stored in the session."""
        return self._written.get(names.key(session_id), {}) if execution.id == self._execution else {}
