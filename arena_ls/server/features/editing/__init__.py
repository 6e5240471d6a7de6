"""The language features of a pack and of arena.toml."""
