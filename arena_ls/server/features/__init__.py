"""One module per feature. Each has `register(server)`, which the server finds and calls."""
