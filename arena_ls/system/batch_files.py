"""Starting a Windows batch file without letting cmd.exe read its arguments.

cmd.exe acts on `%`, `&` and quotes in an argument, and ends it at a line break. Most batch files
on PATH are shims from npm, pnpm or Yarn, which only hand their arguments to a program. We read
such a shim, and start that program ourselves.
"""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from arena_ls.errors import ArenaError
from arena_ls.system.platform import WINDOWS
from arena_ls.system.programs import which

_ACTED_ON = frozenset('%"\r\n&|<>^')
_LONGEST_CHAIN = 4
_LONGEST_SHIM = 64 * 1024

_NPM_SUBROUTINE = re.compile(r"GOTO start\s+:find_dp0\s+SET dp0=%~dp0\s+EXIT /b\s+:start")
_NPM_LAST_WORDS = "endLocal & goto #_undefined_# 2>NUL || title %COMSPEC% & "
_NPM_PREFIX = re.compile(
    r"""FOR /F "delims=" %%F IN \('CALL "%NODE_EXE%" .*prefix.*'\) DO \(""", re.I
)
_NO_EFFECT = re.compile(
    r"|::.*|rem( .*)?|echo off|setlocal|endlocal|chcp 65001 <nul >nul|set PATHEXT=%PATHEXT:.*%",
    re.I,
)
_IF = re.compile(r'if (not )?(?:exist "([^"]*)"|defined (\w+)) \(', re.I)
_SET = re.compile(r'set (?:"(\w+)=([^"]*)"|(\w+)=([^"&|<>^]*))', re.I)
_WORD = r'"[^"]*"|[\w./\\:=+@-]+'
_CALL = re.compile(rf"(?!call |start )((?:(?:{_WORD}) +)+)%\*", re.I)
_VARIABLE = re.compile(r"%%F\b|%%|%~dp0|%(\w+)%|%")


class BatchFileError(ArenaError):
    """cmd.exe would have to read an argument that is not safe with it."""


class _NoShimError(Exception):
    pass


def without_cmd(
    argv: Sequence[str], environment: Mapping[str, str], *, skip_stand_ins: bool = False
) -> tuple[Sequence[str], Mapping[str, str]]:
    """What to start in place of `argv`, and with which variables.

    `skip_stand_ins` has a shim start the user's own node.exe, and not a pack's node.cmd.
    """
    for _ in range(_LONGEST_CHAIN):
        if not _is_batch_file(argv[0]):
            return argv, environment
        try:
            shim = _Shim(Path(argv[0]), environment)
            argv = [shim.program(skip_stand_ins), *shim.words[1:], *argv[1:]]
            environment = shim.variables
        except (OSError, _NoShimError):
            break
    if _is_batch_file(argv[0]) and any(map(_ACTED_ON.intersection, argv)):
        raise BatchFileError(
            f"{argv[0]} is a batch file, so its path and arguments cannot hold a line break or any "
            'of % " & | < > ^. Name the program that it starts instead.'
        )
    return argv, environment


def _is_batch_file(program: str) -> bool:
    # Windows drops the dots and spaces at the end of a name.
    return WINDOWS and program.lower().rstrip(". ").endswith((".cmd", ".bat"))


class _Shim:
    """The one command of a batch file. A file that may do anything else is no shim."""

    def __init__(self, file: Path, environment: Mapping[str, str]) -> None:
        self.variables = {name.upper(): value for name, value in environment.items()}
        self.words: list[str] = []
        self._file = file
        self._folder = f"{file.parent}{os.sep}"
        self._branches: list[bool] = []
        self._npm_prefix: str | None = None
        if file.stat().st_size > _LONGEST_SHIM:
            raise _NoShimError
        text = _NPM_SUBROUTINE.sub("", file.read_bytes().decode("utf-8-sig", errors="replace"))
        for line in (line.strip().removeprefix("@") for line in text.splitlines()):
            if all(self._branches) and line.lower() in ("exit /b", "exit /b %errorlevel%"):
                break
            self._read(line.removeprefix(_NPM_LAST_WORDS))
        if not self.words:
            raise _NoShimError

    def program(self, skip_stand_ins: bool) -> str:
        name, path = self.words[0], self.variables.get("PATH", "")
        # cmd.exe would look in the workspace first, where a patch can put a node.exe.
        found = (skip_stand_ins and which(f"{name}.exe", path)) or which(name, path)
        if not found:
            raise BatchFileError(f"{self._file} starts {name}, which was not found.")
        return found

    def _read(self, line: str) -> None:
        if self._branches and line == ")":
            self._branches.pop()
        elif self._branches and line.upper() == ") ELSE (":
            self._branches[-1] = not self._branches[-1]
        elif test := _IF.fullmatch(line):
            if test[3]:
                holds = bool(self.variables.get(test[3].upper()))
            else:
                holds = bool(place := self._expanded(test[2])) and Path(place).exists()
            self._branches.append(holds != bool(test[1]))
        elif _NPM_PREFIX.fullmatch(line):
            # npm.cmd asks Node where an upgraded npm would be. We take the usual answer.
            usual = self._expanded("%APPDATA%\\npm")
            self._npm_prefix = self.variables.get("NPM_CONFIG_PREFIX") or usual
            self._branches.append(True)
        elif line.endswith("(") or line.startswith(")"):
            raise _NoShimError
        elif all(self._branches) and not _NO_EFFECT.fullmatch(line):
            self._run(line)

    def _run(self, line: str) -> None:
        if self.words:
            raise _NoShimError
        if line == "CALL :find_dp0":
            self.variables["DP0"] = self._folder
        elif setting := _SET.fullmatch(line):
            name, value = (group for group in setting.groups() if group is not None)
            self.variables[name.upper()] = self._expanded(value)
        elif call := _CALL.fullmatch(line):
            self.words = [self._expanded(word.strip('"')) for word in re.findall(_WORD, call[1])]
        else:
            raise _NoShimError

    def _expanded(self, text: str) -> str:
        expanded = _VARIABLE.sub(self._value, text)
        if text.startswith(("%~dp0", "%dp0%", "%%F", "%APPDATA%")):
            return os.path.normpath(expanded.replace("\\", os.sep))
        return expanded

    def _value(self, found: re.Match[str]) -> str:
        if found[0] == "%":
            raise _NoShimError
        if found[0] == "%%F":
            return self._npm_prefix or "%F"
        fixed = {"%%": "%", "%~dp0": self._folder}
        return fixed.get(found[0]) or self.variables.get(found[1].upper(), "")
