"""The Context Manager's work."""

from contextlib import suppress
from pathlib import Path

from ..graph.fingerprints import Fingerprints, Probe
from ..graph.host import Execution, Host
from ..graph.workflow import CONTEXT_MANAGER
from ..model import limits
from ..model.errors import InvalidInput
from ..store import context_files, disk
from ..store.context_files import ContextFiles
from ..text import blocks, reasoning


class Contexts:
    def __init__(self, files: ContextFiles, host: Host) -> None:
        self.files, self._host = files, host
        self._fingerprints = Fingerprints()
        self._reset_in: tuple[str, set[Path]] = ("", set())
        """A job, and the files that it has reset."""

    def fingerprint(self, file_path: str | None) -> str | None:
        """For a node that only reads. None if it must run, since another node may reset its file."""
        execution = self._host.execution()
        if self._resetting(execution):
            return None
        return self._fingerprints.of((execution.node, file_path), self._probe(file_path))

    def manage(self, file_path: str, count: int, appending: bool, reset: bool, text: str) -> tuple[Path, str]:
        """Returns the file's full path and the node's output."""
        path, execution = self.files.locate(file_path), self._host.execution()
        limits.number(count, "history_count", 1, limits.RUN_NUMBER)
        story = reasoning.answer(text, "new_generation", most=2 * limits.RUN_CHARACTERS)
        block = blocks.as_block(story) if story.strip() else ""
        if appending and not block and not reset:
            raise InvalidInput("new_generation is empty, so there is nothing to append. Connect or type the text.")
        # The first node to come does the reset. Left to the one that appends, the LLM would have read the old story.
        if reset or any(self._names_same_file(execution, other, path) for other in self._resetting(execution)):
            self._reset_once(execution.id, path)
        if appending:
            if block:
                self.files.append(path, block, count)
            return path, text

        (foreseen,) = execution.foreseen(file_path=file_path)
        slot, first_time, probe = (execution.node, foreseen), self._probe(foreseen), self._probe(file_path)
        self._fingerprints.record(slot, first_time, path, probe, probe())
        if block and self.files.seed(path, block):
            self._fingerprints.record(slot, first_time, path, probe, probe())
        return path, blocks.join(context_files.blocks_in(path)[-count:])

    def _resetting(self, execution: Execution) -> list[str]:
        workflow = execution.workflow
        managers = (node for node in workflow.of_kind(CONTEXT_MANAGER) if node in execution.outputs)
        return [node for node in managers if workflow.value(node, "force_reset") is True]

    def _names_same_file(self, execution: Execution, other: str, path: Path) -> bool:
        workflow = execution.workflow
        if source := workflow.source(other, "file_path"):
            return source == workflow.source(execution.node, "file_path")
        with suppress(InvalidInput):
            return self.files.locate(workflow.value(other, "file_path")) == path
        return False

    def _reset_once(self, job: str, path: Path) -> None:
        if not job or job != self._reset_in[0]:
            self._reset_in = (job, set())
        if path not in self._reset_in[1]:
            if item := self.files.reset(path):
                self._host.announce("reset", {"kind": "context", "name": str(path), "item": item})
            self._reset_in[1].add(path)

    def _probe(self, file_path: str | None) -> Probe:
        def version() -> str:
            if file_path is None:
                return ""
            with disk.disk_errors(path := self.files.locate(file_path)):
                return disk.version(path)

        return version
