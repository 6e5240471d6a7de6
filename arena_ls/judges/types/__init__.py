"""One module for each judge type, named after it."""
