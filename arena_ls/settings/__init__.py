"""arena.toml, the user's own settings and remembered trust."""
