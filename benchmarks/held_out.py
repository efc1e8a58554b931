"""What people.py and prose.py share: vectors that are encoded once, held-out draws, and rank correlation."""

import argparse
import hashlib
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from comfyui_session_memory.session_core.learning import encoder, looks

HELD_OUT = 3 / 8


def arguments(description: str, folder: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("folder", type=Path, help=folder)
    parser.add_argument("--encoder", type=Path, required=True, help=f"a folder with the files of {encoder.NAME}")
    parser.add_argument("--cache", type=Path, default=Path(tempfile.gettempdir(), "session-memory-vectors"))
    return parser


class Vectors:
    def __init__(self, model: Path, cache: Path) -> None:
        self._encoder, self._cache = encoder.Encoder(model), cache / encoder.VERSION
        self._cache.mkdir(parents=True, exist_ok=True)
        self.phrases = {phrase: self.of(phrase) for phrase in looks.PHRASES}

    def of(self, subject: str | Path) -> np.ndarray:
        """A text's vector, or that of the picture at a path."""
        is_text = isinstance(subject, str)
        path = self._cache / f"{hashlib.sha256(subject.encode() if is_text else subject.read_bytes()).hexdigest()}.npy"
        if not path.exists():
            rows = self._encoder.texts([subject]) if is_text else self._encoder.pictures([Image.open(subject)])
            np.save(path, rows[0])
        return np.load(path)


def draw(groups: np.ndarray, count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The places to learn from and to test on. Whole groups are held out."""
    distinct = rng.permutation(np.unique(groups))
    held = np.isin(groups, distinct[: round(HELD_OUT * len(distinct))])
    return rng.permutation(np.flatnonzero(~held))[:count], np.flatnonzero(held)


def spearman(first: np.ndarray, second: np.ndarray) -> float:
    """0 when either is constant."""
    a, b = (np.sign(np.subtract.outer(values, values)).sum(axis=1) for values in (first, second))
    return float(a @ b / max(np.sqrt((a @ a) * (b @ b)), 1e-9))


def print_table(corner: str, rows: dict[str, dict[str, float]]) -> None:
    columns = list(dict.fromkeys(column for row in rows.values() for column in row))
    print(f"\n| {corner} | {' | '.join(columns)} |\n{'|---' * (len(columns) + 1)}|")
    for name, row in rows.items():
        print(f"| {name} | {' | '.join(f'{row[column]:.3f}' if column in row else '' for column in columns)} |")
