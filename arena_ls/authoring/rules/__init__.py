"""Findings from a pack's or arena.toml's text alone."""
