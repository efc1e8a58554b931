"""Context files: a rolling history of PROMPT:/STATE: blocks, at a path that a workflow names.

Workflows come from strangers, so only a .txt or .md file that is empty or a history is ever changed.
"""

import os
import site
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from ..graph.fingerprints import Fingerprints, Probe
from ..graph.host import Host
from ..model import limits
from ..model.errors import Conflict, InvalidInput, Unreadable
from ..store import disk, trash
from ..store.library import Store
from ..text import blocks

SUFFIXES = (".txt", ".md")


class Contexts:
    def __init__(self, store: Store, host: Host, protected: Sequence[Path] = ()) -> None:
        self._store, self._host, self._protected = store, host, protected
        self._fingerprints = Fingerprints()

    def fingerprint(self, file_path: str | None) -> str:
        """For a node that only reads."""
        return self._fingerprints.of((self._host.execution().node, file_path), self._probe(file_path))

    def manage(self, file_path: str, count: int, appending: bool, reset: bool, text: str) -> tuple[Path, str]:
        """Returns the file's full path and the node's output."""
        path = self.locate(file_path)
        limits.number(count, "history_count", 1, limits.RUN_NUMBER)
        block = blocks.as_block(limits.text(text, "new_generation", 2 * limits.RUN_CHARACTERS)) if text.strip() else ""
        if appending and not block and not reset:
            raise InvalidInput("new_generation is empty, so there is nothing to append. Connect or type the text.")
        if reset:
            self._reset(path)
        if appending:
            if block:
                self._change(path, lambda history: (history if history[-1:] == [block] else [*history, block])[-count:])
            return path, text

        execution = self._host.execution()
        (foreseen,) = execution.foreseen(file_path=file_path)
        slot, first_time, probe = (execution.node, foreseen), self._probe(foreseen), self._probe(file_path)
        self._fingerprints.record(slot, first_time, path, probe, probe())
        if block and not _text(path).strip():
            self._change(path, lambda history: history or [block])
            self._fingerprints.record(slot, first_time, path, probe, probe())
        return path, blocks.join(_blocks_in(path)[-count:])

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

    def _probe(self, file_path: str | None) -> Probe:
        def version() -> str:
            if file_path is None:
                return ""
            with disk.disk_errors(path := self.locate(file_path)):
                return disk.version(path)

        return version

    def _reset(self, path: Path) -> None:
        if self._history(path) or os.path.exists(path):
            with _lock(path).held():
                if self._history(path):
                    trash.keep_context(self._store, path, path.read_bytes())
                disk.remove(path)

    def put_back(self, file_path: str, data: bytes) -> None:
        """Restore a history from the trash, where the one that has replaced it goes in turn."""
        path = self.locate(file_path)
        self._reset(path)
        with _lock(path).held():
            if path.exists():
                raise Conflict(f"{path} is being written to. Try again when the workflow has finished.")
            disk.write(path, [data])

    def _change(self, path: Path, change: Callable[[list[str]], list[str]]) -> None:
        # Looked at once before locking, so that no lock file appears beside a file that is refused.
        self._history(path)
        with _lock(path).held():
            before = self._history(path)
            if (after := change(before)) == before:
                return
            data = blocks.join(after).encode() + b"\n"
            if len(data) > limits.CONTEXT_FILE_BYTES:
                raise InvalidInput(f"{path} would pass {limits.CONTEXT_FILE_BYTES >> 20} MB. Lower history_count.")
            disk.write(path, [data])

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


def _lock(path: Path) -> disk.Lock:
    return disk.Lock(path.with_name(f".{path.name}.lock"))


def _blocks_in(path: Path) -> list[str]:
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
            return path.read_text("utf-8-sig")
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
