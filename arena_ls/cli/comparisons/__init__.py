"""The commands that compare agents."""
