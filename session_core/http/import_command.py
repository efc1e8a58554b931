"""`session-memory import`: a folder of pictures into a session, without ComfyUI or beside it."""

import argparse
import os
import sys
import threading
from pathlib import Path

from ..model.errors import SessionMemoryError
from ..nodes.studio import PACK, PACK_SESSIONS
from ..store import sources
from ..store.importing import Import
from ..store.library import Library
from ..store.stored_session import StoredSession

FAVOURITE = 5
INTERRUPTED = 130


def describe(command: argparse.ArgumentParser) -> None:
    command.add_argument("folder", metavar="DIR", type=Path, help="its PNG, JPEG and WebP files, in subfolders too")
    command.add_argument("--session", metavar="NAME", help="default: the folder's name")
    command.add_argument(
        "--store",
        type=Path,
        help="such as ComfyUI/user/session_memory/sessions (default: that of the ComfyUI that the pack is installed "
        "in, or else the pack's own)",
    )
    command.add_argument("--favourites", "--favorites", action="store_true", help=f"rate them all {FAVOURITE}")


def default_store() -> Path:
    installed = PACK.parent.parent / "user" / "session_memory" / "sessions"
    return installed if PACK.parent.name == "custom_nodes" and installed.parents[1].is_dir() else PACK_SESSIONS


def run(args: argparse.Namespace) -> int:
    """Returns the exit status."""
    folder, store = Path(os.path.realpath(args.folder)), args.store or default_store()
    try:
        stored = StoredSession(Library(store), args.session or sources.shown(folder.name))
        job = Import(stored, str(args.folder), FAVOURITE if args.favourites else 0)
    except SessionMemoryError as error:
        _say(str(error), is_fault=True)
        return 1
    _follow(job, folder)
    progress = job.progress
    for name, cause in progress.skipped:
        _say(f"Skipped {name!r}: {cause}")
    counts = f"{progress.added:,} added, {progress.known:,} known already, {len(progress.skipped):,} skipped"
    _say(f"Session {job.stored.name!r} in {store}: {counts}.")
    if not progress.total:
        _say(f"There is no PNG, JPEG or WebP file in {args.folder}. Give another folder.", is_fault=True)
    elif progress.state != "done":
        _say(progress.error or "Stopped. Run the same command again to add the rest.", is_fault=True)
    return INTERRUPTED if progress.state == "cancelled" else int(progress.state != "done" or not progress.total)


def _follow(job: Import, folder: Path) -> None:
    """The work is in another thread, so that Ctrl+C ends it in good order."""
    ended = threading.Event()

    def work() -> None:
        try:
            job.run(lambda: job.of_folder(folder))
        finally:
            ended.set()

    threading.Thread(target=work, daemon=True).start()
    try:
        while not ended.wait(0.5):
            if sys.stderr.isatty():
                progress = job.progress
                text = f"{progress.done:,} of {progress.total:,} files"
                print(
                    ("Waiting for another import" if progress.state == "waiting" else text).ljust(30),
                    end="\r",
                    file=sys.stderr,
                )
    except KeyboardInterrupt:
        job.cancelled.set()
        ended.wait()


def _say(text: str, is_fault: bool = False) -> None:
    """A console that cannot show a name gets it in escapes."""
    stream = sys.stderr if is_fault else sys.stdout
    print(text.encode(stream.encoding, "backslashreplace").decode(stream.encoding), file=stream)
