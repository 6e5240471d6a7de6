"""Finds an agent's program and script, and what the sandbox must show for them to start."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from arena_ls.execution.launcher import Launcher
from arena_ls.results.records.variants import Preflight
from arena_ls.system.platform import LINUX, WINDOWS
from arena_ls.system.programs import shebang

_INTERPRETER = re.compile(
    r"(python|pypy)[\d.]*|py|node|deno|bun|tsx|npx|uv|(ba|da|z)?sh|pwsh|ruby|perl|php|java|env"
)
_NO_SCRIPT_FOLLOWS = ("-c", "-m", "-e", "--eval")


@dataclass(frozen=True)
class Program:
    argv: list[str]
    files: list[Path]
    """The program, unless it is a container's own, and the files that its arguments name."""
    script: Path | None = None

    def readable(self, launcher: Launcher) -> list[Path]:
        """The files and their installations, unless that would expose something hidden."""
        hidden = [path.resolve() for path in launcher.hidden]
        shown = []
        for file in dict.fromkeys([*self.files, *(file.resolve() for file in self.files)]):
            folder = _installation(file)
            is_script = self.script is not None and file == self.script.resolve()
            if not folder and is_script and not any(map(file.is_relative_to, hidden)):
                folder = file.parent
            # What is hidden deeper inside a folder stays hidden when the folder is shown.
            if folder and folder.resolve() not in hidden and folder not in launcher.root.parents:
                shown.append(folder)
            shown.append(file)
        return [path for path in dict.fromkeys(shown) if not path.is_relative_to(launcher.root)]


def find_program(command: Sequence[str], folder: Path, launcher: Launcher) -> Program | None:
    """Only the program and its script start from `folder`; other paths mean the workspace."""
    name, *arguments = command
    if own := launcher.in_image(name):
        found = None
    elif Path(name).name == name:
        found = launcher.find_agent(name)
    else:
        found = launcher.find_agent(str(folder.absolute() / os.path.expanduser(name)))  # noqa: PTH111
    if not (found or own):
        return None
    program = found and Path(os.path.abspath(found))  # noqa: PTH100 (a venv's python must stay a link)
    script = program
    if (index := script_index(command)) is not None:
        for position in range(index - 1, len(arguments)):
            if _is_file(path := folder / os.path.expanduser(arguments[position])):  # noqa: PTH111
                script = Path(os.path.abspath(path))  # noqa: PTH100
                arguments[position] = str(script)
                break
            if _looks_like_a_script(arguments[position]):
                break
    named = [Path(argument.partition("=")[2] or argument) for argument in arguments]
    files = [program, script, *(path for path in named if path.is_absolute() and _is_file(path))]
    is_own_script = script != program or Path(name).name != name
    argv = [own or str(program), *arguments]
    return Program(argv, list(filter(None, files)), script if is_own_script else None)


def missing_script(program: Program, launcher: Launcher) -> str | None:
    """The script that an interpreter is told to run, if it is nowhere to be found."""
    index = script_index(program.argv)
    if index is None or not _looks_like_a_script(name := program.argv[index]):
        return None
    is_in_image = name.startswith("/") and launcher.in_image(name)
    return None if is_in_image or _is_file(launcher.root / name) else name


def missing_interpreter(program: Program, launcher: Launcher) -> str | None:
    """What the program's #! line names and this machine lacks. `env` would only exit with 127."""
    words = [] if WINDOWS or launcher.image_name else shebang(program.argv[0])
    if words and words[0].endswith("/env"):
        words = [word for word in words[1:] if word != "-S"]
    if not words or words[0].startswith("-") or "=" in words[0]:
        return None
    return None if launcher.find_agent(words[0]) else words[0]


def not_in_image(name: str, launcher: Launcher, install: str = "") -> Preflight:
    elsewhere = "nor on this machine" if LINUX else "and this machine's programs cannot run there"
    either = "neither" if LINUX else "not"
    message = f"`{name}` is {either} in the image {launcher.image_name}, {elsewhere}."
    return Preflight(state="missing", message=message, next_step=_how_to_add(name, install))


def fails_in_image(name: str, cause: str, launcher: Launcher, install: str = "") -> Preflight:
    message = f"`{name}` cannot run in the image {launcher.image_name}: {cause.rstrip('.')}."
    return Preflight(state="missing", message=message, next_step=_how_to_add(name, install))


def _how_to_add(name: str, install: str) -> str:
    return f"Add {Path(name).name} to the image, with what it needs. {install}".strip()


def script_index(command: Sequence[str]) -> int | None:
    """Where an interpreter's script may first stand."""
    if not _INTERPRETER.fullmatch(Path(command[0]).name.lower().removesuffix(".exe")):
        return None
    for index, argument in enumerate(command[1:], 1):
        if argument in _NO_SCRIPT_FOLLOWS or re.fullmatch(r"-[a-z]+c", argument):
            return None
        if not argument.startswith("-") and re.search(r"[./\\]", argument):
            return index
    return 1 if len(command) == 2 else None


def _looks_like_a_script(argument: str) -> bool:
    return bool(re.search(r"\.(py|[cm]?[jt]s|sh|rb|pl|php|ps1)$", argument))


def _is_file(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113 (Path.is_file raises on a very long argument)


def _installation(file: Path) -> Path | None:
    """The virtual environment or the node_modules folder that a program belongs to."""
    for parent in reversed(file.parents):
        if parent.name == "node_modules" or _is_file(parent / "pyvenv.cfg"):
            return parent
    return None
