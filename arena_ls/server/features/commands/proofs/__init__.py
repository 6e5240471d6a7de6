"""The commands that act on what a proof found."""
