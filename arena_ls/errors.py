"""The failures that a user is told about, as opposed to bugs."""


class ArenaError(Exception):
    """The job cannot be done. The message names the cause and the way out."""


class CancelledError(Exception):
    """The user stopped the job."""
