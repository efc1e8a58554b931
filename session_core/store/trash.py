"""Where reset and deleted things wait to be restored. Each item is a folder with an about.json in it."""

import json
import secrets
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from datetime import datetime, timezone
from pathlib import Path

from ..model import names
from ..model.errors import Conflict, NotFound, Unreadable
from ..model.session import Session
from . import disk, picture_files, session_file
from .library import Files, Store

FOLDER = ".trash"


@dataclass(frozen=True)
class Item:
    kind: str
    """session, run, image or context."""
    name: str
    """The session's id, or the context file's path."""
    run: int = 0
    run_id: str = ""
    prompt: int = 0
    deleted: str = ""


def _open_item(store: Store, item: Item) -> Files:
    now = datetime.now(timezone.utc)
    folder = store.path(FOLDER, f"{now:%Y%m%d-%H%M%S-%f}-{secrets.token_hex(2)}")
    about = replace(item, deleted=now.isoformat(timespec="seconds"))
    disk.write(folder / "about.json", [json.dumps(asdict(about)).encode()])
    return _contents(store, folder)


def _contents(store: Store, folder: Path) -> Files:
    return Files(*(store.path(name, under=folder) for name in ("document", "images", "backup")))


def discard_session(store: Store, session_id: str) -> None:
    with store.locked():
        files = store.files(session_id)
        if any(path.exists() for path in files):
            kept = _open_item(store, Item("session", names.from_stem(files.images.name)))
            # If the file was deleted by hand, its backup is all that is left of it.
            sources = files if files.document.exists() else Files(files.backup, files.images, files.document)
            store.mover.move(list(zip(sources, kept, strict=True)))
    store.on_change(session_id)


def vacated(store: Store, session_id: str) -> Files:
    """Where a new session goes, cleared of anything left by one whose file was deleted by hand. Hold the lock."""
    discard_session(store, session_id)
    return store.files(session_id)


def discard_run(store: Store, session_id: str, number: int, run_id: str | None = None) -> None:
    with store.locked():
        run = store.load(session_id).run(number, run_id)
        kept = _open_item(store, Item("run", names.clean(session_id), number))
        disk.write(kept.document, session_file.encode(Session().with_run(run)))
        store.update(session_id, lambda session: session.without_run(number))
        store.mover.move([(picture_files.run_folder(store, session_id, number), kept.images)])


def discard_strays(store: Store, session_id: str, number: int) -> None:
    """Clear away images that already lie where a new run's will go. Hold the lock."""
    if (folder := picture_files.run_folder(store, session_id, number)).exists():
        kept = _open_item(store, Item("session", names.clean(session_id)))
        store.mover.move([(folder, kept.images / folder.name)])


def discard_image(store: Store, session_id: str, run: int, run_id: str | None, prompt: int, number: int) -> None:
    def unmarked(session: Session) -> Session:
        found = session.run(run)
        if prompt not in found.feedback or found.feedback[prompt].best_image != number:
            return session
        feedback = {**found.feedback, prompt: replace(found.feedback[prompt], best_image=None)}
        return session.with_run(replace(found, feedback=feedback))

    with store.locked():
        found = store.load(session_id).run(run, run_id)
        path = picture_files.existing(store, session_id, run, prompt, number)
        store.update(session_id, unmarked)
        kept = _open_item(store, Item("image", names.clean(session_id), run, found.id, prompt))
        store.mover.move([(path, kept.document)])
    store.on_change(session_id)


def keep_context(store: Store, path: Path, data: bytes) -> None:
    """Take a copy of a context file that is about to be deleted. It may be on another disk, so it is not moved."""
    with store.locked():
        disk.write(_open_item(store, Item("context", str(path))).document, [data])


def fall_back(store: Store, session_id: str) -> None:
    """Put the last good copy in place of a session's file, which goes to the trash."""
    with store.locked():
        files = store.existing(session_id)
        if not has_good_copy(files):
            raise NotFound(f"There is no good copy of {files.document}. Repair it in a text editor, or delete it.")
        kept = _open_item(store, Item("session", f"{names.clean(session_id)[:100]}-damaged"))
        disk.write(kept.document, [files.document.read_bytes()])
        disk.write(files.document, [files.backup.read_bytes()])
    store.on_change(session_id)


def has_good_copy(files: Files) -> bool:
    try:
        session_file.decode(files.backup.read_bytes(), files.backup)
    except (OSError, Unreadable):
        return False
    return True


def items(store: Store) -> dict[str, Item]:
    """By id, newest first. An item whose contents never arrived is not listed."""
    store.finish_moves()
    found: dict[str, Item] = {}
    for about in sorted(store.path(FOLDER).glob("*/about.json"), reverse=True):
        with suppress(OSError, ValueError, TypeError):
            if any(path.exists() for path in _contents(store, store.path(FOLDER, about.parent.name))):
                found[about.parent.name] = Item(**json.loads(store.path(about.name, under=about.parent).read_bytes()))
    return found


def restore(store: Store, item_id: str, put_context: Callable[[str, bytes], None]) -> Item:
    """Put an item back, overwriting nothing, and say where it went."""
    item = items(store).get(item_id)
    if item is None:
        raise NotFound("That item is no longer in the trash. Open the trash again.")
    folder = store.path(FOLDER, item_id)
    kept = _contents(store, folder)
    if item.kind == "context":
        with disk.disk_errors(folder):
            put_context(item.name, kept.document.read_bytes())
    with store.locked():
        if item.kind == "session":
            item = _restore_session(store, item, kept)
        elif item.kind == "run":
            item = _restore_run(store, item, kept)
        elif item.kind == "image":
            _restore_image(store, item, kept)
        disk.remove(folder)
    if item.kind != "context":
        store.on_change(item.name)
    return item


def _restore_session(store: Store, item: Item, kept: Files) -> Item:
    if not kept.document.exists():
        raise Conflict(f"These images belong to no stored run. Copy them from {kept.images} if you want them.")
    session_id = store.free_id(item.name)
    store.mover.move(list(zip(kept, vacated(store, session_id), strict=True)))
    return replace(item, name=session_id)


def _restore_run(store: Store, item: Item, kept: Files) -> Item:
    session = store.load(item.name)
    run = session_file.decode(kept.document.read_bytes(), kept.document).run(item.run)
    if not session.holds(run) and (run.number in session.runs or run.number > session.run_count):
        run = replace(run, number=session.run_count + 1)
        discard_strays(store, item.name, run.number)
    if not session.holds(run):
        store.update(item.name, lambda session: session.with_run(run))
    store.mover.move([(kept.images, picture_files.run_folder(store, item.name, run.number))])
    return replace(item, run=run.number)


def _restore_image(store: Store, item: Item, kept: Files) -> None:
    run = store.load(item.name).run(item.run, item.run_id)
    store.mover.move([(kept.document, picture_files.next_path(store, item.name, run, item.prompt))])


def empty(store: Store) -> None:
    """Moved aside under the lock and removed outside it, so that a large trash holds up no rating."""
    doomed = store.path(".emptied")
    with store.locked():
        store.mover.move([(store.path(FOLDER), doomed / secrets.token_hex(8))])
    with disk.disk_errors(doomed), suppress(FileNotFoundError):
        disk.remove(doomed)
