"""Bubblewrap's mounts: the whole machine read-only, with some paths masked and others bound.

The deepest rule wins, so a workspace shows inside the hidden folder that holds it, and a solution
stays hidden inside a readable installation.
"""

import os
import re
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Literal

from arena_ls.execution.backends.protocol import Mounts
from arena_ls.system.folders import cache_folder, config_folder

Access = Literal["private", "hidden", "readable", "writable"]
"""A private folder is empty and writable; a hidden one is empty and is not."""

_SHARED = ("/tmp", "/var/tmp", "/run", "/var/run")
"""Where other programs keep their files and sockets. A socket works even when mounted read-only."""
_IN_HOME = (".ssh", ".gnupg", ".docker")
_SYSTEM_LINKS = ("/etc/resolv.conf", "/var/run", "/run/current-system")
_PACKAGED = ("/bin", "/sbin", "/usr/bin", "/usr/sbin")
"""The system's own programs: hundreds of links, none of which leads into a masked folder."""
_MOST_LINKS = 40


def mount_arguments(mounts: Mounts) -> list[str]:
    table = _MountTable(mounts.hidden)
    for path in mounts.writable:
        if path in mounts.substitutes:
            table.substitute(path, mounts.substitutes[path])
        table.bind(path, "writable")
    for path in mounts.readable:
        table.bind(path, "readable")
    for folder in mounts.program_folders:
        table.expose_programs(folder)
    for program in mounts.programs:
        table.expose_program(program)
        table.expose_interpreter(program)
    for path in mounts.toolchain_paths:
        table.expose(path)
    return table.arguments()


class _MountTable:
    def __init__(self, hidden: Iterable[Path]) -> None:
        self._rules: dict[Path, Access] = {}
        self._links: dict[Path, Path] = {}
        self._exposed: set[Path] = set()
        self._sources: dict[Path, Path] = {}
        home = _real(Path.home())
        for folder in (*_SHARED, tempfile.gettempdir(), os.environ.get("XDG_RUNTIME_DIR")):
            if folder and Path(folder).is_dir() and _real(folder) != home:
                self._rules[_real(folder)] = "private"
        secrets = [home / name for name in _IN_HOME]
        for path in map(_real, (*hidden, *secrets, config_folder(), cache_folder())):
            if os.access(path, os.F_OK) and self._rules.get(path) != "private":
                # A repository that holds the home folder holds the programs on PATH too.
                self._rules[path] = "private" if home.is_relative_to(path) else "hidden"
        self._rules.pop(Path("/"), None)
        self._masks = dict(self._rules)
        for link in _SYSTEM_LINKS:
            self.expose(Path(link))

    def bind(self, path: Path, access: Literal["readable", "writable"]) -> None:
        """Shows a path that the caller asked for, even if it is hidden."""
        real = _real(path)
        if not os.access(real, os.F_OK):
            return
        if real != path:
            self._keep_links(path)
        if access == "writable" or self._access(real) in ("private", "hidden"):
            self._rules[real] = access

    def substitute(self, path: Path, source: Path) -> None:
        """Shows another folder in its place, so no rule for what the host has there applies."""
        real = _real(path)
        self._rules = {at: rule for at, rule in self._rules.items() if not at.is_relative_to(real)}
        self._rules[real], self._sources[real] = "writable", source

    def expose(self, path: Path) -> None:
        """Shows a path that happens to be in a private folder. A hidden path stays hidden."""
        if path in self._exposed:
            return
        self._exposed.add(path)
        real = _real(path)
        if not os.access(real, os.F_OK) or self._access(real) == "hidden":
            return
        if real != path:
            self._keep_links(path)
        if self._access(real) == "private" and real not in self._masks:
            self._rules[real] = "readable"

    def expose_programs(self, folder: Path) -> None:
        """Shows a folder of PATH, with the installations that its programs come from."""
        real = _real(folder)
        if self._access(real) in ("hidden", "writable"):
            return
        for form in {folder, real}:
            self._expose_installation(form)
        for link in _links_in(folder):
            self.expose_program(link)

    def expose_program(self, program: Path) -> None:
        """Shows a program with its installation, and the same for every link that leads to it."""
        for _ in range(_MOST_LINKS):
            if self._access(program.parent) == "private":
                self._expose_installation(program.parent)
                self.expose(program)
            if not program.is_symlink():
                break
            target = program.parent / program.readlink()
            program = _real(target.parent) / target.name

    def expose_interpreter(self, script: Path) -> None:
        """Shows the installation that a script's #! line names."""
        with suppress(OSError), script.open("rb") as file:
            if named := re.match(rb"#!\s*(/[^\s\0]+)", file.read(512)):
                self.expose_program(Path(os.fsdecode(named[1])))

    def arguments(self) -> list[str]:
        arguments: list[str] = []
        sealed: list[str] = []
        for path in sorted(self._rules, key=lambda path: (len(path.parts), path)):
            access, around, name = self._rules[path], self._access(path.parent), str(path)
            if access in ("readable", "writable"):
                option = "--bind" if access == "writable" else "--ro-bind"
                arguments += [option, str(self._sources.get(path, path)), name]
            elif access == "private" and around in ("private", "hidden"):
                arguments += ["--tmpfs", name] if around == "hidden" else ["--dir", name]
            elif around in ("private", "hidden"):
                continue
            elif not path.is_dir():
                # Devices do not work on this mount, so the file cannot even be opened.
                arguments += ["--ro-bind", os.devnull, name]
            else:
                arguments += ["--tmpfs", name]
                sealed += ["--remount-ro", name] if access == "hidden" else []
        for link, target in self._links.items():
            if self._access(link) in ("private", "hidden"):
                arguments += ["--symlink", str(target), str(link)]
        return arguments + sealed

    def _access(self, path: Path) -> Access:
        parts = path.parts
        around = [rule for rule in self._rules if parts[: len(rule.parts)] == rule.parts]
        return self._rules[max(around, key=lambda rule: len(rule.parts))] if around else "readable"

    def _expose_installation(self, folder: Path) -> None:
        """A program needs the libraries beside its `bin`, or the packages around it."""
        if "node_modules" in folder.parts:
            self.expose(Path(*folder.parts[: folder.parts.index("node_modules") + 1]))
        elif folder.name in ("bin", "sbin", "shims") and folder.parent != Path.home():
            self.expose(folder.parent)
        self.expose(folder)

    def _keep_links(self, path: Path) -> None:
        """Remembers each symbolic link on the way to the path, in case it is masked."""
        pending = [path.absolute()]
        for _ in range(_MOST_LINKS):
            if not pending:
                return
            current = pending.pop()
            for step in (*reversed(current.parents), current):
                if step.is_symlink():
                    link = _real(step.parent) / step.name
                    self._links[link] = link.readlink()
                    pending.append(link.parent / link.readlink())


def _real(path: str | Path) -> Path:
    return Path(os.path.realpath(path))


def _links_in(folder: Path) -> list[Path]:
    if str(folder) in _PACKAGED:
        return []
    try:
        with os.scandir(folder) as entries:
            return [Path(entry.path) for entry in entries if entry.is_symlink()]
    except OSError:
        return []
