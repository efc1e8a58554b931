"""Pictures and texts -> vectors, by SigLIP 2 on the CPU. torch is imported only when something is encoded."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from ..text.phrases import READ_CHARACTERS
from .tokenizer import Tokenizer
from .vectors import WIDTH, Rows, Vector, unit

if TYPE_CHECKING:
    from .siglip import Tower

NAME = "google/siglip2-base-patch16-224"
FILES = ("config.json", "tokenizer.json", "model.safetensors")
VERSION = "siglip2-base-2"
"""Changes whenever the vectors would."""
MOST_PIECES = 12
"""Of one text. Each costs as much as a text of its own."""
_PIECES_AT_ONCE = 16
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n")
_CLAUSE_END = re.compile(r"(?<=[,;，、；])")


class Encoder:
    """Each tower is loaded when it is first used, and is freed with this object."""

    def __init__(self, folder: Path, between_layers: Callable[[], None] = lambda: None) -> None:
        """`between_layers` is called every few hundredths of a second, and may raise to stop the work."""
        if missing := [name for name in FILES if not (folder / name).is_file()]:
            raise FileNotFoundError(f"{folder} lacks {', '.join(missing)}. Put the files of {NAME} there.")
        self._folder, self._between_layers = folder, between_layers

    def pictures(self, images: Sequence[Image.Image]) -> Rows:
        """A row for each, laid out as vectors.py says."""
        return np.array([self._picture(image.convert("RGB")) for image in images], np.float32).reshape(-1, 2 * WIDTH)

    def texts(self, texts: Sequence[str]) -> Rows:
        """A unit row for each: the mean of its sentences, because the model was trained on short captions."""
        if not texts:
            return np.zeros((0, WIDTH), np.float32)
        pieces = [self._pieces(text) for text in texts]
        distinct, vectors = list(dict.fromkeys(piece for each in pieces for piece in each)), {}
        for start in range(0, len(distinct), _PIECES_AT_ONCE):
            batch = distinct[start : start + _PIECES_AT_ONCE]
            tokens = np.array([self._tokenizer.row(piece, self._text.positions) for piece in batch], np.int64)
            vectors.update(zip(batch, unit(self._text.read(tokens)), strict=True))
        return unit(np.array([np.mean([vectors[piece] for piece in each], axis=0) for each in pieces]))

    def _picture(self, image: Image.Image) -> Vector:
        """The mean of two views: the whole, and the middle at twice the size, where the finish can be seen."""
        (width, height), size = image.size, (self._vision.side, self._vision.side)
        reach = min(width, height) / 4
        middle = (width / 2 - reach, height / 2 - reach, width / 2 + reach, height / 2 + reach)
        views = np.array([image.resize(size, Image.Resampling.BILINEAR, box) for box in (None, middle)])
        return np.concatenate([unit(unit(part).mean(axis=0)) for part in self._vision.see(views)])

    def _pieces(self, text: str) -> list[str]:
        # The tokenizer refuses half a surrogate pair, which JSON can carry.
        text = text[:READ_CHARACTERS].lower().encode(errors="ignore").decode()
        sentences = [sentence.strip() for sentence in _SENTENCE_END.split(text)]
        pieces = [piece for sentence in sentences if any(map(str.isalnum, sentence)) for piece in self._cut(sentence)]
        if len(pieces) > MOST_PIECES:
            pieces = [" ".join(part) for part in np.array_split(np.array(pieces, object), MOST_PIECES)]
        return pieces or [text.strip()]

    def _cut(self, sentence: str) -> list[str]:
        """Halve what the model would cut short, such as a long list of tags: at a comma, or else at a space."""
        if len(self._tokenizer.ids(sentence)) < self._text.positions:
            return [sentence]
        choices = (list(filter(None, _CLAUSE_END.split(sentence))), re.split(r"(?<=\s)", sentence), list(sentence))
        parts = next(parts for parts in choices if len(parts) > 1)
        halves = parts[: len(parts) // 2], parts[len(parts) // 2 :]
        return [piece for half in halves for piece in self._cut("".join(half).strip())]

    @cached_property
    def _vision(self) -> "Tower":
        return self._tower("vision")

    @cached_property
    def _text(self) -> "Tower":
        return self._tower("text")

    def _tower(self, name: str) -> "Tower":
        from .siglip import Tower

        return Tower(self._folder, name, self._between_layers)

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        return Tokenizer(self._folder / "tokenizer.json")
