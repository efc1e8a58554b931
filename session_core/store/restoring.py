"""Bringing things back from the trash, or from a session's backup. Nothing is ever overwritten."""

from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from ..model import names
from ..model.errors import Conflict, NewerFormat, NotFound, SessionMemoryError, Unreadable
from . import discarding, disk, feedback_fields, renames, session_file, trash
from .context_files import ContextFiles
from .library import Library
from .picture_files import ENDINGS, RECORD, RunFolder
from .stored_session import StoredSession
from .trash import Item


def restore(library: Library, item_id: str, contexts: ContextFiles) -> Item:
    """Put an item back, and say where it went."""
    item = _item(library, item_id)
    if item.kind in ("context", "pruned"):
        contexts.put_back(item_id, item)
        return item
    with library.locked():
        item = _restore(library, item_id)
    library.changed(item.name)
    return item


def _item(library: Library, item_id: str) -> Item:
    item = trash.items(library).get(item_id)
    if item is None:
        raise NotFound("That item is no longer in the trash. Open the trash again.")
    return item


def _restore(library: Library, item_id: str) -> Item:
    item = _item(library, item_id)
    if item.kind == "session":
        item = _session(library, item_id, item)
    else:
        stored = _home(library, item_id, item)
        item = replace((_run if item.kind == "run" else _picture)(stored, item_id, item), name=stored.name)
    disk.remove(trash.folder(library, item_id))
    return item


def _owner(library: Library, item: Item) -> StoredSession:
    return StoredSession(library, item.name, item.identity, datetime.fromisoformat(item.deleted).timestamp())


def present_name(library: Library, item: Item) -> str:
    """What the session that a run or picture came from is called now."""
    if item.kind in ("run", "image"):
        with suppress(SessionMemoryError, ValueError, TypeError):
            return _owner(library, item).name
    return item.name


def _home(library: Library, item_id: str, item: Item) -> StoredSession:
    """The item's own session, restored first if it has followed the item into the trash."""
    stored = _owner(library, item)
    if item.identity and stored.identity == item.identity:
        return stored
    for other_id, other in reversed(trash.items(library).items()):
        if other.kind != "session" or not trash.contents(library, other_id).document.exists():
            continue
        by_name = other_id > item_id and names.key(other.name) == names.key(stored.name)
        if other.identity == item.identity if item.identity and other.identity else by_name:
            return StoredSession(library, _restore(library, other_id).name)
    return stored


def _session(library: Library, item_id: str, item: Item) -> Item:
    kept = trash.contents(library, item_id)
    if not kept.document.exists():
        raise Conflict(f"These images belong to no stored run. Copy them from {kept.images} if you want them.")
    session_id = library.free_id(item.name)
    renames.add(library, item.identity, "", session_id)
    library.mover.move(list(zip(kept, discarding.vacated(library, session_id), strict=True)))
    return replace(item, name=session_id)


def _run(stored: StoredSession, item_id: str, item: Item) -> Item:
    kept, session = trash.contents(stored.library, item_id), stored.load()
    run = session_file.decode(disk.read(kept.document), kept.document).run(item.run)
    if not session.holds(run):
        if run.number in session.runs or run.number > session.run_count:
            run = replace(run, number=session.run_count + 1)
            discarding.strays(stored, run.number)
        stored.update(lambda session: session.with_run(run))
    stored.library.mover.move([(kept.images, RunFolder(stored, run.number).path)])
    return replace(item, run=run.number)


def _picture(stored: StoredSession, item_id: str, item: Item) -> Item:
    library, prompt = stored.library, item.prompt
    run_number = _run_number(stored, item)
    run, folder = stored.load().run(run_number, item.run_id), RunFolder(stored, run_number)
    feedback, others = run.feedback_on(prompt), folder.numbers(prompt)
    number = folder.next_number(prompt, feedback) if item.image is None or item.image in others else item.image
    # An item from format 1 holds no verdict: it shares its prompt's stars, as it did.
    if item.image is not None:
        back = feedback.with_back(number, feedback_fields.decode_verdict(dict(item.verdict)), item.best, others)
        stored.update_run(run.number, run.id, lambda run: run.with_feedback(prompt, back))
    stub = (folder.file(prompt, number, RECORD), trash.folder(library, item_id) / "stub")
    moves = [(discarding.kept_as(library, item_id, ending), folder.file(prompt, number, ending)) for ending in ENDINGS]
    library.mover.move([stub, *moves])
    folder.touch()
    return replace(item, run=run_number, image=number)


def _run_number(stored: StoredSession, item: Item) -> int:
    """That of a picture's own run, which is restored first if it is in the trash."""
    for run in stored.load().runs.values():
        if run.id == item.run_id:
            return run.number
    for other_id, other in trash.items(stored.library).items():
        same = other.kind == "run" and (other.run, other.run_id or item.run_id) == (item.run, item.run_id)
        if same and names.key(present_name(stored.library, other)) == names.key(stored.name):
            return _restore(stored.library, other_id).run
    return item.run


def has_good_copy(stored: StoredSession) -> bool:
    """Whether the backup can be read, and may take the place of the file."""
    try:
        stored.load()
    except NewerFormat:
        return False
    except Unreadable:
        pass
    try:
        session_file.decode(disk.read(stored.files.backup), stored.files.backup)
    except (OSError, Unreadable):
        return False
    return True


def fall_back(stored: StoredSession) -> None:
    """Put the last good copy in place of a session's file, which goes to the trash if it is there."""
    library = stored.library
    with stored.locked():
        files = stored.files
        if not has_good_copy(stored):
            stored.require()
            raise NotFound(f"There is no good copy to put in place of {files.document}. Repair it, or delete it.")
        if stored.exists:
            item_id = trash.open_item(library, Item("session", names.with_ending(stored.name, "-damaged")))
            disk.write(trash.contents(library, item_id).document, [disk.read(files.document)], like=files.document)
        disk.write(files.document, [disk.read(files.backup)], like=files.backup)
    stored.changed()
