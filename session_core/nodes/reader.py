"""The Reader's work: which state of a session the LLM is told about, and when that is to be asked again."""

from dataclasses import dataclass
from typing import NamedTuple

from ..graph.fingerprints import Fingerprints, Probe
from ..graph.host import Host
from ..graph.passes import Passes
from ..learning import briefing
from ..learning.briefing import Options
from ..model import limits, names
from ..model.session import Session
from ..store import trash
from ..store.library import Store
from ..text import directives

REMEMBERED_READINGS = 64
"""Each keeps a session in memory, and a server may see a new session id on every queue."""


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
    def __init__(self, store: Store, host: Host, passes: Passes) -> None:
        self._store, self._host, self._passes = store, host, passes
        self._fingerprints = Fingerprints()
        self._readings: dict[tuple[str, str], Reading] = {}

    def fingerprint(self, session_id: str | None, reset: bool | None, freeze: bool | None) -> str:
        slot = (self._host.execution().node, session_id, reset, freeze)
        return self._fingerprints.of(slot, self._first_time(session_id))

    def read(self, session_id: str, reset: bool, max_runs: int, freeze: bool, options: Options) -> Outputs:
        limits.number(max_runs, "max_runs", 0, limits.RUN_NUMBER)
        execution = self._host.execution()
        key = (names.key(session_id), execution.node)
        if reset:
            trash.discard_session(self._store, session_id)
            self._passes.abandon(session_id)
            self._readings.pop(key, None)
        session = self._visible(session_id, self._readings.get(key), freeze)
        self._readings.pop(key, None)
        self._readings[key] = Reading(session, options, max_runs, freeze)
        for oldest in list(self._readings)[:-REMEMBERED_READINGS]:
            del self._readings[oldest]

        def probe() -> str:
            return self._visible(session_id, None if reset else self._readings.get(key), freeze).version

        foreseen = execution.foreseen(session_id=session_id, reset_session=reset, freeze=freeze)
        slot = (execution.node, *foreseen)
        self._fingerprints.record(slot, self._first_time(foreseen[0]), (key, reset, freeze), probe, session.version)
        return Outputs(
            directives.memory(session, max_runs),
            directives.feedback(session, max_runs),
            session.run_count,
            session_id,
            briefing.brief(session, options).text,
        )

    def upcoming(self, session_id: str, freeze: bool | None = None) -> Reading:
        """What the session's Reader would work from if it ran now, with the settings that it last had."""
        readings = [reading for key, reading in list(self._readings.items()) if key[0] == names.key(session_id)]
        last = readings[-1] if readings else None
        frozen = bool(last and last.frozen) if freeze is None else freeze
        settings = (last.options, last.max_runs) if last else (Options(), 0)
        return Reading(self._visible(session_id, last, frozen), *settings, frozen)

    def _visible(self, session_id: str, last: Reading | None, freeze: bool) -> Session:
        """The session as it is now, unless it is frozen or a run awaits passes. A reset ends both."""
        now = self._store.load(session_id)
        if last is None or now.run_count < last.session.run_count:
            return now
        return last.session if freeze or any(map(now.holds, self._passes.awaited(session_id))) else now

    def _first_time(self, session_id: str | None) -> Probe:
        return self._store.whole_version if session_id is None else lambda: self._store.version(session_id)
