"""A pack as a Harbor task."""
