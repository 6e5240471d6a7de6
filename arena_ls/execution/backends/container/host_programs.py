"""What a container needs of the host's files to run an agent that its image does not have.

A file keeps its path, since installations refer to themselves by it. Nothing of the image's is
covered: where the image has a path, the image's own file is used.
"""

import os
import re
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from arena_ls.execution.backends.container.backend import ContainerBackend
from arena_ls.execution.backends.container.paths import inside, relocated
from arena_ls.execution.process.command import Command
from arena_ls.system import platform
from arena_ls.system.programs import shebang, which

_LIBRARY = re.compile(r"(?m)^\s+(?:\S+ => )?(/.+) \(0x")
_SYSTEM = ("/", "/usr", "/usr/local")
_MOST_LINKS = 40


class HostPrograms:
    """The plan for one command."""

    def __init__(
        self,
        backend: ContainerBackend,
        path: Sequence[str],
        hidden: Sequence[Path],
        command: Command,
        temp: Path,
    ) -> None:
        """`path` is the image's. In `temp` may lie the copy from which an agent's script runs."""
        self.argv = list(command.argv)
        self.readable: list[Path] = []
        self.elsewhere: dict[str, Path] = {}
        self.shims: dict[str, list[str]] = {}
        """For the interpreters that the image lacks."""
        self.binary: Path | None = None
        """What the command starts in the end, if that is the host's and needs shared libraries."""
        self.missing_interpreter: str | None = None
        self._backend, self._path, self._hidden = backend, path, hidden
        self._started = Path(command.argv[0])
        readable = command.readable
        files = [path for path in readable if path.is_file()]
        self._show(files, [path for path in readable if path.is_dir()])
        absent = self._absent(files)
        for file in absent:
            # A program looks for its own files beside the place that a link leads to.
            if file.is_symlink() and file in self.readable and shebang(file):
                self.argv = [str(file.resolve()) if w == str(file) else w for w in self.argv]
        # Never a program in the workspace, whose first line could name any file of the host's.
        is_copy = command.keeps_interpreter and self._started.is_relative_to(temp)
        for program in dict.fromkeys([*absent, *([self._started] if is_copy else [])]):
            if os.access(program, os.X_OK):
                self._bring(program)

    def _bring(self, program: Path) -> None:
        is_started = program == self._started
        words = shebang(program)
        if not words:
            self._bring_binary(program, is_started=is_started)
            return
        by_name = words[0].endswith("/env")
        name, *options = (by_name and [word for word in words[1:] if word != "-S"]) or words
        in_image = self._in_image(name)
        # An installed package was made for the interpreter that installed it.
        prefers_host = by_name and "node_modules" in program.resolve().parts
        found = which(name) if platform.LINUX and (prefers_host or not in_image) else None
        place = self._bring_interpreter(Path(found), is_started=is_started) if found else in_image
        if place and by_name and not in_image:
            self.shims[name] = [place]
        if is_started and place and by_name:
            self.argv[:0] = [place, *options]
        elif is_started and not place:
            self.missing_interpreter = name

    def _bring_interpreter(self, interpreter: Path, *, is_started: bool) -> str:
        """Returns its path in the container."""
        real = interpreter.resolve()
        self._bring_binary(interpreter, is_started=is_started)
        for place in self._absent([interpreter] if _is_in_venv(interpreter) else [real]):
            return inside(place)
        self.elsewhere[relocated(real)] = real
        return relocated(real)

    def _bring_binary(self, program: Path, *, is_started: bool) -> None:
        if not platform.LINUX:
            return
        real = program.resolve()
        prefix = real.parent.parent
        own = [
            folder
            for name in ("lib", "lib64", "share")
            for folder in (prefix / name).glob(f"{real.name}*")
            if folder.name != "node_modules"
        ]
        modules = [module for folder in own for module in folder.glob("*/*.so")]
        libraries = _libraries(real, *modules)
        is_installation = real.parent.name == "bin" and (prefix / "lib").is_dir()
        is_shared = prefix.name == ".local" or str(prefix) in _SYSTEM
        folders = [prefix] if is_installation and not is_shared else []
        folders += [program.parent.parent] if _is_in_venv(program) else []
        allowed = [each for each in folders if not any(map(each.is_relative_to, self._hidden))]
        self._show([*_links(program), *own, *libraries], allowed)
        if is_started and libraries:
            self.binary = real

    def _show(self, needed: Sequence[Path], folders: Sequence[Path]) -> None:
        """Of a folder that the image has too, only the parts that hold what is needed."""
        usable = [folder for folder in folders if not Path.home().is_relative_to(folder)]
        ways = [
            [
                each
                for each in (*reversed(path.parents), path)
                if each == path or any(map(each.is_relative_to, usable))
            ]
            for path in (*usable, *needed)
        ]
        absent = set(self._absent([path for way in ways for path in way]))
        for way in ways:
            outermost = next((path for path in way if path in absent), None)
            if outermost and not any(map(outermost.is_relative_to, self.readable)):
                self.readable = [each for each in self.readable if outermost not in each.parents]
                self.readable.append(outermost)

    def _absent(self, paths: Sequence[Path]) -> list[Path]:
        present = self._backend.present({inside(path) for path in paths})
        return [path for path in paths if inside(path) not in present]

    def _in_image(self, program: str) -> str | None:
        if "/" in program:
            return program if self._backend.present([program]) else None
        found = self._backend.programs_in(self._path)
        return next((path for path in found if path.rpartition("/")[2] == program), None)


def _is_in_venv(program: Path) -> bool:
    return (program.parent.parent / "pyvenv.cfg").is_file()


def _links(path: Path) -> Iterator[Path]:
    """The path, and each one that it leads through."""
    for _ in range(_MOST_LINKS):
        yield path
        if not path.is_symlink():
            break
        path = Path(os.path.normpath(path.parent / path.readlink()))
    yield path.resolve()


@cache
def _libraries(*binaries: Path) -> list[Path]:
    with suppress(OSError, subprocess.TimeoutExpired):
        listed = subprocess.run(
            ["ldd", *binaries], stdin=subprocess.DEVNULL, capture_output=True, timeout=60
        )
        found = _LIBRARY.findall(os.fsdecode(listed.stdout))
        return list(dict.fromkeys(Path(os.path.normpath(path)) for path in found))
    return []
