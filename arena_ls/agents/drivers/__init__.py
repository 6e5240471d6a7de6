"""The three kinds of agent: a CLI behind an adapter, a command, and a script."""
