"""A selection of pictures -> a zip for a client: numbered files and a contact sheet, which tell nothing else."""

import hashlib
import io
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

from ..model.errors import NotFound, Unreadable
from ..model.feedback import DISLIKED
from ..model.picture import Picture
from ..model.priority import yielding
from ..model.session import Prompt
from . import bare_clips, bare_stills, contact_sheet, disk, original_files, previews
from .picture_files import CLIP, RunFolder
from .stored_session import StoredSession

SHEET = "contact-sheet.html"
PREVIEW_PIXELS = 720
"""About 300 to the inch in print."""
LONG_SHEET = 300
"""With more pictures than this the previews are half as large, so that the page still opens quickly."""


class Chosen(NamedTuple):
    prompt: Prompt
    picture: Picture


class _Contents(NamedTuple):
    ending: str
    pieces: Iterable[bytes]
    remark: str = ""


class Handover:
    def __init__(self, stored: StoredSession, selection: Iterable[tuple[Prompt, Picture]]) -> None:
        self._stored = stored
        every = [Chosen(*pair) for pair in selection]
        self.pictures = [one for one in every if not _is_rejected(one)]
        self.rejects = len(every) - len(self.pictures)
        places = [(prompt.run, prompt.number, picture.number, picture.version) for prompt, picture in self.pictures]
        self.digest = hashlib.sha256(repr(places).encode()).hexdigest()[:16]
        """Differs for any other pictures, and any other order."""

    def thumbnails(self) -> list[int]:
        """The numbers, in the zip, of the pictures that have no original."""
        now = map(self._as_it_is, yielding(self.pictures))
        return [number for number, picture in enumerate(now, 1) if picture and not original_files.ending_of(picture)]

    def _as_it_is(self, chosen: Chosen) -> Picture | None:
        """Its original may have come or gone since it was listed. None if the picture itself has gone."""
        prompt, picture = chosen
        with suppress(NotFound):
            return RunFolder(self._stored, prompt.run).picture(prompt.number, picture.number, picture.version)
        return None

    def zipped(self, title: str, with_prompts: bool) -> Iterator[bytes]:
        """In pieces, with one still in memory at a time."""
        outlet, digits = _Outlet(), max(2, len(str(len(self.pictures))))
        written: list[tuple[Chosen, str, str, str]] = []
        # Deflated though not compressed, since some readers cannot find the end of a streamed entry that is stored.
        with zipfile.ZipFile(outlet, "w", zipfile.ZIP_DEFLATED, compresslevel=0) as archive:
            for number, chosen in enumerate(self.pictures, 1):
                with ExitStack() as files:
                    if (picture := self._as_it_is(chosen)) and (found := _contents(picture, files)):
                        label = f"{number:0{digits}}"
                        yield from outlet.entry(archive, name := label + found.ending, found.pieces)
                        written.append((chosen, label, name, found.remark))
            side = PREVIEW_PIXELS if len(written) <= LONG_SHEET else PREVIEW_PIXELS // 2
            cells = (
                contact_sheet.Cell(
                    label, name, self._preview(one, side), remark, one.prompt.text if with_prompts else ""
                )
                for one, label, name, remark in written
            )
            yield from outlet.entry(archive, SHEET, map(str.encode, contact_sheet.page(title, cells)))
        yield outlet.drained()

    def _preview(self, chosen: Chosen, side: int) -> bytes:
        picture = self._as_it_is(chosen)
        with suppress(Unreadable):
            # Pillow carries a comment over into the smaller copy.
            return bare_stills.bare(previews.preview(Path(picture.path), side))[0] if picture else b""
        return b""


def _is_rejected(chosen: Chosen) -> bool:
    verdict = chosen.prompt.feedback.verdict(chosen.picture.number)
    return verdict.flawed or 0 < verdict.rating <= DISLIKED


def _contents(picture: Picture, files: ExitStack) -> _Contents | None:
    """What cannot be read cannot be stripped, so the thumbnail goes in its place, under a name that says so."""
    with suppress(*previews.DAMAGE):
        if original := original_files.find(picture):
            if original.ending == CLIP:
                return _Contents(CLIP, bare_clips.bare(files.enter_context(disk.opened(original.path))), "Clip")
            data, ending = bare_stills.bare(disk.read(original.path))
            return _Contents(ending, [data])
    with suppress(*previews.DAMAGE):
        data, ending = bare_stills.bare(disk.read(picture.path))
        return _Contents(f"-preview{ending}", [data], "Preview only")
    return None


class _Outlet(io.RawIOBase):
    """A file that cannot seek, and holds only what has not been taken from it yet."""

    def __init__(self) -> None:
        self._pieces: list[bytes] = []

    def write(self, data: bytes) -> int:  # pyright: ignore[reportIncompatibleMethodOverride]
        self._pieces.append(data)
        return len(data)

    def drained(self) -> bytes:
        pieces, self._pieces = self._pieces, []
        return b"".join(pieces)

    def entry(self, archive: zipfile.ZipFile, name: str, pieces: Iterable[bytes]) -> Iterator[bytes]:
        with archive.open(name, "w", force_zip64=name.endswith(CLIP)) as entry:
            for piece in pieces:
                entry.write(piece)
                yield self.drained()
