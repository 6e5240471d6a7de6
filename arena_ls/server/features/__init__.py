"""What the server does. A feature is a module with `register(server)`, which the server calls.

The editing and results features are imported at start-up. To keep that quick, each imports the
module that does its work at first use.
"""
