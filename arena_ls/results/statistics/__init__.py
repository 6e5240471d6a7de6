"""Intervals, exact tests and rankings."""
