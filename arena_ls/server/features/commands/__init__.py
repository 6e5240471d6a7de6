"""The commands that make, run and list packs."""
