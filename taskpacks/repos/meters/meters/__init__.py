"""Sums up electricity readings."""
