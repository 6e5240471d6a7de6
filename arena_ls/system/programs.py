"""Finding a program, and standing in for one."""

# ruff: noqa: PTH113, PTH117, PTH118

import os
import shlex
import sys

_WINDOWS = sys.platform == "win32"


def which(name: str, path: str | None = None) -> str | None:
    """Skips relative entries of PATH, which could find a program in an untrusted repository."""
    folders = os.get_exec_path() if path is None else path.split(os.pathsep)
    found = (program_in(folder, name) for folder in folders if os.path.isabs(folder))
    return next(filter(None, found), None)


def program_in(folder: str, name: str) -> str | None:
    """Unlike `shutil.which` on Windows, this never looks in our own current directory."""
    suffixes = [""]
    if _WINDOWS:
        known = os.environ.get("PATHEXT", ".COM;.EXE;.BAT;.CMD").lower().split(";")
        suffixes = suffixes if name.lower().endswith(tuple(filter(None, known))) else known
    paths = (os.path.join(folder, name + suffix) for suffix in suffixes)
    return next((path for path in paths if os.path.isfile(path) and os.access(path, os.X_OK)), None)


def shim(name: str, argv: list[str]) -> tuple[str, str]:
    """The file name and the text of a script that hands its arguments on to `argv`."""
    if _WINDOWS:
        return f"{name}.cmd", "@" + " ".join(f'"{word}"' for word in argv) + " %*\n"
    return name, f'#!/bin/sh\nexec {shlex.join(argv)} "$@"\n'


def argument_problem(argv: list[str]) -> str | None:
    """Windows hands a batch file's arguments to cmd.exe, which would act on some characters."""
    is_batch = _WINDOWS and argv[0].lower().endswith((".cmd", ".bat"))
    if is_batch and any(set(word) & set('%"\r\n&|<>^') for word in argv[1:]):
        return f'An argument to {argv[0]} cannot hold a line break or any of % " & | < > ^.'
    return None
