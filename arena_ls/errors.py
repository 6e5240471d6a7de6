"""The failures that a user is told about, as opposed to bugs."""


class ArenaError(Exception):
    """The job cannot be done. The message names the cause and the way out."""


class CancelledError(Exception):
    """The user stopped the job."""


def printable(message: str) -> str:
    """A message may quote a pack or a program's output, which must not drive the terminal."""
    return "".join(char if char.isprintable() or char in "\n\t" else " " for char in message)
