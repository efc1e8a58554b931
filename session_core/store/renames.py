"""The log of sessions' changes of name, by which whatever still holds an old name finds its session."""

import json
import time
from typing import NamedTuple

from ..model import names
from . import disk
from .library import Library

FILE = ".renames"


class Rename(NamedTuple):
    identity: str
    old: str
    """Folded. Empty when the session came from the trash."""
    new: str
    at: float


def logged(library: Library) -> list[Rename]:
    """Oldest first. An entry is only a lead: the move may have failed, so check the identity at its far end."""
    try:
        entries = json.loads(disk.read(library.path(FILE)))
        return [Rename(str(identity), str(old), names.clean(new), float(at)) for identity, old, new, at in entries]
    except (OSError, ValueError, TypeError):
        return []


def add(library: Library, identity: str, old: str, new: str) -> None:
    """Hold the lock, and move the files afterwards."""
    if identity:
        entries = [*logged(library), Rename(identity, old and names.key(old), new, time.time())]
        disk.write(library.path(FILE), [json.dumps(entries).encode()])


def away_from(library: Library, session_id: str) -> list[Rename]:
    key = names.key(session_id)
    return [rename for rename in logged(library) if rename.old == key]
