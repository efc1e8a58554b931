"""How a picture was made, as far as its graph tells."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Recipe:
    seed: int | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    """Ready for JSON. What is not known is absent; docs/recipes.md lists the keys."""

    @property
    def names(self) -> list[str]:
        """The model and the LoRAs, for search."""
        loras = self.settings.get("loras")
        rows = [lora for lora in loras if isinstance(lora, dict)] if isinstance(loras, list) else []
        return [
            name for name in (self.settings.get("model"), *(row.get("name") for row in rows)) if isinstance(name, str)
        ]
