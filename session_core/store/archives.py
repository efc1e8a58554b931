"""A session <-> a zip of its file and its pictures' files."""

import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import IO

from ..model import limits, names
from ..model.errors import InvalidInput, Unreadable
from . import copies, disk, picture_files, session_file
from .library import Library
from .picture_files import LEDGER, LINK
from .stored_session import StoredSession

UTF8_FLAG = 0x800
NOTHING_IMPORTED = "Nothing was imported."


def export_zip(stored: StoredSession, target: IO[bytes]) -> None:
    stored.require()
    # A damaged session is refused now, and not on the day that its zip is needed.
    stored.load()
    files = stored.files
    stem = os.fsencode(names.to_stem(names.from_stem(files.images.name))).decode()
    with disk.disk_errors(files.document), zipfile.ZipFile(target, "w") as archive:
        # Links would tell of this machine's folders, and lead nowhere on another.
        paths = [path for path in picture_files.everything_in(files.images) if not path.name.endswith((LINK, LEDGER))]
        archive.writestr(f"{stem}.json", disk.read(files.document), zipfile.ZIP_DEFLATED, 1)
        for path, chunks in copies.contents(files.images, paths):
            with archive.open(f"{stem}/{path.as_posix()}", "w", force_zip64=path.suffix == picture_files.CLIP) as entry:
                entry.writelines(chunks)


def import_zip(library: Library, source: IO[bytes], session_id: str | None = None) -> str:
    """Add the session in a zip, under a free id, which is returned.

    Paths are rebuilt, never taken as given, and links to files on this machine are left out.
    """
    try:
        with zipfile.ZipFile(source) as archive:
            entries = _entries(archive)
            pictures = {path: entry for path, entry in entries.items() if picture_files.is_picture_file(path.parts)}
            documents = [path for path in entries if path.suffix.lower() == ".json" and path not in pictures]
            if len(documents) != 1:
                raise InvalidInput(f"The zip holds {len(documents)} .json files. It should hold one session.")
            (document,) = documents
            data = b"".join(_unpacked(archive, entries[document], limits.IMPORT_SESSION_BYTES))
            session = session_file.decode(data, document, advice=NOTHING_IMPORTED)
            root = _picture_root(document, {path.parts[:-3] for path in pictures})
            contents = (
                (Path(*path.parts[-3:]), _unpacked(archive, entry, _most_bytes(path)))
                for path, entry in pictures.items()
                if path.parts[:-3] == root and path.suffix != LINK
            )
            wanted = session_id or names.from_stem(os.fsdecode(document.stem.encode()))
            return copies.install(library, wanted, copies.as_another(session), contents)
    except Unreadable as error:
        raise InvalidInput(str(error)) from None
    except InvalidInput:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError) as error:
        raise InvalidInput(f"That is not a readable zip ({error}). Export the session again.") from None


def _picture_root(document: PurePosixPath, roots: set[tuple[str, ...]]) -> tuple[str, ...]:
    """The folder that holds the run_N folders, wherever the file was put and whatever it is now called."""
    beside = document.with_suffix("").parts
    if len(roots) > 1 and beside not in roots:
        listed = ", ".join(sorted("/".join(root) or "." for root in roots))
        raise InvalidInput(
            f"The zip holds several folders of images ({listed:.200}), and none is named after {document.name!r:.80}. "
            f"Zip it with its own folder only. {NOTHING_IMPORTED}"
        )
    return next(iter(roots)) if len(roots) == 1 else beside


def _most_bytes(path: PurePosixPath) -> int:
    return limits.IMPORT_BYTES if path.name.endswith(picture_files.ORIGINALS) else limits.IMPORT_IMAGE_BYTES


def _entries(archive: zipfile.ZipFile) -> dict[PurePosixPath, zipfile.ZipInfo]:
    listed = archive.infolist()
    if len(listed) > limits.IMPORT_FILES or sum(entry.file_size for entry in listed) > limits.IMPORT_BYTES:
        most = f"{limits.IMPORT_FILES:,} files or {limits.IMPORT_BYTES >> 30} GB"
        raise InvalidInput(f"The zip unpacks to more than {most}. Copy the session into the store by hand instead.")
    entries = {PurePosixPath(_name(entry).replace("\\", "/")): entry for entry in listed if not entry.is_dir()}
    for path in entries:
        if path.is_absolute() or ".." in path.parts:
            raise InvalidInput(f"The zip holds a path that leads outside it ({str(path)!r:.80}). {NOTHING_IMPORTED}")
    return {path: entry for path, entry in entries.items() if not path.name.startswith(".")}


def _name(entry: zipfile.ZipInfo) -> str:
    """`zip` and macOS write UTF-8 without saying so, and Python then reads it as the old DOS code page."""
    if not entry.flag_bits & UTF8_FLAG:
        with suppress(UnicodeError):
            return entry.filename.encode("cp437").decode()
    return entry.filename


def _unpacked(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, most: int) -> Iterator[bytes]:
    # Only these two methods are unpacked in bounded steps, so that a false size cannot exhaust the memory.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InvalidInput(f"{entry.filename!r:.80} uses an unusual compression. Zip it again with the default one.")
    if entry.file_size > most:
        raise InvalidInput(f"{entry.filename!r:.80} is over the limit of {most >> 20} MB. {NOTHING_IMPORTED}")
    try:
        yield from disk.pieces(archive.open(entry))
    except OSError as error:
        # A false offset, and no fault of the disk that this is being written to.
        raise zipfile.BadZipFile(error) from None
