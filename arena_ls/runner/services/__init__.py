"""A pack's services: up and fresh for an agent or a judging, and gone afterwards."""
