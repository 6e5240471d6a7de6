"""What an ecosystem may ask of a repository and of the machine."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any, Protocol


class FileTree(Protocol):
    """The files under one folder. One that is missing or malformed reads as empty."""

    @property
    def folder(self) -> str:
        """From the repository's root; empty for the root itself."""

    @property
    def paths(self) -> Sequence[str]: ...

    @property
    def date(self) -> datetime | None:
        """When the commit was made, in UTC; None for a working tree."""

    @property
    def has_version_tag(self) -> bool:
        """Whether a build that takes its version from git's tags will find one."""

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

    def version(self, key: str) -> str | None:
        """The version on PATH, such as 3.11.7, for a key of a pack's `toolchain`."""

    def installed_versions(self, key: str) -> Sequence[str]:
        """Every version that a pack can have with no download, the newest first."""

    def can_provide(self, key: str, version: str) -> bool:
        """Whether a version such as 3.8 is installed, or there is a way to try to fetch it."""

    def output_of(self, argv: Sequence[str]) -> str:
        """What the command prints in an empty folder; nothing if it cannot start."""

    def is_in_checkout(self, path: str) -> bool:
        """Whether the path leads into the user's own working copy."""
