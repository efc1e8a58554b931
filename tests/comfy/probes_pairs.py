"""A node that shows which negative it got with each prompt."""


class Pair:
    CATEGORY = "probes"
    FUNCTION = "call"
    OUTPUT_NODE = True
    RETURN_TYPES = ()

    @classmethod
    def INPUT_TYPES(cls):
        return {"required": {"positive": ("STRING", {}), "negative": ("STRING", {})}}

    def call(self, positive, negative):
        return {"ui": {"pairs": [[positive, negative]]}}


# Not a literal, which Manager would list as one of the pack's nodes.
NODE_CLASS_MAPPINGS = {f"Probe{node.__name__}": node for node in [Pair]}
