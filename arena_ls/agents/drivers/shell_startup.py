"""Gives a CLI's shell the trial's environment, whichever kind of shell it starts.

Codex and Copilot start a login shell, in which the system's profile and the user's would put
another Python before the workspace's. Claude Code reads the user's .bashrc, keys and all.
"""

import os
import shlex
from pathlib import Path

_PROFILES = (".profile", ".bash_profile", ".zprofile")
_OTHERS = (".bash_login", ".bash_logout", ".bashrc", ".zshenv", ".zshrc", ".zlogin", ".zlogout")


def replace_startup_files(home: Path, path: str) -> None:
    # A Windows PATH means nothing to a POSIX shell.
    profile = f'export PATH={shlex.quote(path)}:"$PATH"\n' if os.pathsep == ":" else ""
    for name in (*_PROFILES, *_OTHERS):
        # It may be a link to the user's own file.
        (home / name).unlink(missing_ok=True)
        (home / name).write_bytes(os.fsencode(profile) if name in _PROFILES else b"")
