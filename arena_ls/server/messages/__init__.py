"""The server's own commands and notifications."""
