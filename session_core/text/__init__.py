"""Reading and writing text. Pure."""
