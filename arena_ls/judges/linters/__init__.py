"""Lint reports: how each linter is asked for one, and how it is read."""
