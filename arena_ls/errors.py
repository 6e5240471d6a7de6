"""The failures that a user is told about, as opposed to bugs."""

from arena_ls.remedies import Remedy, for_terminal


class ArenaError(Exception):
    """The job cannot be done. The message names the cause and the way out.

    A way out that is a flag or a command goes in `remedy`, since the editor has neither. `str`
    words it for the terminal, so an error that wraps another passes on `problem` and `remedy`.
    """

    def __init__(self, *args: object, remedy: Remedy | None = None) -> None:
        super().__init__(*args)
        self.remedy = remedy

    def __str__(self) -> str:
        return for_terminal(super().__str__(), self.remedy)

    @property
    def problem(self) -> str:
        """The message without the remedy."""
        return super().__str__() if self.remedy else str(self)


class CancelledError(Exception):
    """The user stopped the job."""


def printable(message: str) -> str:
    """A message may quote a pack or a program's output, which must not drive the terminal."""
    return "".join(char if char.isprintable() or char in "\n\t" else " " for char in message)
