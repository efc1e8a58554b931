"""Finding a picture's full-size file: beside its thumbnail, or where it was imported from.

A link names a file and its SHA-256, and leads nowhere unless the file has that very content. So it cannot show a
picture that has taken the file's place, and a forged one cannot show a file that its maker does not already have.
"""

import hashlib
import json
import os
import stat
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import IO, NamedTuple

from ..model.picture import Picture
from . import disk, sources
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

    def is_untouched(self) -> bool:
        status = self.status()
        return status is not None and status.st_mtime_ns == self.modified

    def holds(self) -> bool:
        with suppress(OSError):
            if self.status():
                with open(self.path, "rb") as file:
                    return sha256(file) == self.sha256
        return False

    def status(self) -> os.stat_result | None:
        """That of the file, if it is a plain one of the right size."""
        with suppress(OSError, ValueError):
            status = os.lstat(self.path)
            return status if stat.S_ISREG(status.st_mode) and status.st_size == self.size else None
        return None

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


def linked(link_file: Path | str) -> Original | None:
    link = _read(link_file)
    return Original(Path(link.path), link.kind) if link and link.holds() else None


def ending_of(picture: Picture) -> str:
    """That of `find`'s answer, or empty. For listings: a linked file is trusted while its size and time are."""
    if picture.original != LINK:
        return _last_part(picture.original)
    link = _read(_beside(picture))
    status = link and link.status()
    is_there = link and status and (status.st_mtime_ns == link.modified or _held(link, status.st_mtime_ns))
    return _last_part(link.kind) if link and is_there else ""


@lru_cache(maxsize=4096)
def _held(link: Link, _modified: int) -> bool:
    """Copying a folder gives each file another time, and a panel lists its run every few seconds."""
    return link.holds()


def is_untouched(link_file: Path) -> bool:
    """Whether there is a link here, to a file that is as it was when it was linked."""
    link = _read(link_file)
    return link is not None and link.is_untouched()


def _read(link_file: Path | str) -> Link | None:
    with suppress(OSError, ValueError, TypeError, RecursionError):
        link = Link(**json.loads(disk.read(link_file)))
        is_whole = tuple(map(type, link)) == (str, str, int, int, str)
        if is_whole and link.kind in MEDIA_TYPES and sources.is_picture(link.path):
            return link._replace(path=os.fsdecode(link.path.encode("utf-8", "surrogateescape")))
    return None


def _beside(picture: Picture) -> str:
    return picture.path.removesuffix(THUMBNAIL) + picture.original


def _last_part(kind: str) -> str:
    return kind[kind.rfind(".") :]
