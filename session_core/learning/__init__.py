"""From ratings to taste, and from taste to a system prompt. Pure."""
