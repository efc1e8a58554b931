"""A PNG, JPEG or WebP file -> the same picture, with nothing in it but its pixels and how to show them.

Only the parts that are known to be harmless are kept, and they are copied, not encoded again.
"""

import io
import re
import struct
from collections.abc import Iterator

import numpy as np
from PIL import Image

from . import previews

_PNG_CHUNKS = set(b"IHDR PLTE IDAT IEND tRNS gAMA cHRM sRGB iCCP sBIT cICP mDCV cLLI bKGD pHYs acTL fcTL fdAT".split())
_WEBP_CHUNKS = {b"VP8X", b"VP8 ", b"VP8L", b"ALPH", b"ICCP", b"ANIM", b"ANMF"}
_WEBP_EXIF_AND_XMP = 0b1100
_JPEG_MARKER = re.compile(rb"\xff[^\x00\x01\xd0-\xd8\xff]")
_JFIF, _EXIF, _PROFILE, _ADOBE, _SCAN, _END = 0xE0, 0xE1, 0xE2, 0xEE, 0xDA, 0xD9
_STEALTH = b"stealth_"
"""NovelAI, and some builds of A1111 and Forge, also write the prompt into the pixels' lowest bits, after this word."""


def bare(data: bytes) -> tuple[bytes, str]:
    """The file and its ending. Raises one of `previews.DAMAGE` if it is not a whole picture."""
    with Image.open(io.BytesIO(data), formats=previews.FORMATS) as image:
        image.load()
        orientation = previews.orientation(image)
        if image.format in ("JPEG", "MPO"):
            return b"".join(_jpeg(data, orientation)), ".jpg"
        # Many viewers pass over the rotation in a PNG or a WebP, so there the pixels themselves are turned.
        if (cleared := _without_hidden_text(image)) is not image or orientation in previews.TURNS:
            upright = cleared.transpose(previews.TURNS[orientation]) if orientation in previews.TURNS else cleared
            upright.save(redrawn := io.BytesIO(), "PNG", icc_profile=image.info.get("icc_profile"), compress_level=3)
            return b"".join(_png(redrawn.getvalue())), ".png"
        return (b"".join(_png(data)), ".png") if image.format == "PNG" else (_webp(data), ".webp")


def _without_hidden_text(image: Image.Image) -> Image.Image:
    """The text runs down the columns, in the alpha channel or in the colours."""
    if image.mode not in ("RGB", "RGBA"):
        return image
    bits = 8 * len(_STEALTH)
    start = np.asarray(image.crop((0, 0, min(image.width, -(-bits // image.height)), image.height))).swapaxes(0, 1)
    for channels in (slice(3, 4), slice(0, 3)):
        if np.packbits(start[..., channels].ravel()[:bits] & 1).tobytes() == _STEALTH:
            pixels = np.array(image)
            # The highest bit takes the lowest one's place, so that 0 and 255 come back as they were.
            pixels[..., channels] = pixels[..., channels] & 0xFE | pixels[..., channels] >> 7
            return Image.fromarray(pixels)
    return image


def _png(data: bytes) -> Iterator[bytes]:
    yield data[:8]
    at, kind = 8, b""
    while kind != b"IEND":
        size, kind = int.from_bytes(data[at : at + 4], "big"), data[at + 4 : at + 8]
        if at + 12 + size > len(data):
            raise EOFError("The PNG is cut short.")
        if kind in _PNG_CHUNKS:
            yield data[at : at + 12 + size]
        at += 12 + size


def _webp(data: bytes) -> bytes:
    body, at, end = bytearray(b"WEBP"), 12, 8 + int.from_bytes(data[4:8], "little")
    while at < min(end, len(data)):
        kind, size = data[at : at + 4], int.from_bytes(data[at + 4 : at + 8], "little")
        chunk = bytearray(data[at : at + 8 + size + size % 2])
        if kind == b"VP8X":
            chunk[8] &= ~_WEBP_EXIF_AND_XMP
        if kind in _WEBP_CHUNKS:
            body += chunk
        at += len(chunk)
    return b"RIFF" + struct.pack("<I", len(body)) + body


def _jpeg(data: bytes, orientation: int) -> Iterator[bytes]:
    """Up to the end of the first picture: previews and whole videos get appended to JPEGs."""
    segments = list(_segments(data))
    yield b"\xff\xd8"
    for marker, content, _ in segments:
        if marker == _JFIF and content.startswith(b"JFIF\0"):
            # Less its thumbnail.
            yield _segment(marker, content[:12] + b"\0\0")
            break
    if orientation in previews.TURNS:
        exif = Image.Exif()
        exif[previews.ORIENTATION] = orientation
        yield _segment(_EXIF, exif.tobytes())
    for marker, content, scan in segments:
        is_colour = content.startswith({_PROFILE: b"ICC_PROFILE\0", _ADOBE: b"Adobe"}.get(marker, ()))
        if marker < _JFIF or is_colour:
            yield _segment(marker, content) + scan
    yield b"\xff\xd9"


def _segments(data: bytes) -> Iterator[tuple[int, bytes, bytes]]:
    """Each one's marker, its content, and the coded pixels that follow it."""
    found = _JPEG_MARKER.search(data, 2)
    while found and (marker := found[0][1]) != _END:
        start = found.end()
        end = start + int.from_bytes(data[start : start + 2], "big")
        found = _JPEG_MARKER.search(data, end)
        yield marker, data[start + 2 : end], data[end : found.start() if found else None] if marker == _SCAN else b""


def _segment(marker: int, content: bytes) -> bytes:
    return struct.pack(">BBH", 0xFF, marker, 2 + len(content)) + content
