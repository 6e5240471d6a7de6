"""One module per agent CLI, each with an `ADAPTER`."""
