"""What we know of each language. Paths and text in, plans out: nothing here starts a process."""
