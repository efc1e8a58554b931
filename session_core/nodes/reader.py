"""The Reader's work: what the LLM is told about a session, and when that is to be asked again."""

from dataclasses import dataclass
from typing import NamedTuple

from ..graph.fingerprints import Fingerprints
from ..graph.host import Execution
from ..graph.passes import Passes
from ..graph.workflow import READER, Wire
from ..learning import briefing
from ..learning.briefing import Options
from ..model import limits, names
from ..model.session import Parent
from ..store import discarding, steering
from ..store.library import Library
from ..store.stored_session import StoredSession
from ..text import directives
from . import lineage, outlook
from .holds import Held, Holds
from .outlook import Outlook
from .sight import Sight


class Outputs(NamedTuple):
    session_memory: str
    session_feedback: str
    run_count: int
    session_id: str
    system_prompt: str
    liked_tags: str
    avoid_tags: str


@dataclass(frozen=True)
class Reading:
    outlook: Outlook
    options: Options
    max_runs: int
    frozen: bool
    tags: tuple[str, str]
    told_focus: bool


class Reader:
    def __init__(self, library: Library, passes: Passes, sight: Sight) -> None:
        self._library, self._host, self._passes, self._sight = library, library.host, passes, sight
        self._fingerprints = Fingerprints()
        self.holds: Holds[Reading] = Holds(library, passes)

    def fingerprint(self, session_id: str | None, reset: bool | None, freeze: bool | None) -> str:
        slot = (self._host.execution().node, session_id, reset, freeze)
        return self._fingerprints.of(slot, self.holds.first_time(session_id))

    def read(self, session_id: str, reset: bool, max_runs: int, freeze: bool, options: Options) -> Outputs:
        limits.number(max_runs, "max_runs", 0, limits.RUN_NUMBER)
        execution = self._host.execution()
        stored, node = StoredSession.for_job(self._library, session_id), execution.node
        named = self._sight.readers_parents[names.key(stored.name)] = lineage.named(stored, options.inherit_from)
        if reset:
            self._reset(stored)
        state = self._state(stored, node, freeze, execution.id, named)
        session, lessons = state.session, state.extra.lessons(state.session)
        told, tags = briefing.brief(lessons, options), briefing.tags(lessons)
        reading = Reading(state.extra, options, max_runs, freeze, tags, told.has_focus)
        self.holds.remember(stored.name, node, Held(session, state.version, reading))

        def now(stored: StoredSession) -> str:
            return lineage.present(stored, lineage.named(stored, options.inherit_from)).version

        foreseen = execution.foreseen(session_id=session_id, reset_session=reset, freeze=freeze)
        probe = self.holds.first_time(session_id) if reset else self.holds.probe(session_id, node, lambda: freeze, now)
        source = (names.key(session_id), reset, freeze, options.inherit_from)
        version = session.version if reset else state.version
        self._fingerprints.record((node, *foreseen), self.holds.first_time(foreseen[0]), source, probe, version)
        return Outputs(
            directives.memory(session, max_runs),
            directives.feedback(session, max_runs),
            session.run_count - sum(run.imported for run in session.runs.values()),
            session_id,
            told.text,
            *tags,
        )

    def spend_focus(self, stored: StoredSession, execution: Execution) -> None:
        """The node that is running has stored a run. If its LLM was told of a focus, that is now used."""
        workflow, told = execution.workflow, Outputs._fields.index("system_prompt")
        wires = {wire for node in workflow.upstream(execution.node) for wire in workflow[node].wires.values()}
        for node, held in self.holds.of(stored.name).items():
            if held.extra.told_focus and workflow[node].kind == READER and Wire(node, told) in wires:
                steering.clear_focus(stored, held.session.focus)

    def latest(self, stored: StoredSession) -> Reading | None:
        """What any Reader last made of the session."""
        return next((held.extra for held in reversed(self.holds.of(stored.name).values())), None)

    def tags_given(self, stored: StoredSession) -> dict[Wire, str]:
        """What each of the session's Readers last put on its two outputs of tags."""
        first = Outputs._fields.index("liked_tags")
        readings = self.holds.of(stored.name).items()
        return {Wire(node, at): text for node, held in readings for at, text in enumerate(held.extra.tags, first)}

    def upcoming(self, stored: StoredSession, freeze: bool, inherit_from: str) -> Held[Outlook]:
        """What the session's Reader would work from if it ran now."""
        node = next(reversed(self.holds.of(stored.name)), "")
        return self._state(stored, node, freeze, None, lineage.named(stored, inherit_from))

    def _state(
        self, stored: StoredSession, node: str, freeze: bool, job: str | None, named: tuple[Parent, ...]
    ) -> Held[Outlook]:
        if held := self.holds.held(stored, node, freeze, job):
            return Held(held.session, held.version, held.extra.outlook)
        session, parents, version = lineage.present(stored, named)
        return Held(session, version, outlook.of(stored, session, self._sight, parents))

    def _reset(self, stored: StoredSession) -> None:
        if item := discarding.session(stored):
            self._host.announce("reset", {"kind": "session", "name": stored.name, "item": item})
        self._passes.abandon(stored.name)
        self.holds.forget(stored.name)
