"""An MP4 file -> the same clip without its metadata.

A clip's index points into the file by position, so nothing may move: a box that goes becomes padding of its own size.
"""

import os
from collections.abc import Iterator
from typing import IO, NamedTuple

from . import disk

_KEPT = {
    b"": set(b"ftyp styp moov mdat moof mfra sidx".split()),
    b"moov": set(b"mvhd iods trak mvex".split()),
    b"trak": set(b"tkhd tref edts mdia".split()),
    b"moof": set(b"mfhd traf".split()),
}
"""By the box that holds them, all that a player needs. These are the boxes in which metadata may lie."""


class _Stretch(NamedTuple):
    start: int
    size: int
    instead: bytes | None = None
    """These bytes and then zeros. None to copy the file's own."""


def bare(file: IO[bytes]) -> Iterator[bytes]:
    """The file in pieces. Raises ValueError, before the first, if it is not a whole MP4."""
    stretches = list(_stretches(file, b"", 0, file.seek(0, os.SEEK_END)))
    if not stretches:
        raise ValueError("The MP4 is empty.")
    return (piece for stretch in stretches for piece in _pieces(file, stretch))


def _stretches(file: IO[bytes], holder: bytes, at: int, end: int) -> Iterator[_Stretch]:
    while at < end:
        file.seek(at)
        head = file.read(16)
        size, kind, head_size = int.from_bytes(head[:4], "big") or end - at, head[4:8], 8
        if size == 1:
            size, head_size = int.from_bytes(head[8:], "big"), 16
        if not head_size <= size <= end - at:
            raise ValueError("The MP4 is cut short.")
        if kind not in _KEPT[holder]:
            yield _Stretch(at, size, head[:4] + b"free" + head[8:head_size])
        elif kind in _KEPT:
            yield _Stretch(at, head_size)
            yield from _stretches(file, kind, at + head_size, at + size)
        else:
            yield _Stretch(at, size)
        at += size


def _pieces(file: IO[bytes], stretch: _Stretch) -> Iterator[bytes]:
    start, size, instead = stretch
    file.seek(start)
    for done in range(0, size, disk.BUFFER_BYTES):
        count = min(disk.BUFFER_BYTES, size - done)
        yield file.read(count) if instead is None else instead[done:].ljust(count, b"\0")
