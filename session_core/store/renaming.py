"""Giving a session another name."""

from ..model import names
from ..model.errors import Conflict
from . import discarding, renames
from .library import Library
from .stored_session import StoredSession


def rename(stored: StoredSession, new_id: str) -> str:
    library, new_id = stored.library, names.clean(new_id)
    with stored.locked():
        stored.require()
        old_id = stored.name
        if names.key(new_id) != names.key(old_id):
            require_free(library, new_id)
            renames.add(library, stored.identity, old_id, new_id)
            _move(library, old_id, new_id)
        elif stored.files.images.name != names.to_stem(new_id):
            # Only the letter case changes, which is the same name to Windows and macOS: go by way of another.
            between = library.free_id("renaming")
            _move(library, old_id, between)
            _move(library, between, new_id)
    library.host.announce("renamed", {"from": old_id, "to": new_id})
    library.changed(old_id)
    library.changed(new_id)
    return new_id


def _move(library: Library, old_id: str, new_id: str) -> None:
    library.mover.move(list(zip(library.files(old_id), discarding.vacated(library, new_id), strict=True)))


def require_free(library: Library, session_id: str) -> None:
    if library.files(session_id).document.exists():
        raise Conflict(f"There is already a session {names.clean(session_id)!r}. Choose another name.")
