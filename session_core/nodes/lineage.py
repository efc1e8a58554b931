"""The sessions that a session inherits from: those chosen in the panel, and those that its Reader names."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from ..model import limits, names
from ..model.errors import InvalidInput, NotFound, SessionMemoryError
from ..model.session import Parent, Session
from ..store.stored_session import StoredSession

_SEPARATORS = re.compile("[,，、;\n]")


class Source(NamedTuple):
    stored: StoredSession
    session: Session


class Family(NamedTuple):
    session: Session
    parents: list[Source]
    version: str
    """Differs for every state of any of them."""


def named(stored: StoredSession, inherit_from: str) -> tuple[Parent, ...]:
    """The Reader's list. A name may itself hold commas, so the longest that exists is taken."""
    library, found, rest = stored.library, [], inherit_from
    while rest.strip():
        ends = [*(match.start() for match in _SEPARATORS.finditer(rest)), len(rest)]
        if not rest[: ends[0]].strip():
            rest = rest[ends[0] + 1 :]
            continue
        for end in reversed(ends):
            with suppress(InvalidInput):
                if (parent := StoredSession.for_job(library, rest[:end])).exists:
                    break
        else:
            raise NotFound(
                f"inherit_from names {rest[: ends[0]].strip()!r:.80}, but there is no such session. "
                "Type the names as the panel's list of sessions shows them, with commas between."
            )
        found.append(Parent(parent.name, parent.load().identity))
        rest = rest[end + 1 :]
    limits.number(len(found), "The number of sessions in inherit_from", 0, limits.PARENTS)
    return tuple(found)


def find(stored: StoredSession, parent: Parent) -> Source | None:
    """None if it is in the trash or cannot be read. A later session of the same name is another."""
    with suppress(SessionMemoryError):
        other = StoredSession(stored.library, parent.name, parent.identity)
        if (session := other.load()).identity and parent.identity in ("", session.identity):
            return Source(other, session)
    return None


def sources(stored: StoredSession, parents: Iterable[Parent]) -> list[Source]:
    """Each once. What they inherit in turn does not pass on."""
    distinct = {names.key(source.stored.name): source for parent in parents if (source := find(stored, parent))}
    return [source for key, source in distinct.items() if key != names.key(stored.name)]


def present(stored: StoredSession, more: Sequence[Parent]) -> Family:
    session = stored.load()
    parents = sources(stored, (*session.parents, *more))
    return Family(session, parents, " ".join([session.version, *(source.session.version for source in parents)]))
