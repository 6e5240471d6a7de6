"""Test reports: how each runner is asked for one, and how it is read."""
