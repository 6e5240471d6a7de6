"""What a command is started in: the host, or bubblewrap."""
