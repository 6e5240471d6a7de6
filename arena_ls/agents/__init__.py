"""One module per agent, behind one protocol."""
