"""Snapshots, checkouts and diffs; child processes, their environment and their sandbox."""
