"""Context files: a rolling history of PROMPT:/STATE: blocks, at a path that a workflow names.

Workflows come from strangers, so only a .txt or .md file that is empty or a history is ever changed.
"""

import hashlib
import io
import os
import site
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from ..model import limits
from ..model.errors import Conflict, InvalidInput, Unreadable
from ..text import blocks
from . import disk, trash
from .library import Library
from .trash import Item

SUFFIXES = (".txt", ".md")


class ContextFiles:
    def __init__(self, library: Library, protected: Sequence[Path] = ()) -> None:
        """`protected` are folders in which no context file may be written."""
        self._library, self._protected = library, protected

    def locate(self, file_path: str) -> Path:
        # Windows' "Copy as path" adds the quotes.
        typed = limits.text(file_path, "file_path", 4096).strip().strip('"')
        if not typed or "\0" in typed or ":" in os.path.basename(typed):
            raise InvalidInput(f"file_path {file_path!r:.80} is not a file name. Give one such as prompt.txt.")
        # Merely looking at a share sends the user's Windows credentials to whatever machine the workflow names.
        if typed.replace(os.altsep or "\\", "\\").startswith("\\\\"):
            raise InvalidInput(
                f"file_path {typed!r:.80} is on a network share. Map it to a drive letter, and use that."
            )
        path = Path(os.path.realpath(os.path.abspath(os.fsdecode(typed.encode()))))
        if path.suffix.lower() not in SUFFIXES:
            raise InvalidInput(f"{path} is not a .txt or .md file. Give the context file one of those endings.")
        if os.path.exists(path) and not os.path.isfile(path):
            raise InvalidInput(f"{path} is not a plain file. Choose another file_path.")
        return path

    def append(self, path: Path, block: str, count: int) -> None:
        """Blocks before the last `count` go to the trash, where all those of one file are one item."""

        def change(history: list[str]) -> list[str]:
            history = history if history[-1:] == [block] else [*history, block]
            if pruned := history[:-count]:
                with self._library.locked():
                    item_id = trash.open_item(self._library, Item("pruned", str(path)), _pruned_id(path))
                    part = trash.contents(self._library, item_id).document / f"{time.time_ns():020}.txt"
                    disk.write(part, [blocks.join(pruned).encode()], like=path)
            return history[-count:]

        self._change(path, change)

    def seed(self, path: Path, block: str) -> bool:
        """Start the history if it is empty, and say whether it was."""
        if is_empty := not _text(path).strip():
            self._change(path, lambda history: history or [block])
        return is_empty

    def reset(self, path: Path) -> str | None:
        """Returns the trash item, if there was a history."""
        library, item_id = self._library, None
        if self._history(path) or os.path.exists(path):
            with _lock(path).held(), library.locked():
                if self._history(path):
                    # Copied, since it may be on another disk.
                    item_id = trash.open_item(library, Item("context", str(path)))
                    disk.write(trash.contents(library, item_id).document, [disk.read(path)], like=path)
                # What is pruned from the next story must not join what was pruned from this one.
                library.mover.move([(trash.folder(library, _pruned_id(path)), trash.folder(library, trash.new_id()))])
                disk.remove(path)
        return item_id

    def put_back(self, item_id: str, item: Item) -> None:
        """Pruned blocks go in front of the history. A whole history takes its place, and it goes to the trash."""
        path, kept = self.locate(item.name), trash.contents(self._library, item_id).document
        if item.kind == "context":
            self.reset(path)
        self._history(path)
        with _lock(path).held(), self._library.locked():
            if item.kind == "pruned":
                earlier = [block for part in sorted(kept.glob("*.txt")) for block in blocks.parse(_text(part))]
                _write(path, [*earlier, *self._history(path)])
            elif path.exists():
                raise Conflict(f"{path} is being written to. Try again when the workflow has finished.")
            else:
                disk.write(path, [disk.read(kept)], like=kept)
            disk.remove(kept.parent)

    def _change(self, path: Path, change: Callable[[list[str]], list[str]]) -> None:
        # Looked at once before locking, so that no lock file appears beside a file that is refused.
        self._history(path)
        with _lock(path).held():
            before = self._history(path)
            if (after := change(before)) != before:
                _write(path, after)

    def _history(self, path: Path) -> list[str]:
        """The blocks of a file that may be changed."""
        if "custom_nodes" in map(str.lower, path.parts) or any(map(path.is_relative_to, self._forbidden())):
            raise InvalidInput(f"{path} is among custom nodes or Python's own files. Choose another file_path.")
        text = _text(path)
        if text.strip() and not blocks.is_only_history(text):
            raise _not_a_history(path)
        history = blocks.parse(text)
        return [*history[:-1], *map(blocks.as_block, history[-1:])]

    def _forbidden(self) -> list[Path]:
        # A system Python's prefix (/usr) or a venv made in ComfyUI's own folder also holds what is not Python's.
        prefixes = [Path(prefix).resolve() for prefix in (sys.prefix, sys.base_prefix)]
        whole = [prefix for prefix in prefixes if not Path.cwd().is_relative_to(prefix)]
        parts = [prefix / name for prefix in prefixes for name in ("lib", "lib64", "Lib", "bin", "Scripts")]
        return [*whole, *parts, *(Path(folder).resolve() for folder in (site.getusersitepackages(), *self._protected))]


def _pruned_id(path: Path) -> str:
    return f"pruned-{hashlib.sha256(os.fsencode(path)).hexdigest()[:16]}"


def _write(path: Path, history: Sequence[str]) -> None:
    data = blocks.join(history).encode() + b"\n"
    if len(data) > limits.CONTEXT_FILE_BYTES:
        raise InvalidInput(f"{path} would pass {limits.CONTEXT_FILE_BYTES >> 20} MB. Lower history_count.")
    disk.write(path, [data])


def _lock(path: Path) -> disk.Lock:
    return disk.Lock(path.with_name(f".{path.name}.lock"))


def blocks_in(path: Path) -> list[str]:
    text = _text(path)
    found = blocks.parse(text)
    if text.strip() and not (found and blocks.has_state(found[0])):
        raise _not_a_history(path)
    return found


def _text(path: Path) -> str:
    with disk.disk_errors(path):
        try:
            if path.stat().st_size > limits.CONTEXT_FILE_BYTES:
                raise InvalidInput(f"{path} is over {limits.CONTEXT_FILE_BYTES >> 20} MB. Choose another file_path.")
            return io.TextIOWrapper(io.BytesIO(disk.read(path)), "utf-8-sig").read()
        except FileNotFoundError:
            return ""
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise Unreadable(f"{path} is not UTF-8 text (line {line}). Save it again as UTF-8.") from None


def _not_a_history(path: Path) -> InvalidInput:
    return InvalidInput(
        f"{path} is not a context history, so it was left alone: a history is UTF-8 text that starts with PROMPT: "
        "and has a STATE:. Choose another file_path, or edit the file to match."
    )
