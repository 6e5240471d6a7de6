"""Finding a program, and standing in for one."""

# ruff: noqa: PTH113, PTH117, PTH118, PTH123

import os
import re
import shlex
from contextlib import suppress

from arena_ls.system.platform import WINDOWS

_SHEBANG = re.compile(rb"#![ \t]*(\S+)[ \t]*([^\r\n\0]*)")


def which(name: str, path: str | None = None) -> str | None:
    """Skips relative entries of PATH, which could find a program in an untrusted repository."""
    if os.path.isabs(name):
        return program_in(*os.path.split(name))
    folders = os.get_exec_path() if path is None else path.split(os.pathsep)
    found = (program_in(folder, name) for folder in folders if os.path.isabs(folder))
    return next(filter(None, found), None)


def program_in(folder: str, name: str) -> str | None:
    """Unlike `shutil.which` on Windows, this never looks in our own current directory."""
    suffixes = [""]
    if WINDOWS:
        known = os.environ.get("PATHEXT", ".COM;.EXE;.BAT;.CMD").lower().split(";")
        suffixes = suffixes if name.lower().endswith(tuple(filter(None, known))) else known
    paths = (os.path.join(folder, name + suffix) for suffix in suffixes)
    return next((path for path in paths if os.path.isfile(path) and os.access(path, os.X_OK)), None)


def shebang(file: os.PathLike[str] | str) -> list[str]:
    """The words of its #! line, if it has one."""
    with suppress(OSError), open(file, "rb") as opened:
        if found := _SHEBANG.match(opened.read(512)):
            return [os.fsdecode(word) for word in (found[1], *found[2].split())]
    return []


def shim(name: str, argv: list[str]) -> tuple[str, str]:
    """The file name and the text of a script that hands its arguments on to `argv`."""
    if WINDOWS:
        command = " ".join(f'"{word}"' for word in argv).replace("%", "%%")
        # cmd.exe reads a file in the console's code page, and each command has its own console.
        to_utf_8 = "" if command.isascii() else "@chcp 65001 <nul >nul\r\n"
        return f"{name}.cmd", f"{to_utf_8}@{command} %*\r\n"
    return name, f'#!/bin/sh\nexec {shlex.join(argv)} "$@"\n'
