"""Running a judge's command, and making sense of its output."""
