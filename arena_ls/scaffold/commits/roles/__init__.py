"""Which of a commit's files are its tests, and which are its fix."""
