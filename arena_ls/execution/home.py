"""A home folder that setup and judges may write to, in which the user's toolchains still work."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from arena_ls.ecosystems.builds.home_files import INSTALLATIONS, SETTINGS
from arena_ls.execution.environment import host_path

_SHARED = {".local", "share", "state", ".config", ".cache", "Library", "Application Support"}
"""Folders in which any program makes a folder of its own."""


def furnish_home(home: Path, hidden: Iterable[Path]) -> None:
    """Makes the folder, with nothing of the user's but their toolchains and those settings."""
    users = Path.home()
    secret = [path.resolve() for path in hidden if not users.resolve().is_relative_to(path)]
    home.mkdir(mode=0o700)
    for file in _matching(users, SETTINGS):
        # A settings file can be a link into the very repository that a judge must not see.
        if not any(map(Path(os.path.realpath(file)).is_relative_to, secret)):
            copy = home / file.relative_to(users)
            with suppress(OSError):
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, copy)
    for source in (*_matching(users, INSTALLATIONS), *_on_path(users)):
        link = home / source.relative_to(users)
        # Below another link, this one would be made in the user's own home.
        if link.parent.resolve().is_relative_to(home.resolve()):
            with suppress(OSError):
                link.parent.mkdir(parents=True, exist_ok=True)
                link.symlink_to(source)


def _matching(folder: Path, globs: Iterable[str]) -> Iterator[Path]:
    for glob in globs:
        with suppress(OSError):
            yield from folder.glob(glob)


def _on_path(users: Path) -> Iterator[Path]:
    """The installations that PATH leads into, since their programs look for them under `~`."""
    for folder in map(Path, host_path()):
        if folder.is_relative_to(users) and os.access(folder, os.F_OK):
            parts = folder.relative_to(users).parts
            depth = next((at for at, part in enumerate(parts) if part not in _SHARED), None)
            if depth is not None:
                yield users.joinpath(*parts[: depth + 1])
