"""Session Memory for ComfyUI."""

from pathlib import Path

from .context_manager import ContextManager
from .session_memory import Favorites, FeedbackEditor, Pick, PromptList, Reader, Writer

NODE_CLASS_MAPPINGS = {
    "SessionMemory_Reader": Reader,
    "SessionMemory_Writer": Writer,
    "SessionMemory_FeedbackEditor": FeedbackEditor,
    "SessionMemory_ContextManager": ContextManager,
    "SessionMemory_PromptList": PromptList,
    "SessionMemory_Favorites": Favorites,
    "SessionMemory_Pick": Pick,
}
NODE_DISPLAY_NAME_MAPPINGS = {
    "SessionMemory_Reader": "🧠 Session Memory Reader",
    "SessionMemory_Writer": "💾 Session Memory Writer",
    "SessionMemory_FeedbackEditor": "⭐ Session Feedback Editor",
    "SessionMemory_ContextManager": "Context Manager",
    "SessionMemory_PromptList": "Session Prompt List",
    "SessionMemory_Favorites": "Session Favorites",
    "SessionMemory_Pick": "Session Pick",
}
# Absolute, so that it also holds when a folder in custom_nodes re-exports it from an installed wheel.
WEB_DIRECTORY = str(Path(__file__).absolute().parent / "web")

__all__ = ["NODE_CLASS_MAPPINGS", "NODE_DISPLAY_NAME_MAPPINGS", "WEB_DIRECTORY"]
