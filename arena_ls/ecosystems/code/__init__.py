"""Reading the names and literals of source code, in any of our languages."""
