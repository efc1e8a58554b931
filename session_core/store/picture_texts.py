"""The texts in a picture's metadata, under the names of PNG's chunks whatever the file's format."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from PIL import Image

COMMENT, XMP = "comment", "xml:com.adobe.xmp"
_IN_PNG = ("prompt", "workflow", "parameters", "invokeai_metadata", COMMENT, XMP)
_EXIF_DIRECTORY, _USER_COMMENT = 0x8769, 0x9286
_LABEL = re.compile(r"(prompt|workflow):\s*(?=\{)", re.IGNORECASE)
_XMP_IN_JPEG = b"http://ns.adobe.com/xap/1.0/\0"


def of(image: Image.Image) -> dict[str, str]:
    info = {key.lower(): value for key, value in image.info.items() if isinstance(key, str)}
    texts = {key: _text(info[key]) for key in _IN_PNG if key in info}
    segments = (data for _, data in getattr(image, "applist", ()) if data.startswith(_XMP_IN_JPEG))
    if xmp := next(segments, None) or info.get("xmp") or _raw_profile(info.get("raw profile type xmp")):
        texts[XMP] = _text(xmp)
    if exif := info.get("exif") or _raw_profile(info.get("raw profile type exif")):
        # Pillow meets damaged EXIF with errors of every kind.
        with suppress(Exception):
            texts.update(_in_exif(exif))
    return texts


def _in_exif(data: bytes) -> Iterator[tuple[str, str]]:
    """ComfyUI and most save nodes label each graph, and put it in any tag that takes text."""
    exif = Image.Exif()
    exif.load(data)
    for value in exif.values():
        if isinstance(value, str | bytes) and (label := _LABEL.match(text := _text(value))):
            yield label[1].lower(), text[label.end() :]
    comment = exif.get(_USER_COMMENT) or exif.get_ifd(_EXIF_DIRECTORY).get(_USER_COMMENT)
    if isinstance(comment, str | bytes) and (text := _user_comment(comment)).strip():
        label = _LABEL.match(text)
        yield (label[1].lower(), text[label.end() :]) if label else (COMMENT, text)


def _user_comment(value: str | bytes) -> str:
    """Its first 8 bytes should name its encoding. None says which way round UTF-16 is, and programs differ."""
    data = value.encode("latin-1", "replace") if isinstance(value, str) else value
    encoding, body = data[:8].rstrip(b"\0").upper(), data[8:]
    if encoding == b"UNICODE" and b"\0" in body.rstrip(b"\0"):
        readings = (body.decode(order, "ignore") for order in ("utf-16-be", "utf-16-le"))
        return max(readings, key=lambda text: text.count(":")).strip("\0\ufeff")
    if encoding == b"JIS":
        return body.decode("iso2022_jp" if b"\x1b" in body else "shift_jis", "replace").strip("\0")
    return _text(body if encoding in (b"UNICODE", b"ASCII", b"") else data)


def _text(value: Any) -> str:
    """Many programs put UTF-8 where the format asks for Latin-1."""
    if isinstance(value, bytes):
        value = value.decode("latin-1")
    if not isinstance(value, str):
        return ""
    with suppress(UnicodeError):
        value = value if value.isascii() else value.encode("latin-1").decode()
    return value.strip("\0\ufeff")


def _raw_profile(value: object) -> bytes:
    """As ImageMagick and GIMP write EXIF and XMP into a PNG: a name, a length, and then hexadecimal."""
    with suppress(ValueError):
        return bytes.fromhex("".join(value.split()[2:])) if isinstance(value, str) else b""
    return b""
