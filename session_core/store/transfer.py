"""Whole sessions on the move: rename, duplicate, zip export and import, and the drop-in folder."""

import filecmp
import logging
import os
import tempfile
import time
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import IO

from ..model import limits, names
from ..model.errors import Conflict, InvalidInput, SessionMemoryError, Unreadable
from . import disk, picture_files, session_file, trash
from .library import Files, Store

ABANDONED_SECONDS = 24 * 3600

log = logging.getLogger(__name__)


def rename(store: Store, session_id: str, new_id: str) -> str:
    with store.locked():
        old = store.existing(session_id)
        if names.key(new_id) != names.key(session_id):
            _require_free(store, new_id)
            store.mover.move(list(zip(old, trash.vacated(store, new_id), strict=True)))
        elif old.images.name != names.to_stem(new_id):
            # Only the letter case changes, which is the same name to Windows and macOS: go by way of another.
            between = store.free_id("renaming")
            rename(store, session_id, between)
            rename(store, between, new_id)
    store.on_change(session_id)
    return names.clean(new_id)


def _require_free(store: Store, session_id: str) -> None:
    if store.free_id(session_id) != session_id:
        raise Conflict(f"There is already a session {names.clean(session_id)!r}. Choose another name.")


@contextmanager
def staging(store: Store) -> Iterator[Path]:
    """A scratch folder on the store's disk, so that a session is put together there and moved in at once."""
    with disk.disk_errors(store.root):
        parent = store.path(".staging")
        parent.mkdir(parents=True, exist_ok=True)
        for left in parent.iterdir():
            with suppress(OSError):
                if left.stat().st_mtime < time.time() - ABANDONED_SECONDS:
                    disk.remove(left)
        with tempfile.TemporaryDirectory(dir=parent) as folder:
            yield Path(folder)


def _install(
    store: Store, wanted: str, document: bytes, pictures: Iterable[tuple[Path, bytes]], durable: bool = False
) -> str:
    with staging(store) as folder:
        staged = Files(folder / "document", folder / "images", folder / "backup")
        for path, data in pictures:
            disk.write(staged.images / path, [data], durable=durable)
        for path in (staged.document, staged.backup):
            disk.write(path, [document])
        with store.locked():
            session_id = store.free_id(names.clean(wanted))
            store.mover.move(list(zip(staged, trash.vacated(store, session_id), strict=True)))
    store.on_change(session_id)
    return session_id


def _pictures(folder: Path) -> Iterator[tuple[Path, bytes]]:
    for path in picture_files.everything_in(folder):
        with suppress(FileNotFoundError):
            yield path, (folder / path).read_bytes()


def duplicate(store: Store, session_id: str, new_id: str) -> str:
    files = store.existing(session_id)
    _require_free(store, new_id)
    with disk.disk_errors(files.document):
        return _install(store, new_id, files.document.read_bytes(), _pictures(files.images))


def export_zip(store: Store, session_id: str, target: IO[bytes]) -> None:
    files = store.existing(session_id)
    stem = names.to_stem(names.from_stem(files.images.name)).encode("utf-8", "surrogateescape").decode()
    with disk.disk_errors(files.document), zipfile.ZipFile(target, "w") as archive:
        archive.writestr(f"{stem}.json", files.document.read_bytes(), zipfile.ZIP_DEFLATED, 1)
        for path, data in _pictures(files.images):
            archive.writestr(f"{stem}/{path.as_posix()}", data)


def import_zip(store: Store, source: IO[bytes], session_id: str | None = None) -> str:
    """Add the session in a zip, under a free id, which is returned. Paths are rebuilt, never taken as given."""
    try:
        with zipfile.ZipFile(source) as archive:
            entries = _entries(archive)
            documents = [path for path in entries if path.suffix == ".json"]
            if len(documents) != 1:
                raise InvalidInput(f"The zip holds {len(documents)} .json files. It should hold one session.")
            document = _read(archive, entries[documents[0]], limits.IMPORT_SESSION_BYTES)
            try:
                session_file.decode(document, documents[0])
            except Unreadable as error:
                raise InvalidInput(f"{str(error).partition(' It has not')[0]} Nothing was imported.") from None
            pictures = (
                (Path(*path.parts[-3:]), _read(archive, entry, limits.IMPORT_IMAGE_BYTES))
                for path, entry in entries.items()
                if path.parts[:-3] == documents[0].with_suffix("").parts and _is_image(path)
            )
            wanted = session_id or names.from_stem(os.fsdecode(documents[0].stem.encode()))
            return _install(store, wanted, document, pictures)
    except InvalidInput:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError) as error:
        raise InvalidInput(f"That is not a readable zip ({error}). Export the session again.") from None


def _entries(archive: zipfile.ZipFile) -> dict[PurePosixPath, zipfile.ZipInfo]:
    listed = archive.infolist()
    if len(listed) > limits.IMPORT_FILES or sum(entry.file_size for entry in listed) > limits.IMPORT_BYTES:
        most = f"{limits.IMPORT_FILES:,} files or {limits.IMPORT_BYTES >> 30} GB"
        raise InvalidInput(f"The zip unpacks to more than {most}. Copy the session into the store by hand instead.")
    entries = {PurePosixPath(entry.filename.replace("\\", "/")): entry for entry in listed if not entry.is_dir()}
    for path in entries:
        if path.is_absolute() or ".." in path.parts:
            raise InvalidInput(f"The zip holds a path that leads outside it ({str(path)!r:.80}). Nothing was imported.")
    return {path: entry for path, entry in entries.items() if not path.name.startswith(".")}


def _is_image(path: PurePosixPath) -> bool:
    patterns = (picture_files.RUN_FOLDER, picture_files.PROMPT_FOLDER, picture_files.IMAGE_FILE)
    return all(pattern.fullmatch(part) for pattern, part in zip(patterns, path.parts[-3:], strict=True))


def _read(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, most: int) -> bytes:
    # Only these two methods are unpacked in bounded steps, so that a false size cannot exhaust the memory.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InvalidInput(f"{entry.filename!r:.80} uses an unusual compression. Zip it again with the default one.")
    if entry.file_size > most:
        raise InvalidInput(f"{entry.filename!r:.80} is over the limit of {most >> 20} MB. Nothing was imported.")
    with archive.open(entry) as file:
        return file.read(entry.file_size + 1)


def adopt(store: Store, drop_in: Path) -> None:
    """Move the sessions in the drop-in folder into the store. One whose id is taken gets a number."""
    # What cannot be deleted from there would be brought in again at every start.
    if drop_in.resolve() == store.root.resolve() or not os.access(drop_in, os.W_OK):
        return
    for document in sorted(drop_in.glob("[!.]*.json")):
        try:
            with disk.disk_errors(document):
                if document.is_file() and not document.is_symlink():
                    log.info("Moved %a into the store as session %a", document.name, _adopt_one(store, document))
        except SessionMemoryError as error:
            log.warning("Left %a in the drop-in folder: %a", document.name, str(error))


def _adopt_one(store: Store, document: Path) -> str:
    """Copy, then delete. After a kill the next start finds its own copy, and carries on from there."""
    data, folder = document.read_bytes(), document.with_suffix("")
    paths = [] if folder.is_symlink() else list(picture_files.everything_in(folder))

    def is_copy(files: Files) -> bool:
        pairs = [(document, files.document), *((folder / path, files.images / path) for path in paths)]
        return all(copy.is_file() and filecmp.cmp(source, copy, shallow=False) for source, copy in pairs)

    with store.locked():
        session_id = store.free_id(names.from_stem(document.stem), is_copy)
        if not store.files(session_id).document.exists():
            pictures = ((path, (folder / path).read_bytes()) for path in paths)
            session_id = _install(store, session_id, data, pictures, durable=True)
        for path in paths:
            disk.remove(folder / path)
            for emptied in (folder / path.parent, folder / path.parent.parent, folder):
                with suppress(OSError):
                    emptied.rmdir()
        disk.remove(document)
    return session_id
