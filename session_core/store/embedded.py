"""What a picture file says of itself: its prompt, its recipe and its stars."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from PIL import Image

from ..graph import recipes
from ..graph.workflow import Workflow
from ..model.recipe import Recipe


@dataclass(frozen=True)
class Embedded:
    prompt: str = ""
    """Empty if it cannot be known."""
    recipe: Recipe = field(default_factory=Recipe)
    """Without `width` and `height`, which are the pixels' to tell."""
    stars: int = 0
    """1 to 5, or 0 for none."""
    graphs: Mapping[str, Any] | None = None
    """ComfyUI's, as `prompt` and `workflow`."""


def read(image: Image.Image) -> Embedded:
    """`image` is fresh from `Image.open`. Its pixels are not decoded, and odd metadata is passed over."""
    try:
        workflow = Workflow.from_api(json.loads(image.info.get("prompt", "")))
    except ValueError:
        return Embedded()
    for saver in workflow.of_kind("SaveImage"):
        if source := workflow[saver].wires.get("images"):
            return Embedded(recipes.positive(workflow, source) or "", recipes.read(workflow, source, [1])[0])
    return Embedded()
