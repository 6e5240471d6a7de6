"""The rough structure of text that may be half typed."""
