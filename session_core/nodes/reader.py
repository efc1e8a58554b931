"""The Reader's work: what the LLM is told about a session, and when that is to be asked again."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..graph.fingerprints import Fingerprints, Probe
from ..graph.passes import Passes
from ..graph.workflow import Wire
from ..learning import briefing
from ..learning.briefing import Options
from ..learning.looks import Look
from ..model import limits, names
from ..model.session import Session
from ..store import discarding
from ..store.library import Library
from ..store.stored_session import StoredSession
from ..text import directives
from .holds import Holds
from .lessons import latest_looks, lessons_of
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
    looks: Sequence[Look]
    """Held with the session, since vectors that come later would change them."""
    options: Options
    max_runs: int
    frozen: bool
    tags: tuple[str, str]


class Reader:
    def __init__(self, library: Library, passes: Passes, sight: Sight) -> None:
        self._library, self._host, self._passes, self._sight = library, library.host, passes, sight
        self._fingerprints = Fingerprints()
        self.holds: Holds[Reading] = Holds(library, passes)

    def fingerprint(self, session_id: str | None, reset: bool | None, freeze: bool | None) -> str:
        slot = (self._host.execution().node, session_id, reset, freeze)
        return self._fingerprints.of(slot, self._first_time(session_id))

    def read(self, session_id: str, reset: bool, max_runs: int, freeze: bool, options: Options) -> Outputs:
        limits.number(max_runs, "max_runs", 0, limits.RUN_NUMBER)
        execution = self._host.execution()
        stored, node = StoredSession.for_job(self._library, session_id), execution.node
        if reset:
            self._reset(stored)
        session, looks = self._state(stored, node, freeze, execution.id)
        lessons = lessons_of(session, looks)
        tags = briefing.tags(lessons)
        self.holds.remember(stored.name, node, session, Reading(looks, options, max_runs, freeze, tags))

        foreseen = execution.foreseen(session_id=session_id, reset_session=reset, freeze=freeze)
        probe = self._first_time(session_id) if reset else self.holds.probe(session_id, node, lambda: freeze)
        source = (names.key(session_id), reset, freeze)
        self._fingerprints.record((node, *foreseen), self._first_time(foreseen[0]), source, probe, session.version)
        return Outputs(
            directives.memory(session, max_runs),
            directives.feedback(session, max_runs),
            session.run_count,
            session_id,
            briefing.brief(lessons, options).text,
            *tags,
        )

    def latest(self, stored: StoredSession) -> Reading | None:
        """What any Reader last made of the session."""
        return next((reading for _, reading in reversed(self.holds.of(stored.name).values())), None)

    def tags_given(self, stored: StoredSession) -> dict[Wire, str]:
        """What each of the session's Readers last put on its two outputs of tags."""
        first = Outputs._fields.index("liked_tags")
        readings = self.holds.of(stored.name).items()
        return {Wire(node, at): text for node, (_, one) in readings for at, text in enumerate(one.tags, first)}

    def upcoming(self, stored: StoredSession, freeze: bool) -> tuple[Session, Sequence[Look]]:
        """What the session's Reader would work from if it ran now."""
        return self._state(stored, next(reversed(self.holds.of(stored.name)), ""), freeze, None)

    def _state(self, stored: StoredSession, node: str, freeze: bool, job: str | None) -> tuple[Session, Sequence[Look]]:
        if held := self.holds.held(stored, node, freeze, job):
            return held[0], held[1].looks
        session = stored.load()
        return session, latest_looks(stored, session, self._sight)

    def _reset(self, stored: StoredSession) -> None:
        if item := discarding.session(stored):
            self._host.announce("reset", {"kind": "session", "name": stored.name, "item": item})
        self._passes.abandon(stored.name)
        self.holds.forget(stored.name)

    def _first_time(self, session_id: str | None) -> Probe:
        return self.holds.probe(session_id, "no node")
