"""The HTTP API, and serving it without ComfyUI."""
