"""Finding git, and refusing one that is too old."""

import os
import re
import subprocess
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from arena_ls.errors import ArenaError
from arena_ls.system.platform import WINDOWS
from arena_ls.system.processes import detached
from arena_ls.system.programs import which

OLDEST_GIT = (2, 32)
"""The first with GIT_CONFIG_GLOBAL. An older one would apply the user's settings to snapshots."""

_NEEDED = "git {}.{} or later".format(*OLDEST_GIT)
GIT_NOT_FOUND = f"git was not found. Install {_NEEDED}, and put it on PATH."
# Vendors add to it: `2.39.5 (Apple Git-154)`, `2.47.1.windows.2`, `2.45.2.vfs.0.1`.
_VERSION = re.compile(r"^git version ((\d+)\.(\d+).*?)\s*$", re.MULTILINE)


class OldGitError(ArenaError):
    """It is no GitError, which callers take to mean that something is not in the repository."""


class InstalledGit(NamedTuple):
    program: str
    version: str | None
    """None if a wrapper hides it. We then trust that git."""


def installed_git() -> InstalledGit:
    return _git_on(os.environ.get("PATH", os.defpath))


@lru_cache(maxsize=4)
def _git_on(path: str) -> InstalledGit:
    """A refusal is not cached, so a running server notices an upgrade."""
    # A git.cmd would have cmd.exe read the names of files as commands.
    if not (program := which("git.exe" if WINDOWS else "git", path)):
        raise ArenaError(GIT_NOT_FOUND)
    answer = subprocess.run(
        [program, "--version"],
        cwd=Path(program).anchor,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        **detached(),
    )
    if answer.returncode:
        # On a Mac without the developer tools, git is a stub that says how to get them.
        cause = answer.stderr.decode(errors="replace").strip() or f"status {answer.returncode}"
        raise ArenaError(f"{program} does not start: {cause}")
    found = _VERSION.search(answer.stdout.decode(errors="replace"))
    if found and (int(found[2]), int(found[3])) < OLDEST_GIT:
        raise OldGitError(
            f"arena-ls needs {_NEEDED}, but {program} is {found[1]}. "
            "Upgrade it, or put a newer one before it on PATH."
        )
    return InstalledGit(program, found[1] if found else None)
