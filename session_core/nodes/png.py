"""Pixels -> a PNG, quickly.

Pillow tries five filters on every row, and that alone takes longer than this whole encoder. One filter and zlib's
run-length mode give files about a tenth larger.
"""

import struct
import zlib
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

STRIP_BYTES = 512 * 1024
_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_COLOUR_TYPES = {3: 2, 4: 6}
_DIFFERENCE_FROM_ABOVE = 2


def encode(pixels: NDArray[np.uint8], texts: Mapping[str, str]) -> list[bytes]:
    """The file in pieces. `pixels` are RGB or RGBA, and `texts` ASCII."""
    height, width, channels = pixels.shape
    pieces = [_SIGNATURE, *_chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, _COLOUR_TYPES[channels], 0, 0, 0))]
    for key, text in texts.items():
        pieces += _chunk(b"tEXt", f"{key}\0{text}".encode("ascii"))
    rows, deflate = pixels.reshape(height, -1), zlib.compressobj(1, memLevel=9, strategy=zlib.Z_RLE)
    step = max(1, STRIP_BYTES // rows.shape[1])
    for top in range(0, height, step):
        strip = rows[top : top + step]
        filtered = np.empty((len(strip), 1 + rows.shape[1]), np.uint8)
        filtered[:, 0] = _DIFFERENCE_FROM_ABOVE
        filtered[0, 1:] = strip[0] - rows[top - 1] if top else strip[0]
        np.subtract(strip[1:], strip[:-1], out=filtered[1:, 1:])
        if data := deflate.compress(filtered.data):
            pieces += _chunk(b"IDAT", data)
    return [*pieces, *_chunk(b"IDAT", deflate.flush()), *_chunk(b"IEND", b"")]


def _chunk(kind: bytes, data: bytes) -> list[bytes]:
    return [struct.pack(">I", len(data)) + kind, data, struct.pack(">I", zlib.crc32(data, zlib.crc32(kind)))]
