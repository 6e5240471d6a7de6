"""Freezing a pack and its repository into a task."""
