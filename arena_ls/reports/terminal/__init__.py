"""Reports and progress in a terminal."""
