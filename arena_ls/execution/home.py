"""A home folder that setup and judges may write to, in which the user's toolchains still work."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from arena_ls.ecosystems.builds.home_files import CACHES, INSTALLATIONS, SETTINGS
from arena_ls.execution.backends.protocol import Backend, BackendWrapper, Launch
from arena_ls.execution.environment import host_path
from arena_ls.execution.process.command import Completed
from arena_ls.system.folders import packages_folder

_SHARED = {".local", "share", "state", ".config", ".cache", "Library", "Application Support"}
"""Folders in which any program makes a folder of its own."""


class BackendWithHome(BackendWrapper):
    """Gives the private home to each command that asks for no other."""

    def __init__(self, backend: Backend, home: Path) -> None:
        super().__init__(backend)
        self._home = home

    def run(self, launch: Launch) -> Completed:
        if "HOME" in (*launch.command.pass_env, *launch.command.env):
            return self._backend.run(launch)
        environment = {**launch.environment, "HOME": str(self._home)}
        mounts = replace(launch.mounts, writable=(*launch.mounts.writable, self._home))
        return self._backend.run(replace(launch, environment=environment, mounts=mounts))


def home_beside(workspace: Path) -> Path:
    return workspace.with_name("home")


def furnish_home(home: Path, hidden: Iterable[Path], *, sandboxed: bool) -> None:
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
        _link(home, source.relative_to(users), source)
    # The sandbox has caches of its own. Here, one that the user lacks would always be cold.
    for name in () if sandboxed else CACHES:
        if not os.path.lexists(home / name):
            with suppress(OSError):
                cache = packages_folder() / "unsandboxed" / name
                cache.mkdir(parents=True, exist_ok=True)
                _link(home, Path(name), cache)


def _link(home: Path, name: Path, target: Path) -> None:
    link = home / name
    # Below another link, this one would be made in the user's own home.
    if link.parent.resolve().is_relative_to(home.resolve()):
        with suppress(OSError):
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(target)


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
