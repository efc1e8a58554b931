"""A stand-in for the encoder, so that what is built round it can be tested without the download."""

import zlib

import numpy as np
import torch

from comfyui_session_memory.session_core.learning import encoder
from comfyui_session_memory.session_core.learning.vectors import WIDTH, unit

from . import eventually

COLOURS = {"red": (1, 0, 0), "green": (0, 1, 0), "blue": (0, 0, 1)}
SYNONYMS = {"crimson": "red", "vixen": "fox", "frozen": "icy"}


def _word(word):
    return np.random.default_rng(zlib.crc32(SYNONYMS.get(word, word).encode())).normal(size=WIDTH).astype(np.float32)


class StandIn:
    """A text is the sum of its words, and a picture the sum of its colours' names."""

    seen: list

    def __init__(self, folder, between_layers):
        self.between_layers = between_layers

    def texts(self, texts):
        self.between_layers()
        self.seen += texts
        return [unit(sum(map(_word, text.split()))) for text in texts]

    def pictures(self, images):
        self.seen += [image.getpixel((0, 0)) for image in images]
        rows = [
            unit(sum(level * _word(name) for name, level in zip(COLOURS, one.getpixel((0, 0)), strict=True)))
            for one in images
        ]
        return [np.tile(row, 2).astype(np.float32) for row in rows]


def install(studio, monkeypatch):
    """Returns the list of all that gets encoded."""
    monkeypatch.setattr(StandIn, "seen", [], raising=False)
    monkeypatch.setattr(encoder, "Encoder", StandIn)
    studio.sight.files.folder.mkdir(parents=True)
    for name in encoder.FILES:
        (studio.sight.files.folder / name).touch()
    return StandIn.seen


def caught_up(api):
    eventually(lambda: api.get("model")["waiting"] == 0, 600)


def coloured(*names, shade=0):
    """A batch. `shade` makes each picture differ from others of its colour."""
    pixels = [0.9 * torch.tensor(COLOURS[name]) + (shade + at) / 255 for at, name in enumerate(names)]
    return torch.stack([pixel.expand(16, 16, 3) for pixel in pixels])
