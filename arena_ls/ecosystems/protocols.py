"""What an ecosystem may ask of a repository and of the machine."""

from collections.abc import Iterator, Sequence
from typing import Any, Protocol


class FileTree(Protocol):
    """The files under one folder. One that is missing or malformed reads as empty."""

    @property
    def folder(self) -> str:
        """From the repository's root; empty for the root itself."""

    @property
    def paths(self) -> Sequence[str]: ...

    def upwards(self) -> Iterator["FileTree"]:
        """This folder, then each one above it."""

    def has(self, *paths: str) -> bool:
        """Whether any of them is there."""

    def text(self, path: str) -> str: ...

    def toml(self, path: str) -> dict[str, Any]: ...

    def json(self, path: str) -> dict[str, Any]: ...


class Machine(Protocol):
    """What is installed, as a workspace would find it."""

    def has(self, program: str) -> bool: ...

    def output_of(self, argv: Sequence[str]) -> str:
        """What the command prints in an empty folder; nothing if it cannot start."""

    def is_in_checkout(self, path: str) -> bool:
        """Whether the path leads into the user's own working copy."""
