"""Finding a picture's full-size file: beside its thumbnail, or where it was imported from.

A link names a file and its SHA-256, and leads nowhere unless the file has that very content. So it cannot show a
picture that has taken the file's place, and a forged one cannot show a file that its maker does not already have.
"""

import hashlib
import json
import os
import stat
from contextlib import suppress
from pathlib import Path
from typing import IO, NamedTuple

from ..model.picture import Picture
from . import disk
from .picture_files import LINK, MEDIA_TYPES, THUMBNAIL


class Original(NamedTuple):
    path: Path
    kind: str
    """The ending that it has, or would have, beside its thumbnail."""

    @property
    def ending(self) -> str:
        """For a download's name."""
        return _last_part(self.kind)

    @property
    def media_type(self) -> str:
        return MEDIA_TYPES[self.kind]


class Link(NamedTuple):
    path: str
    kind: str
    size: int
    modified: int
    sha256: str

    def encoded(self) -> bytes:
        # As UTF-8, so that it means the same file in every locale.
        path = os.fsencode(self.path).decode("utf-8", "surrogateescape")
        return json.dumps(self._replace(path=path)._asdict()).encode()


def sha256(file: IO[bytes]) -> str:
    digest = hashlib.sha256()
    while piece := file.read(disk.BUFFER_BYTES):
        digest.update(piece)
    return digest.hexdigest()


def find(picture: Picture) -> Original | None:
    """None if there is only the thumbnail. A linked file is read, to make sure of it."""
    if picture.original == LINK:
        return linked(_beside(picture))
    return Original(Path(_beside(picture)), picture.original) if picture.original else None


def ending_of(picture: Picture) -> str:
    """That of `find`'s answer, or empty. For listings: a linked file is trusted while its size and time are."""
    if picture.original != LINK:
        return _last_part(picture.original)
    found = linked(_beside(picture), trusting=True)
    return found.ending if found else ""


def linked(link_file: Path | str, trusting: bool = False) -> Original | None:
    with suppress(OSError, ValueError, TypeError, AttributeError, RecursionError):
        link = Link(**json.loads(disk.read(link_file)))
        path = Path(os.fsdecode(link.path.encode("utf-8", "surrogateescape")))
        status = path.lstat()
        if link.kind in MEDIA_TYPES and stat.S_ISREG(status.st_mode) and status.st_size == link.size:
            if trusting and status.st_mtime_ns == link.modified:
                return Original(path, link.kind)
            with open(path, "rb") as file:
                return Original(path, link.kind) if sha256(file) == link.sha256 else None
    return None


def _beside(picture: Picture) -> str:
    return picture.path.removesuffix(THUMBNAIL) + picture.original


def _last_part(kind: str) -> str:
    return kind[kind.rfind(".") :]
