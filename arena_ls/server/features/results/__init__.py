"""Stored results, in the editor."""
