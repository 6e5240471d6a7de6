"""Git: snapshots, checkouts and patches."""
