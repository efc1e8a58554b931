"""Making a new session from the files of another. It is put together aside, and moved in at once."""

import secrets
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ..model import names
from ..model.session import Session
from . import discarding, disk, picture_files, renaming, session_file
from .library import Files, Library
from .stored_session import StoredSession

Contents = Iterable[tuple[Path, Iterable[bytes]]]
"""Picture files: each one's path within a session's folder, and its bytes."""


def install(
    library: Library,
    wanted: str,
    document: Sequence[bytes],
    pictures: Contents,
    like: Path | None = None,
    durable: bool = False,
) -> str:
    """Returns the free id that the session was given.

    Its file gets the permissions of `like`. Its pictures need to be `durable` if their sources are then deleted.
    """
    with library.staging() as folder:
        staged = Files(*(folder / name for name in Files._fields))
        for path, chunks in pictures:
            disk.write(staged.images / path, chunks, durable)
        for path in (staged.document, staged.backup):
            disk.write(path, document, like=like)
        with library.locked():
            session_id = library.free_id(names.clean(wanted))
            library.mover.move(list(zip(staged, discarding.vacated(library, session_id), strict=True)))
    library.changed(session_id)
    return session_id


def as_another(session: Session) -> list[bytes]:
    """A copy is a session of its own, which nothing that holds the first may find."""
    return session_file.encode(replace(session, identity=secrets.token_hex(8)))


def contents(folder: Path, paths: Iterable[Path]) -> Iterator[tuple[Path, Iterator[bytes]]]:
    """Those that have been deleted since they were listed are passed over."""
    for path in paths:
        with suppress(FileNotFoundError):
            yield path, disk.pieces(disk.opened(folder / path))


def duplicate(stored: StoredSession, new_id: str) -> str:
    stored.require()
    renaming.require_free(stored.library, new_id)
    files = stored.files
    with disk.disk_errors(files.images):
        pictures = contents(files.images, picture_files.everything_in(files.images))
    return install(stored.library, new_id, as_another(stored.load()), pictures, like=files.document)
