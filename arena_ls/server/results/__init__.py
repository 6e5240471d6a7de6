"""Keeps each pack's last run and proof in step with the disk."""
