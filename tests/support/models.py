"""The real encoder, which the tests use when it is on disk."""

import os
from pathlib import Path

import pytest

from . import comfy

NAME = "siglip2-base-patch16-224"


def encoder_folder():
    found = comfy.find()
    places = [os.environ.get("SESSION_MEMORY_ENCODER"), found and found[0] / "models" / "session_memory" / NAME]
    for folder in map(Path, filter(None, places)):
        if (folder / "model.safetensors").is_file():
            return folder
    pytest.skip("the real encoder is not on disk: download it in ComfyUI, or set SESSION_MEMORY_ENCODER")
