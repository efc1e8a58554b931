"""The Context Manager node."""

from typing import Any

from . import comfy_host
from .session_core.model import limits
from .session_core.nodes.console import printable_errors
from .session_core.nodes.sockets import CATEGORY, Sockets, always, choice, integer, paragraph, switch, texts

READ, APPEND = MODES = ("Read_Context", "Append_and_Prune")


class ContextManager:
    CATEGORY = CATEGORY
    DESCRIPTION = (
        "Keeps a rolling history of PROMPT:/STATE: blocks in a text file, so that an LLM can carry on a story."
    )
    SEARCH_ALIASES = ("rolling history", "chat history", "story memory", "text file")
    FUNCTION = "manage"
    OUTPUT_NODE = True
    RETURN_TYPES = ("STRING",)
    RETURN_NAMES = ("context",)
    OUTPUT_TOOLTIPS = ("When reading, the last blocks. When appending, new_generation, passed through.",)

    @classmethod
    def INPUT_TYPES(cls) -> Sockets:
        path_tooltip = "A .txt or .md file. A relative path starts in ComfyUI's working directory."
        return {
            "required": {
                "file_path": ("STRING", {"default": "prompt.txt", "tooltip": path_tooltip}),
                "history_count": integer(
                    2,
                    1,
                    100_000,
                    "How many blocks to give when reading, or keep when appending. Older ones go to the trash.",
                ),
                "mode": choice(MODES, "Read before the LLM; append after it, with a second node."),
                "force_reset": switch("Move the file to the trash first. Switches itself off."),
            },
            "optional": {"new_generation": paragraph("The text to append. When reading, it starts an empty history.")},
        }

    @classmethod
    def IS_CHANGED(
        cls, file_path: str | None = None, mode: str | None = None, force_reset: bool | None = False, **_: Any
    ) -> str | float:
        reads_only = mode == READ and force_reset is False
        return (reads_only and comfy_host.studio.contexts.fingerprint(file_path)) or always()

    @printable_errors()
    def manage(
        self, file_path: str, history_count: int, mode: str, force_reset: bool, new_generation: Any = None
    ) -> dict[str, Any]:
        appending = limits.choice(mode, "mode", MODES) == APPEND
        text = "\n".join(
            limits.text(one, "new_generation", limits.CONTEXT_FILE_BYTES) for one in texts(new_generation or "")
        )
        path, text = comfy_host.studio.contexts.manage(file_path, history_count, appending, force_reset, text)
        return {"ui": {"path": [str(path)]}, "result": (text,)}
