"""Relays outgoing mail."""
