"""From a pack's `toolchain` to what its commands find first on PATH."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from arena_ls.ecosystems.registry import VERSIONS
from arena_ls.ecosystems.versions import Versions
from arena_ls.execution.environment import path_outside
from arena_ls.execution.shims import shim_folder
from arena_ls.execution.toolchains.fetching import fetch
from arena_ls.execution.toolchains.finding import Installation, fetched_folder, find
from arena_ls.system.cancellation import Cancellation
from arena_ls.system.programs import program_in


@dataclass(frozen=True)
class Selection:
    """The installations that a pack's commands use."""

    commands: Mapping[str, list[str]] = field(default_factory=dict)
    """What each name starts. A whole folder on PATH would put unrelated programs first too."""
    variables: Mapping[str, str] = field(default_factory=dict)
    programs: Sequence[Path] = ()
    fetched: Sequence[Path] = ()
    """Folders in our cache, which the sandbox otherwise hides."""

    @property
    def path(self) -> list[str]:
        return [str(shim_folder(self.commands))] if self.commands else []

    def removed_from(self, path: str) -> str:
        ours = self.path
        return os.pathsep.join(folder for folder in path.split(os.pathsep) if folder not in ours)

    def replaced_interpreter(self, script: Path) -> list[str]:
        """The words after a script's `#!/usr/bin/env`, if they would now start another program."""
        with suppress(OSError), script.open("rb") as file:
            if named := re.match(rb"#!\s*\S*/env[ \t]+(?:-S[ \t]*)?(\S[^\n\0]*)", file.read(512)):
                words = os.fsdecode(named[1]).split()
                return words if words and words[0] in self.commands else []
        return []


def select(
    toolchain: Mapping[str, str],
    checkout: Path | None,
    announce: Callable[[str], None],
    cancellation: Cancellation,
) -> Selection:
    """Fetches what is not installed. Raises ToolchainError if that cannot be done."""
    commands: dict[str, list[str]] = {}
    variables: dict[str, str] = {}
    programs: list[Path] = []
    fetched = []
    for key, wanted in sorted(toolchain.items()):
        versions = VERSIONS[key]
        found = find(versions, wanted, path_outside(checkout), checkout)
        found = found or fetch(versions, wanted, announce, cancellation)
        commands |= _commands(versions, found)
        variables |= dict(versions.settings)
        if versions.home_variable:
            variables[versions.home_variable] = str(found.home)
        programs += [found.program, found.found_at]
        if found.found_at.is_relative_to(fetched_folder(versions)):
            fetched.append(fetched_folder(versions))
    return Selection(commands, variables, programs, fetched)


def titled(toolchain: Mapping[str, str]) -> list[str]:
    return [f"{VERSIONS[key].title} {version}" for key, version in sorted(toolchain.items())]


def _commands(versions: Versions, found: Installation) -> dict[str, list[str]]:
    minor = ".".join(found.version.split(".")[:2])
    main = str(found.program)
    commands = {name.format(minor): [main] for name in versions.names.split()}
    commands |= {name: [main, *arguments] for name, arguments in versions.modules}
    for name in versions.companions.split():
        if companion := program_in(str(found.program.parent), name):
            commands[name] = [companion]
    return commands
