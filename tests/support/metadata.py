"""Small picture files with metadata, as other programs write them."""

import io
import json
import zlib

from PIL import Image

from comfyui_session_memory.session_core.store import embedded, png_mending, previews

COLOUR = (200, 40, 40)
MAKE, MODEL, DESCRIPTION, USER_COMMENT = 0x010F, 0x0110, 0x010E, 0x9286


def saved(kind, **options):
    buffer = io.BytesIO()
    Image.new("RGB", (16, 8), COLOUR).save(buffer, kind, **options)
    return buffer.getvalue()


def chunk(kind, data):
    return len(data).to_bytes(4, "big") + kind + data + zlib.crc32(kind + data).to_bytes(4, "big")


def text(key, value, kind=b"tEXt"):
    data = (value if isinstance(value, str) else json.dumps(value)).encode()
    body = {b"iTXt": b"\0\0\0\0" + data, b"zTXt": b"\0" + zlib.compress(data)}.get(kind, data)
    return chunk(kind, key.encode() + b"\0" + body)


def png(*chunks, last=False, **options):
    """With these chunks before the pixels, or `last`."""
    plain = saved("PNG", **options)
    at = len(plain) - 12 if last else 33
    return plain[:at] + b"".join(chunks) + plain[at:]


def exif(tags=(), comment=None):
    made = Image.Exif()
    made.update(tags)
    if comment is not None:
        made[0x8769] = {USER_COMMENT: comment}
    return made.tobytes()


def with_xmp(kind, packet):
    return png(text("XML:com.adobe.xmp", packet, b"iTXt")) if kind == "PNG" else saved(kind, xmp=packet.encode())


def read(data, name=""):
    """As an import does. The picture itself must come through, whatever its metadata."""
    image = Image.open(png_mending.mended(io.BytesIO(data)))
    pixel = previews.as_seen(image).getpixel((4, 4))
    assert all(abs(got - wanted) < 8 for got, wanted in zip(pixel, COLOUR, strict=True))
    return embedded.read(image, name)
