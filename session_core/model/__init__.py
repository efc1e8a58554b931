"""Sessions, runs, prompts and pictures as values; names, limits and errors."""
