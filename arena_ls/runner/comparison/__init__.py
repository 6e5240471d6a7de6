"""A comparison: its plan, baselines and schedule."""
