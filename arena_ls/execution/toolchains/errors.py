"""A version that a pack needs and that cannot be had."""

from arena_ls.errors import ArenaError


class ToolchainError(ArenaError):
    """It is not installed, and it cannot be fetched. The message says how to get it."""
