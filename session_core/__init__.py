"""Everything the pack does, with no knowledge of ComfyUI or of the node classes."""
