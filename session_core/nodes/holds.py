"""Which state of a session a node works from. While it is frozen or a run awaits passes, that must not change."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from ..graph.fingerprints import Probe
from ..graph.passes import Passes
from ..model import names
from ..model.lru import Lru
from ..model.session import Session
from ..store.library import CACHED_BYTES, Library, weight
from ..store.stored_session import StoredSession

Extra = TypeVar("Extra")


@dataclass(frozen=True)
class Held(Generic[Extra]):
    session: Session
    version: str
    """Of the session, and of those that it inherits from."""
    extra: Extra


class Holds(Generic[Extra]):
    """For each session and node, the state last used, with whatever else the node needs to give the same again."""

    def __init__(self, library: Library, passes: Passes) -> None:
        self._library, self._host, self._passes = library, library.host, passes
        self._last: Lru[tuple[str, str], Held[Extra]] = Lru(CACHED_BYTES)

    def held(self, stored: StoredSession, node: str, freeze: bool, job: str | None) -> Held[Extra] | None:
        """None if the node is to work from the session as it is now. A reset ends every hold."""
        awaited, last = self._passes.awaited(job), self._last.get((names.key(stored.name), node))
        if last is None or not (freeze or awaited):
            return None
        now = stored.load()
        if last.session.identity not in ("", now.identity):
            return None
        # Several runs from one Writer mean an LLM that answers differently each pass, which no hold would change.
        return last if freeze or any(sum(map(now.holds, runs)) == 1 for runs in awaited) else None

    def probe(
        self, session_id: str, node: str, freeze: Callable[[], bool], now: Callable[[StoredSession], str]
    ) -> Probe:
        """Tells the version of the state that the node would use in the job that is starting."""

        def version() -> str:
            stored = StoredSession.for_job(self._library, session_id)
            held = self.held(stored, node, freeze(), self._host.execution().id)
            return held.version if held else now(stored)

        return version

    def first_time(self, session_id: str | None) -> Probe:
        """For a node that has not yet run, or whose session is not known until it does."""
        if session_id is None:
            return self._library.whole_version
        return lambda: StoredSession.for_job(self._library, session_id).version()

    def remember(self, session_id: str, node: str, held: Held[Extra]) -> None:
        self._last.put((names.key(session_id), node), held, weight(held.session))

    def of(self, session_id: str) -> dict[str, Held[Extra]]:
        """By node, the latest last."""
        wanted = names.key(session_id)
        return {node: state for (key, node), state in self._last.items() if key == wanted}

    def forget(self, session_id: str) -> None:
        for node in self.of(session_id):
            self._last.pop((names.key(session_id), node))

    def renamed(self, old_id: str, new_id: str) -> None:
        states = self.of(old_id)
        self.forget(old_id)
        for node, state in states.items():
            self.remember(new_id, node, state)
