"""Where a command runs, and with which environment."""
