"""Where reset and deleted things wait to be restored. Each item is a folder with an about.json in it."""

import json
import secrets
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from ..model.errors import SessionMemoryError
from . import disk
from .library import Files, Library

FOLDER = ".trash"


@dataclass(frozen=True)
class Item:
    kind: str
    """session, run, image, context or pruned."""
    name: str
    """The session's id when the item was made, or the context file's path."""
    run: int = 0
    run_id: str = ""
    prompt: int = 0
    deleted: str = ""
    identity: str = ""
    """The session's. Format 1 had neither this nor what follows."""
    image: int | None = None
    verdict: Mapping[str, Any] = field(default_factory=dict)
    best: bool = False


def new_id() -> str:
    return f"{datetime.now(timezone.utc):%Y%m%d-%H%M%S-%f}-{secrets.token_hex(2)}"


def folder(library: Library, item_id: str) -> Path:
    return library.path(FOLDER, item_id)


def contents(library: Library, item_id: str) -> Files:
    return Files(*(library.path(FOLDER, item_id, name) for name in Files._fields))


def open_item(library: Library, item: Item, item_id: str = "") -> str:
    """Returns its id. It is listed once its contents have arrived. Hold the lock."""
    item_id = item_id or new_id()
    about = replace(item, deleted=datetime.now(timezone.utc).isoformat(timespec="microseconds"))
    library.write_file(folder(library, item_id) / "about.json", [json.dumps(asdict(about)).encode()])
    return item_id


def holds(library: Library, item_id: str) -> bool:
    with suppress(SessionMemoryError, ValueError):
        return any(path.exists() for path in contents(library, item_id))
    return False


def items(library: Library) -> dict[str, Item]:
    """By id, newest first."""
    library.finish_moves()
    found: dict[str, Item] = {}
    for about in library.path(FOLDER).glob("*/about.json"):
        with suppress(OSError, ValueError, TypeError):
            if holds(library, about.parent.name):
                found[about.parent.name] = Item(**json.loads(disk.read(library.path(about.name, under=about.parent))))
    return dict(sorted(found.items(), key=lambda pair: (str(pair[1].deleted), pair[0]), reverse=True))


def empty(library: Library, only: Collection[str] | None = None) -> None:
    """Moved aside under the lock and removed outside it, so that a large trash holds up no rating."""
    doomed = library.path(".emptied")
    with library.locked():
        sources = [library.path(FOLDER)] if only is None else [folder(library, item_id) for item_id in only]
        doomed.mkdir(exist_ok=True)
        # Not by the Mover, whose plan needs room: this must work on a full disk.
        disk.rename_all([(source, doomed / secrets.token_hex(8)) for source in sources])
    with disk.disk_errors(doomed), suppress(FileNotFoundError):
        disk.remove(doomed)
