"""A language's test runners and linters, and the commands that start them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tools:
    pass
