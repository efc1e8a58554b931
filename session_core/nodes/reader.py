"""The Reader's work: which state of a session the LLM is told about, and when that is to be asked again."""

from dataclasses import dataclass
from typing import NamedTuple

from ..graph.fingerprints import Fingerprints, Probe
from ..graph.passes import Passes
from ..learning import briefing
from ..learning.briefing import Options
from ..model import limits, names
from ..model.lru import Lru
from ..model.session import Session
from ..store import discarding
from ..store.library import CACHED_BYTES, Library, weight
from ..store.stored_session import StoredSession
from ..text import directives
from .lessons import lessons_of


class Outputs(NamedTuple):
    session_memory: str
    session_feedback: str
    run_count: int
    session_id: str
    system_prompt: str


@dataclass(frozen=True)
class Reading:
    session: Session
    options: Options
    max_runs: int
    frozen: bool


class Reader:
    def __init__(self, library: Library, passes: Passes) -> None:
        self._library, self._host, self._passes = library, library.host, passes
        self._fingerprints = Fingerprints()
        self._readings: Lru[tuple[str, str], Reading] = Lru(CACHED_BYTES)
        """By session and node."""

    def fingerprint(self, session_id: str | None, reset: bool | None, freeze: bool | None) -> str:
        slot = (self._host.execution().node, session_id, reset, freeze)
        return self._fingerprints.of(slot, self._first_time(session_id))

    def read(self, session_id: str, reset: bool, max_runs: int, freeze: bool, options: Options) -> Outputs:
        limits.number(max_runs, "max_runs", 0, limits.RUN_NUMBER)
        execution = self._host.execution()
        stored, node = StoredSession.for_job(self._library, session_id), execution.node
        if reset:
            self._reset(stored)
        session = self._held(stored, self._last(stored, node), freeze, execution.id) or stored.load()
        self._remember(stored.name, node, Reading(session, options, max_runs, freeze))

        def probe() -> str:
            now = StoredSession.for_job(self._library, session_id)
            held = None if reset else self._held(now, self._last(now, node), freeze, self._host.execution().id)
            return held.version if held else now.version()

        foreseen = execution.foreseen(session_id=session_id, reset_session=reset, freeze=freeze)
        source = (names.key(session_id), reset, freeze)
        self._fingerprints.record((node, *foreseen), self._first_time(foreseen[0]), source, probe, session.version)
        return Outputs(
            directives.memory(session, max_runs),
            directives.feedback(session, max_runs),
            session.run_count,
            session_id,
            briefing.brief(lessons_of(session), options).text,
        )

    def latest(self, stored: StoredSession) -> Reading | None:
        """What any Reader last made of the session."""
        return next(reversed(self._all_of(stored.name).values()), None)

    def upcoming(self, stored: StoredSession, freeze: bool) -> Session:
        """What the session's Reader would work from if it ran now."""
        return self._held(stored, self.latest(stored), freeze, None) or stored.load()

    def renamed(self, old_id: str, new_id: str) -> None:
        for node, reading in self._take(old_id).items():
            self._remember(new_id, node, reading)

    def _reset(self, stored: StoredSession) -> None:
        if item := discarding.session(stored):
            self._host.announce("reset", {"kind": "session", "name": stored.name, "item": item})
        self._passes.abandon(stored.name)
        self._take(stored.name)

    def _held(self, stored: StoredSession, last: Reading | None, freeze: bool, job: str | None) -> Session | None:
        """The state last read, while the Reader is frozen or a run awaits passes. A reset ends both."""
        awaited = self._passes.awaited(job)
        if last is None or not (freeze or awaited):
            return None
        now = stored.load()
        if last.session.identity not in ("", now.identity):
            return None
        # Several runs from one Writer mean an LLM that answers differently each pass, which no hold would change.
        return last.session if freeze or any(sum(map(now.holds, runs)) == 1 for runs in awaited) else None

    def _last(self, stored: StoredSession, node: str) -> Reading | None:
        return self._readings.get((names.key(stored.name), node))

    def _remember(self, session_id: str, node: str, reading: Reading) -> None:
        self._readings.put((names.key(session_id), node), reading, weight(reading.session))

    def _all_of(self, session_id: str) -> dict[str, Reading]:
        wanted = names.key(session_id)
        return {node: reading for (key, node), reading in self._readings.items() if key == wanted}

    def _take(self, session_id: str) -> dict[str, Reading]:
        readings = self._all_of(session_id)
        for node in readings:
            self._readings.pop((names.key(session_id), node))
        return readings

    def _first_time(self, session_id: str | None) -> Probe:
        if session_id is None:
            return self._library.whole_version
        return lambda: StoredSession.for_job(self._library, session_id).version()
