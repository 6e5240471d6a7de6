"""One module per judge type, behind one protocol."""
