"""Pillow refuses a whole PNG for one bad text chunk or profile, though its pixels are sound."""

import io
import struct
import zlib
from collections.abc import Iterator
from typing import IO

from PIL import PngImagePlugin

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_END_OF_HEADER = 33
_OF_THE_PICTURE = (b"IHDR", b"PLTE", b"IDAT", b"tRNS", b"acTL", b"fcTL", b"fdAT")
_AFTER_ANIMATION = b"comf"
"""ComfyUI's text chunks in an animated PNG. They follow its last frame, where Pillow does not look."""


def mended(file: IO[bytes]) -> IO[bytes]:
    """To be given to `Image.open`: the file itself, or a copy of a PNG without the metadata that Pillow fails on."""
    file.seek(0)
    chunks = list(_metadata(file)) if file.read(len(_SIGNATURE)) == _SIGNATURE else []
    file.seek(0)
    dropped = [(at, chunk) for at, chunk in chunks if chunk[4:8] == _AFTER_ANIMATION or not _is_sound(chunk)]
    if not dropped:
        return file
    pieces = [file.read(min(dropped[0][0], _END_OF_HEADER))]
    pieces += (_as_text(chunk) for _, chunk in dropped if chunk[4:8] == _AFTER_ANIMATION and _is_sound(chunk))
    for at, chunk in dropped:
        pieces.append(file.read(at - file.tell()))
        file.seek(at + len(chunk))
    return io.BytesIO(b"".join((*pieces, file.read())))


def _metadata(file: IO[bytes]) -> Iterator[tuple[int, bytes]]:
    """Each whole chunk that the pixels do not need, and where it starts."""
    at, end = file.tell(), file.seek(0, io.SEEK_END)
    while at + 8 <= end:
        file.seek(at)
        length, kind = struct.unpack(">I4s", head := file.read(8))
        if kind == b"IEND" or not kind.isalpha():
            return
        if kind not in _OF_THE_PICTURE:
            yield at, head + file.read(min(length + 4, end - at))
        at += length + 12


def _is_sound(chunk: bytes) -> bool:
    kind, data = chunk[4:8], chunk[8:-4]
    try:
        if read := getattr(PngImagePlugin.PngStream(io.BytesIO(data)), f"chunk_{kind.decode()}", None):
            read(0, len(data))
    except (OSError, SyntaxError, ValueError, IndexError, struct.error):
        return False
    return zlib.crc32(chunk[4:-4]).to_bytes(4, "big") == chunk[-4:]


def _as_text(chunk: bytes) -> bytes:
    body = b"tEXt" + chunk[8:-4]
    return chunk[:4] + body + zlib.crc32(body).to_bytes(4, "big")
