"""One session in the library. Whoever holds it keeps hold of that session, even if it is renamed."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from ..model import names
from ..model.errors import NotFound, Unreadable
from ..model.session import Run, Session
from . import disk, renames
from .library import Library


class StoredSession:
    def __init__(self, library: Library, session_id: object, identity: str = "", as_of: float | None = None) -> None:
        """The session that has the `identity`, or that had the name at the time `as_of`, or else that has it now."""
        self.library = library
        self.name = names.clean(session_id)
        self.files = library.files(self.name)
        if not identity and as_of is not None:
            identity = next((one.identity for one in renames.away_from(library, self.name) if one.at > as_of), "")
        self._identity = identity
        self._follow()

    @classmethod
    def for_job(cls, library: Library, session_id: object) -> "StoredSession":
        """The session that a node means, though it may have been renamed since the job was queued."""
        return cls(library, session_id, as_of=library.host.queued_at())

    def _follow(self) -> None:
        if not self._identity or self._identity == self._identity_at(self.name):
            return
        for rename in reversed(renames.logged(self.library)):
            if rename.identity == self._identity == self._identity_at(rename.new):
                self.name, self.files = rename.new, self.library.files(rename.new)
                return

    def _identity_at(self, session_id: str) -> str:
        with suppress(Unreadable):
            return self.library.read(self.library.files(session_id)).identity
        return ""

    @property
    def identity(self) -> str:
        """Empty if there is no file, or none that can be read."""
        with suppress(Unreadable):
            return self.load().identity
        return ""

    @property
    def exists(self) -> bool:
        return self.files.document.exists()

    def require(self) -> None:
        if not self.exists:
            raise NotFound(f"There is no session {self.name!r}. Choose one from the list of sessions.")

    def version(self) -> str:
        """Cheap, since the file is not read."""
        with disk.disk_errors(self.files.document):
            return disk.version(self.files.document)

    def load(self) -> Session:
        session = self.library.read(self.files)
        if self._identity not in ("", session.identity):
            self.files = self.library.files(self.name)
            self._follow()
            session = self.library.read(self.files)
        self._identity = session.identity or self._identity
        return session

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Meanwhile the session stays where `files` says."""
        with self.library.locked():
            self.files = self.library.files(self.name)
            self._follow()
            yield

    def update(self, change: Callable[[Session], Session]) -> Session:
        """Apply `change` to what is on the disk now. Returning the same Session writes nothing."""
        with self.locked():
            before = self.load()
            after = change(before)
            if after is before:
                return before
            after = self.library.write(self.files, after)
            self._identity = after.identity
        self.changed()
        return after

    def update_run(self, number: int, run_id: str | None, change: Callable[[Run], Run]) -> Run:
        return self.update(lambda session: session.with_run(change(session.run(number, run_id)))).runs[number]

    def changed(self) -> None:
        self.library.changed(self.name)

    def successor(self) -> str | None:
        """The present name of the last session that gave this one up."""
        for rename in reversed(renames.away_from(self.library, self.name)):
            if (found := StoredSession(self.library, self.name, rename.identity)).name != self.name:
                return found.name
        return None
