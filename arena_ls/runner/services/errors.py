"""A service that cannot be had."""

from collections.abc import Callable

from arena_ls.ecosystems.failures import telling_lines
from arena_ls.errors import ArenaError

_SHOWN_LINES = 20
_ON_REQUEST = (0, 128 + 2, 128 + 15)
"""A clean shutdown, SIGINT and SIGTERM."""


class ServiceError(ArenaError):
    """`heading` is a sentence or two, and `log` what the service printed."""

    def __init__(self, heading: str, log: str = "", exit_code: int | None = None) -> None:
        super().__init__(heading, log, exit_code)
        self.heading, self.log, self.exit_code = heading, log, exit_code

    def __str__(self) -> str:
        lines = [f"  {line}" for line in self.excerpt.splitlines()]
        return "\n".join([f"{self.heading} Its log:", *lines]) if lines else self.heading

    @property
    def excerpt(self) -> str:
        """The first error and the last lines."""
        return "\n".join(telling_lines(self.log, _SHOWN_LINES))

    @property
    def was_asked_to_stop(self) -> bool:
        return self.exit_code in _ON_REQUEST

    def redacted(self, redact: Callable[[str], str]) -> "ServiceError":
        return ServiceError(redact(self.heading), redact(self.log), self.exit_code)
