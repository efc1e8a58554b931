"""Moving sessions, runs and pictures to the trash. Each function returns the id of the item that it made."""

from pathlib import Path

from ..model import names
from ..model.picture import Record
from ..model.session import Session
from . import disk, feedback_fields, picture_files, session_file, trash
from .library import Files, Library
from .picture_files import ENDINGS, RECORD, THUMBNAIL, UNFINISHED, RunFolder
from .stored_session import StoredSession
from .trash import Item


def session(stored: StoredSession) -> str | None:
    library, item_id = stored.library, None
    with stored.locked():
        identity, files = stored.identity, stored.files
        if any(path.exists() for path in files):
            item_id = trash.open_item(library, Item("session", names.from_stem(files.images.name), identity=identity))
            # If the file was deleted by hand, its backup is all that is left of it.
            sources = files if stored.exists else Files(files.backup, files.images, files.document)
            library.mover.move(list(zip(sources, trash.contents(library, item_id), strict=True)))
    stored.changed()
    return item_id


def vacated(library: Library, session_id: str) -> Files:
    """Where a new session goes, cleared of anything left by one whose file was deleted by hand. Hold the lock."""
    session(StoredSession(library, session_id))
    return library.files(session_id)


def run(stored: StoredSession, number: int, run_id: str | None = None) -> str:
    library = stored.library
    with stored.locked():
        found = stored.load().run(number, run_id)
        item_id = trash.open_item(library, Item("run", stored.name, number, found.id, identity=stored.identity))
        kept = trash.contents(library, item_id)
        disk.write(kept.document, session_file.encode(Session().with_run(found)), like=stored.files.document)
        stored.update(lambda session: session.without_run(number))
        library.mover.move([(RunFolder(stored, number).path, kept.images)])
    return item_id


def strays(stored: StoredSession, number: int) -> None:
    """Clear away images that already lie where a new run's will go. Hold the lock."""
    folder = RunFolder(stored, number).path
    if (folder / UNFINISHED).exists():
        disk.remove(folder)
    elif folder.exists():
        kept = trash.contents(stored.library, trash.open_item(stored.library, Item("session", stored.name)))
        stored.library.mover.move([(folder, kept.images / folder.name)])


def picture(stored: StoredSession, run_number: int, run_id: str | None, prompt: int, number: int) -> str:
    """Its stars and best mark go with it. A stub of its record stays, so that its number is not given out again."""
    library = stored.library
    with stored.locked():
        found, folder = stored.load().run(run_number, run_id), RunFolder(stored, run_number)
        folder.existing(prompt, number)
        feedback, record = found.feedback_on(prompt), folder.file(prompt, number, RECORD)
        item = Item(
            "image",
            stored.name,
            run_number,
            found.id,
            prompt,
            identity=stored.identity,
            image=number,
            verdict=feedback_fields.encode_verdict(feedback.verdict(number)),
            best=feedback.best_image == number,
        )
        item_id = trash.open_item(library, item)
        stub = trash.folder(library, item_id) / "stub"
        left = Record(picture_files.read_record(record).pixels, trashed=item_id)
        disk.write(stub, [picture_files.encode_record(left)])
        moves = [(folder.file(prompt, number, ending), kept_as(library, item_id, ending)) for ending in ENDINGS]
        library.mover.move([*moves, (stub, record)])
        folder.touch()
        stored.update_run(run_number, found.id, lambda run: run.with_feedback(prompt, feedback.without(number)))
    stored.changed()
    return item_id


def kept_as(library: Library, item_id: str, ending: str) -> Path:
    """Where a picture's file is in its trash item."""
    return library.path(trash.FOLDER, item_id, "document" if ending == THUMBNAIL else f"picture{ending}")
