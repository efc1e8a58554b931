"""Each node's work."""
