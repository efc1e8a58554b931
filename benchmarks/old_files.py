"""An artist's folder of pictures, made quickly: a few are encoded, and each file changes some bytes of one."""

import io
import json
import random
import struct
import zlib
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image

from support.old_pictures import graph_of
from workloads import prompts

SIZES = [(1024, 1024), (832, 1216), (1344, 768), (896, 1152)]
PASSES = 4
"""This many files in a row have one prompt."""

Maker = Callable[[int, str], bytes]
"""A file with pixels of its own for each number, and with this prompt."""


def scene(size: tuple[int, int], rng: np.random.Generator) -> Image.Image:
    """Detail at every scale, so that it compresses about as a render does."""
    pixels = np.full((size[1], size[0], 3), 128.0)
    for cell, depth, channels in ((128, 45, 3), (16, 20, 3), (4, 10, 1), (1, 1.2, 3)):
        layers = rng.normal(0, depth, (channels, size[1] // cell, size[0] // cell)).astype(np.float32)
        pixels += np.dstack([Image.fromarray(layer).resize(size, Image.Resampling.BICUBIC) for layer in layers])
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


def _chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def _encoded(image: Image.Image, kind: str, **options: object) -> bytes:
    image.save(buffer := io.BytesIO(), kind, **options)
    return buffer.getvalue()


def png(image: Image.Image) -> Maker:
    """As Save Image writes it, with a graph. The last row is compressed afresh for each file."""
    data, stream, at = _encoded(image, "PNG", compress_level=4), b"", 8
    while at < len(data):
        length, kind = struct.unpack_from(">I4s", data, at)
        stream += data[at + 8 : at + 8 + length] * (kind == b"IDAT")
        at += length + 12
    rows, packer = zlib.decompress(stream)[: -3 * image.width - 1], zlib.compressobj(4)
    packed = packer.compress(rows) + packer.flush(zlib.Z_FULL_FLUSH)
    most = b"".join(_chunk(b"IDAT", packed[at : at + 2**16]) for at in range(0, len(packed), 2**16))

    def make(number: int, prompt: str) -> bytes:
        rest = packer.copy()
        last = rest.compress(b"\0" + number.to_bytes(3 * image.width, "big")) + rest.flush()
        graph = _chunk(b"tEXt", b"prompt\0" + json.dumps(graph_of(prompt, number)).encode())
        return b"".join((data[:33], graph, most, _chunk(b"IDAT", last), _chunk(b"IEND", b"")))

    return make


def _exif(number: int, prompt: str) -> bytes:
    """As A1111 writes it."""
    exif = Image.Exif()
    text = f"{prompt}\nNegative prompt: blur\nSteps: 20, Sampler: Euler, CFG scale: 7, Seed: {number}, Model: dream"
    exif[0x8769] = {0x9286: b"UNICODE\0" + text.encode("utf-16-be")}
    return exif.tobytes()


def jpeg(image: Image.Image) -> Maker:
    """The number goes into the table of quantisation, a bit in each entry."""
    data = _encoded(image, "JPEG", quality=90)
    table = data.index(b"\xff\xdb") + 5

    def make(number: int, prompt: str) -> bytes:
        entries = bytes(entry + (number >> bit & 1) for bit, entry in enumerate(data[table : table + 20]))
        exif = _exif(number, prompt)
        segment = b"\xff\xe1" + struct.pack(">H", len(exif) + 2) + exif
        return b"".join((data[:20], segment, data[20:table], entries, data[table + 20 :]))

    return make


def webp(image: Image.Image) -> Maker:
    """With no metadata. Its last blocks decode from random bytes."""
    frame = _encoded(image, "WEBP", quality=90)[20:]

    def make(number: int, _: str) -> bytes:
        body = frame[:-200] + random.Random(number).randbytes(8000)
        return b"RIFF" + struct.pack("<I", len(body) + 12) + b"WEBPVP8 " + struct.pack("<I", len(body)) + body

    return make


KINDS = {"png": png, "jpg": jpeg, "webp": webp}


def write(folder: Path, count: int, kinds: list[str]) -> list[Path]:
    """Of each kind and size in turn."""
    folder.mkdir(parents=True)
    scenes, rng = [scene(size, np.random.default_rng(0)) for size in SIZES], random.Random(0)
    makers = [(kind, KINDS[kind](image)) for image in scenes for kind in kinds]
    paths, prompt = [], ""
    for number in range(count):
        kind, make = makers[number % len(makers)]
        prompt = prompt if number % PASSES else prompts(rng)[0]
        paths.append(folder / f"ComfyUI_{number:05}_.{kind}")
        paths[-1].write_bytes(make(number, prompt))
    return paths
