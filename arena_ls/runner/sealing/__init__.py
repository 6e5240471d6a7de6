"""Sealed runs, whose agents reach only some hosts, and what open runs may have fetched."""
