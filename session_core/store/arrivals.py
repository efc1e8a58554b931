"""One file of an import -> its record, and its thumbnail and graphs in a staging folder. Runs in several threads."""

import hashlib
import math
import os
import secrets
import stat
import threading
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO

import numpy as np
from PIL import Image, UnidentifiedImageError

from ..model import limits
from ..model.errors import InvalidInput
from ..model.picture import Record
from . import disk, embedded, new_pictures, original_files, pixels, png_mending, previews, sources
from .ledger import Ledger, Seen
from .original_files import Link
from .picture_files import JPEG, STILL, THUMBNAIL, WEBP, WORKFLOW
from .sources import Skipped, Source

KEPT_WHOLE_PIXELS = 1_100_000
"""Shrinking 1024 x 1024 to a megapixel takes as long as decoding it, and saves a twentieth of the space."""
LARGE_PIXELS = 20_000_000
KINDS = {"PNG": STILL, "JPEG": JPEG, "MPO": JPEG, "WEBP": WEBP}
TOO_MANY_PIXELS = f"It has over {limits.PICTURE_PIXELS // 10**6} megapixels, which is the limit."

_one_large_at_a_time = threading.Lock()


@dataclass(frozen=True)
class Arrival:
    seen: Seen
    original: Link | Path
    """A link to the artist's file, or an upload that is ours to move."""
    stars: int = 0
    prompt: str = ""
    record: Record = field(default_factory=Record)
    files: dict[str, Path] = field(default_factory=dict)
    """By their endings. None were made for a picture that the session is known to have."""


def read(source: Source, ledger: Ledger, staging: Path) -> Arrival | Skipped:
    """A fault of the file skips it. One of the store's disk is raised."""
    try:
        with open(source.path, "rb", opener=_no_link_or_pipe) as file:
            return _read(source, file, ledger, staging)
    except InvalidInput as error:
        return Skipped(source.name, str(error))
    except OSError as error:
        return Skipped(source.name, sources.unreadable(error))


def _no_link_or_pipe(path: str, flags: int) -> int:
    return os.open(path, flags | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0))


def _read(source: Source, file: IO[bytes], ledger: Ledger, staging: Path) -> Arrival:
    """Does no more than it takes to recognise the picture: by its file's name and time, its bytes, or its pixels."""
    status = os.fstat(file.fileno())
    if fault := sources.fault_in_size(status.st_size) if stat.S_ISREG(status.st_mode) else sources.WRONG_KIND:
        raise InvalidInput(fault)
    stamp = hashlib.sha256(ascii((source.path, status.st_size, status.st_mtime_ns)).encode()).hexdigest()[:16]
    sha256 = ledger.files[stamp].sha256 if stamp in ledger.files else original_files.sha256(file)

    def arrival(kind: str, digest: str) -> Arrival:
        link = Link(source.path, kind, status.st_size, status.st_mtime_ns, sha256)
        return Arrival(Seen(stamp, sha256, kind, digest), Path(source.path) if source.is_upload else link)

    if known := ledger.files.get(sha256):
        return arrival(known.kind, known.pixels)
    kind, said, record, thumbnail = _decoded(source, file)
    found = replace(arrival(kind, record.pixels), stars=said.stars, prompt=said.prompt, record=record)
    if record.pixels in ledger.places:
        return found
    return replace(found, files=_staged(staging, thumbnail, said))


def _decoded(source: Source, file: IO[bytes]) -> tuple[str, embedded.Embedded, Record, Image.Image]:
    try:
        image = Image.open(png_mending.mended(file), formats=previews.FORMATS)
        if image.width * image.height > limits.PICTURE_PIXELS:
            raise Image.DecompressionBombError
        width, height = image.size
        with _one_large_at_a_time if width * height > LARGE_PIXELS else nullcontext():
            # A JPEG's decoder can do most of the shrinking. The Editor stores no JPEG, so the hashes need not agree.
            image.draft(None, pixels.thumbnail_size(width, height))
            seen = previews.as_seen(image)
            digest, thumbnail = pixels.digest(np.asarray(seen)), _shrunk(previews.over_white(seen))
        said = embedded.read(image, source.name)
    except UnidentifiedImageError:
        raise InvalidInput("It is damaged, or not really a PNG, JPEG or WebP picture.") from None
    except Image.DecompressionBombError:
        raise InvalidInput(TOO_MANY_PIXELS) from None
    except Exception as error:
        # Pillow's parsers meet damage with errors of every kind, and one file must not end a job of thousands.
        raise InvalidInput(f"It is damaged ({str(error) or type(error).__name__}).") from None
    width, height = (width, height) if seen.size == image.size else (height, width)
    recipe = replace(said.recipe, settings={**said.recipe.settings, "width": width, "height": height})
    return KINDS[image.format or ""], said, Record(digest, recipe, keep=True), thumbnail


def _shrunk(image: Image.Image) -> Image.Image:
    if math.prod(image.size) <= KEPT_WHOLE_PIXELS and max(image.size) <= pixels.LONGEST_SIDE:
        return image
    return image.resize(pixels.thumbnail_size(*image.size), Image.Resampling.LANCZOS, reducing_gap=2)


def _staged(staging: Path, thumbnail: Image.Image, said: embedded.Embedded) -> dict[str, Path]:
    name = secrets.token_hex(8)
    files = {THUMBNAIL: staging / f"{name}{THUMBNAIL}"}
    with disk.disk_errors(staging):
        # Straight into a file: only then does Pillow let other threads run while it encodes.
        thumbnail.save(files[THUMBNAIL], "JPEG", quality=pixels.QUALITY, comment=b"", xmp=b"")
        if said.graphs:
            files[WORKFLOW] = staging / f"{name}{WORKFLOW}"
            files[WORKFLOW].write_bytes(new_pictures.packed(said.graphs))
    return files
