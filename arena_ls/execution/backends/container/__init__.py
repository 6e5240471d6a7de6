"""Runs commands in a pack's image, through Podman or Docker: one new container for each."""
