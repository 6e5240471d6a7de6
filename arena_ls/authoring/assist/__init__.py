"""Completion, hover, outline and links."""
