"""The versions of interpreters and compilers that a pack asks for."""
