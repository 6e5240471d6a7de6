"""A failure of whatever runs commands, as opposed to a failure of a command."""

from arena_ls.errors import ArenaError


class BackendError(ArenaError):
    """Nothing is known of how the command would have ended, so nobody is to be blamed."""
