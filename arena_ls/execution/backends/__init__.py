"""Backends, which start a command: on the host, or inside bubblewrap."""
