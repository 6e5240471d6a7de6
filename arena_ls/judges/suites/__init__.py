"""Running a test command, and judging its report."""
