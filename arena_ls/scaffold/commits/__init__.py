"""Packs from a repository's history."""
