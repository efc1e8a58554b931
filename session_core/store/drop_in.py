"""The drop-in folder, whose sessions are moved into the library at start-up."""

import filecmp
import logging
import os
from contextlib import suppress
from pathlib import Path

from ..model import names
from ..model.errors import SessionMemoryError
from . import copies, disk, picture_files
from .library import Files, Library

log = logging.getLogger(__name__)


def adopt(library: Library, drop_in: Path) -> None:
    """A session whose id is taken gets a number."""
    if drop_in.exists() and library.root.exists() and drop_in.samefile(library.root):
        return
    for document in sorted(drop_in.glob("[!.]*.json")):
        # What cannot be deleted from there would be brought in again at every start.
        if not os.access(drop_in, os.W_OK):
            log.warning("Left %a in the drop-in folder, which is read-only. Import it as a zip.", document.name)
            continue
        try:
            with disk.disk_errors(document):
                if document.is_file() and not document.is_symlink():
                    log.info("Moved %a into the store as session %a", document.name, _adopt_one(library, document))
        except SessionMemoryError as error:
            log.warning("Left %a in the drop-in folder: %a", document.name, str(error))


def _adopt_one(library: Library, document: Path) -> str:
    """Copy, then delete. After a kill the next start finds its own copy, and carries on from there."""
    folder = document.with_suffix("")
    paths = [] if folder.is_symlink() else picture_files.everything_in(folder)

    def is_copy(files: Files) -> bool:
        pairs = [(document, files.document), *((folder / path, files.images / path) for path in paths)]
        return all(copy.is_file() and filecmp.cmp(source, copy, shallow=False) for source, copy in pairs)

    with library.locked():
        session_id = library.free_id(names.from_stem(document.stem), is_copy)
        if not library.files(session_id).document.exists():
            contents = copies.contents(folder, paths)
            session_id = copies.install(library, session_id, [disk.read(document)], contents, durable=True)
        for path in paths:
            disk.remove(folder / path)
            for emptied in (folder / path.parent, folder / path.parent.parent, folder):
                with suppress(OSError):
                    emptied.rmdir()
        disk.remove(document)
    return session_id
