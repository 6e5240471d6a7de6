"""Findings that need the repository."""
