"""The files that an import is given: finding them in a folder, and turning away those that cannot be pictures."""

import os
import re
from pathlib import Path, PurePath
from typing import NamedTuple

from ..model import limits
from ..model.errors import InvalidInput, NotFound

PICTURES = (".png", ".jpg", ".jpeg", ".jfif", ".webp")
OTHER_MEDIA = tuple(".avif .bmp .cr2 .cr3 .dng .exr .gif .heic .jxl .mov .mp4 .nef .psd .svg .tif .tiff .webm".split())
"""These are listed as skipped. Of anything else, such as captions and workflows, nobody expects a picture."""
WRONG_KIND = "It is not a PNG, JPEG or WebP picture."
IS_LINK = "It is a link, and links are not followed."


class Source(NamedTuple):
    name: str
    """As the artist knows it."""
    path: str
    is_upload: bool = False


class Skipped(NamedTuple):
    name: str
    cause: str


Coming = Source | Skipped | None
"""None stands in whenever the next file is long in coming."""


class Listing(NamedTuple):
    """What one folder holds. Hidden things are left out."""

    folders: list[str]
    pictures: list[str]
    skipped: list[Skipped]


def is_picture(name: str) -> bool:
    return name.lower().endswith(PICTURES)


def is_ignored(name: str) -> bool:
    """Whether a file in a folder is passed over without a word."""
    return name.startswith(".") or not name.lower().endswith(PICTURES + OTHER_MEDIA)


def fault_in_size(size: int, most: int = limits.PICTURE_BYTES) -> str:
    if size > most:
        return f"It has {size / 2**20:,.1f} MB; the limit is {most / 2**20:g} MB."
    return "" if size else "It is empty."


def inside(root: Path, folder: str) -> Path:
    """The real path of a folder under `root`. Nothing outside is looked at, so an error tells nothing of it."""
    top = path = Path(os.path.realpath(root))
    given = PurePath(folder.replace("\\", "/") if os.name == "nt" else folder)
    if given.anchor or ".." in given.parts or any(PurePath(part).anchor for part in given.parts) or "\0" in folder:
        raise InvalidInput(f"folder must be a path within the output folder, such as 2026/owls, not {folder!r:.80}.")
    for part in given.parts:
        path = path / os.fsdecode(part.encode())
        if _is_link(path):
            raise InvalidInput(f"{folder!r:.80} leads through a link. Import it with `session-memory import` instead.")
    if not os.path.isdir(path):
        raise NotFound(f"There is no folder {folder!r:.80} in {top}. Choose another.")
    return path


def _is_link(path: Path | str) -> bool:
    """Of a path whose parent is real. `islink` does not know Windows' junctions."""
    return os.path.islink(path) or os.path.normcase(os.path.realpath(path)) != os.path.normcase(path)


def listing(folder: Path | str) -> Listing:
    """`folder` is a real path. Names are in the order that a file manager gives."""
    found = Listing([], [], [])
    with os.scandir(folder) as entries:
        for entry in entries:
            is_folder = entry.is_dir(follow_symlinks=False)
            if entry.name.startswith("."):
                continue
            if entry.is_symlink() or (is_folder and _is_link(entry.path)):
                found.skipped.append(Skipped(entry.name, IS_LINK))
            elif is_folder:
                found.folders.append(entry.name)
            elif is_picture(entry.name):
                found.pictures.append(entry.name)
            elif not is_ignored(entry.name):
                found.skipped.append(Skipped(entry.name, WRONG_KIND))
    for names in (found.folders, found.pictures):
        names.sort(key=_natural)
    return found


def _natural(name: str) -> str:
    return re.sub("[0-9]+", lambda digits: digits[0].zfill(12), name.casefold())


def walk(top: Path, except_for: Path) -> tuple[list[str], list[Skipped]]:
    """The pictures in a real folder and in those under it, relative to it."""
    pictures: list[str] = []
    skipped: list[Skipped] = []
    waiting = [""]
    while waiting:
        folder = waiting.pop()
        try:
            if os.path.isdir(except_for) and os.path.samefile(top / folder, except_for):
                continue
            found = listing(top / folder)
        except OSError as error:
            skipped.append(Skipped(shown(folder or top.name), unreadable(error)))
            continue
        pictures += (folder + name for name in found.pictures)
        skipped += (Skipped(shown(folder + name), cause) for name, cause in sorted(found.skipped))
        waiting += (f"{folder}{name}/" for name in reversed(found.folders))
    return pictures, skipped


def shown(name: str) -> str:
    """A name from the disk as text, whatever the locale."""
    return os.fsencode(name).decode("utf-8", "replace")


def unreadable(error: OSError) -> str:
    return f"It cannot be read ({error.strerror})."
