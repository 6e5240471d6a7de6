"""Bytes to text, lines and offsets, quoting, plurals."""
