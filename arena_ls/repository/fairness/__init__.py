"""What the hidden tests ask of an answer that an agent has no way to know."""
