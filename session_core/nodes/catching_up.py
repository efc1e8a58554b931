"""Encoding in the background: the session that changed last comes first, and in it what has been rated."""

import logging
import threading
import time
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, zip_longest

from ..graph.pauses import Pauses
from ..model import names
from ..model.errors import SessionMemoryError
from ..model.priority import yielding
from ..model.session import Run, Session
from ..store import picture_files
from ..store.library import Library
from ..store.stored_session import StoredSession
from . import lessons, sight
from .sight import GaveWay, Sight, Subject

TICK_SECONDS = 0.2
QUIET_SECONDS = 1.0
"""A job is often followed at once by another."""
SHORT_TEXT = 40
SHORT_TEXTS_AT_ONCE = 8

log = logging.getLogger(__name__)


@dataclass
class _Backlog:
    """One session's. A change to the session replaces it."""

    name: str
    count: int | None = None


class CatchingUp:
    def __init__(self, library: Library, sight: Sight, pauses: Pauses) -> None:
        self._library, self._host, self._sight, self._pauses = library, library.host, sight, pauses
        self._backlogs: dict[str, _Backlog] = {}
        self._versions: dict[str, str] = {}
        self._cache_size = 0
        self._working = False
        self._lock = threading.RLock()
        library.on_change = self.notice

    def notice(self, session_id: str) -> None:
        # A picture may only have been on the move.
        self._sight.unreadable = set()
        with self._lock:
            self._backlogs.pop(key := names.key(session_id), None)
            self._backlogs[key] = _Backlog(session_id)
        self.start()

    def start(self) -> None:
        with self._lock:
            if not self._working and self._sight.files.state in ("ready", "downloading") and self._sight.can_run:
                self._working = True
                threading.Thread(target=self._work, daemon=True).start()

    def waiting(self) -> int:
        """How many pictures and texts of all the sessions are not yet encoded."""
        if not self._sight.is_ready:
            return 0
        self._look_round()
        backlogs = list(self._backlogs.values())
        for backlog in backlogs:
            if backlog.count is None:
                backlog.count = sum(map(len, self._survey(backlog.name)))
        self.start()
        return sum(backlog.count or 0 for backlog in backlogs)

    def _look_round(self) -> None:
        """Notice the sessions that are old or that another process has changed, and a cache that has been deleted."""
        size = len(self._sight.cache.keys())
        if size < self._cache_size:
            self._versions.clear()
        self._cache_size = size
        for name in self._library.session_ids():
            try:
                version = StoredSession(self._library, name).version()
            except SessionMemoryError:
                continue
            with self._lock:
                if self._versions.get(name) != version:
                    self._versions[name] = version
                    self._backlogs = {names.key(name): _Backlog(name), **self._backlogs}

    def _survey(self, name: str) -> tuple[deque[Subject], deque[Subject]]:
        """What a session lacks: that which its taste is learned from, and the rest."""
        try:
            stored = StoredSession(self._library, name)
            session = stored.load()
            learned = lessons.learned(stored, session, self._sight)
            known = self._sight.cache.keys() | self._sight.unreadable

            def unknown(subjects: Iterator[Subject] | list[Subject]) -> deque[Subject]:
                found = {one.key: one for one in subjects if one.source and one.key not in known}
                known.update(found)
                return deque(found.values())

            rated = [
                *_focus(stored, session),
                *lessons.subjects_of(stored, session, learned.examples),
                *learned.phrase_subjects,
                *lessons.subjects_of(stored, session, learned.imported),
            ]
            if not (lacking := unknown(rated if session.runs else [])):
                learned.name_looks(session.identity)
            return lacking, unknown(_everything(stored, session))
        except SessionMemoryError:
            return deque(), deque()

    def _work(self) -> None:
        current: _Backlog | None = None
        rated, others = deque[Subject](), deque[Subject]()
        busy_at, has_looked = time.monotonic(), False
        try:
            while self._goes_on(has_looked):
                now = time.monotonic()
                if self._is_busy():
                    busy_at = now
                is_quiet = now > busy_at + QUIET_SECONDS
                # A sampler on a GPU leaves the processor free, and a long queue must not keep ratings from counting.
                if self._sight.is_ready and (is_quiet or not self._host.samples_on_cpu):
                    if not has_looked:
                        self._look_round()
                        has_looked = True
                    backlog = next(reversed(list(self._backlogs.values())), None)
                    if backlog and (backlog is not current or backlog.count is None):
                        current, (rated, others) = backlog, self._survey(backlog.name)
                        backlog.count = len(rated) + len(others)
                    if backlog and self._step(backlog, rated, others, is_quiet):
                        continue
                time.sleep(TICK_SECONDS)
        except BaseException:
            self._working = False
            raise

    def _is_busy(self) -> bool:
        return self._host.is_busy() and not self._pauses.current()

    def _step(self, backlog: _Backlog, rated: deque[Subject], others: deque[Subject], is_quiet: bool) -> bool:
        """Says whether anything was done."""
        queue = rated or others
        if queue and not (rated or is_quiet):
            return False
        size = SHORT_TEXTS_AT_ONCE if all(map(_is_short, islice(queue, SHORT_TEXTS_AT_ONCE))) else 1
        group, may_share = list(islice(queue, size)), queue is rated and not self._host.samples_on_cpu
        try:
            # The Pick node, or another worker, may have done some since the survey.
            if lacking := [one for one in group if not self._sight.cache.has(one.key)]:
                self._sight.encode(lacking, bool if may_share else self._is_busy)
        except GaveWay:
            return False
        except SessionMemoryError as error:
            log.warning("Session Memory: %a", str(error))
            return False
        for _ in group:
            queue.popleft()
        with self._lock:
            # With the last of what is rated, it is time for another survey, which names the looks.
            backlog.count = None if queue is rated and not rated else len(rated) + len(others)
            if backlog.count == 0 and self._backlogs.get(names.key(backlog.name)) is backlog:
                del self._backlogs[names.key(backlog.name)]
        return True

    def _goes_on(self, has_looked: bool) -> bool:
        with self._lock:
            state = self._sight.files.state
            self._working = state == "downloading" or (state == "ready" and bool(self._backlogs or not has_looked))
            return self._working


def _is_short(subject: Subject) -> bool:
    return isinstance(subject.source, str) and len(subject.source) <= SHORT_TEXT


def _focus(stored: StoredSession, session: Session) -> Iterator[Subject]:
    if focus := session.focused:
        yield from map(sight.of_picture, picture_files.catalogue(stored, session.runs[focus.run]).get(focus.prompt, ()))


def _everything(stored: StoredSession, session: Session) -> Iterator[Subject]:
    """Imported runs come last, and take turns, so that a fair sample of a large import is soon seen."""
    runs = list(session.runs.values())[::-1]
    for run in yielding([run for run in runs if not run.imported]):
        yield from _of_run(stored, run)
    for turn in yielding(zip_longest(*(_of_run(stored, run) for run in runs if run.imported))):
        yield from filter(None, turn)


def _of_run(stored: StoredSession, run: Run) -> list[Subject]:
    """Every rating brings another survey, so a run remembers them."""
    catalogue, known = picture_files.catalogue(stored, run), run.memo.get(_of_run)
    if known is None or known[0] != catalogue:
        subjects: list[Subject] = []
        for prompt in run.prompts:
            subjects += [sight.of_text(prompt.text), *map(sight.of_picture, catalogue.get(prompt.number, ()))]
        known = run.memo[_of_run] = (catalogue, subjects)
    return known[1]
