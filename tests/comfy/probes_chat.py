"""Stand-ins for LLM nodes, with the inputs of real ones. Each notes what it read in a file."""

import json

PARAGRAPH = ("STRING", {"multiline": True})


class Chat:
    """Like Gemini's, Claude's and OpenRouter's."""

    CATEGORY, FUNCTION, RETURN_TYPES = "probes", "call", ("STRING",)

    @classmethod
    def INPUT_TYPES(cls):
        return {"required": {"prompt": PARAGRAPH, "log": ("STRING", {})}, "optional": {"system_prompt": PARAGRAPH}}

    def call(self, log, **read):
        with open(log, "a") as file:
            call = file.tell()
            file.write(json.dumps(read) + "\n")
        return (f"PROMPT 1: a paper fox, take {call}\nPROMPT 2: a glass owl, take {call}",)


class TextGenerate(Chat):
    @classmethod
    def INPUT_TYPES(cls):
        return {"required": {"prompt": ("STRING", {"multiline": True, "dynamicPrompts": True}), "log": ("STRING", {})}}


NODE_CLASS_MAPPINGS = {f"Probe{node.__name__}": node for node in (Chat, TextGenerate)}
