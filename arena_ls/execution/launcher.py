"""The one way to start a pack's steps and judges, and agents, in a workspace."""

import copy
import os
import sys
import threading
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from arena_ls.ecosystems.python.toolchain import OWN_PYTHON, own_uv
from arena_ls.ecosystems.registry import TOOLCHAINS
from arena_ls.execution import caches
from arena_ls.execution.backends.host import HostBackend
from arena_ls.execution.backends.protocol import Backend, Launch, Mounts, Network
from arena_ls.execution.environment import (
    NEVER,
    host_path,
    host_variables,
    named_paths,
    outside,
    path_outside,
)
from arena_ls.execution.network.gateway import Gateway
from arena_ls.execution.network.hosts import EVERYONE
from arena_ls.execution.process.command import Command, Completed, LineListener
from arena_ls.execution.process.supervision import not_started
from arena_ls.execution.shims import is_shim_folder, shim_folder
from arena_ls.execution.toolchains.selection import Selection
from arena_ls.system.cancellation import Cancellation
from arena_ls.system.platform import is_superuser
from arena_ls.system.programs import program_in, which


class Start(NamedTuple):
    argv: Sequence[str]
    mounts: Mounts


class Launcher:
    image_name: str | None = None
    """Set where commands run in a container."""

    def __init__(
        self,
        root: Path,
        temp: Path,
        *,
        backend: Backend | None = None,
        hidden: Iterable[Path] = (),
        user_checkout: Path | None = None,
        pass_env: Iterable[str] = (),
        own_python: bool = False,
        toolchain: Selection | None = None,
        cancellation: Cancellation | None = None,
    ) -> None:
        self.root = root.absolute()
        self.temp = temp.absolute()
        """Private and writable, with the same path inside the sandbox."""
        self.cancellation = Cancellation() if cancellation is None else cancellation
        self._backend = backend or HostBackend()
        self.hidden = [*hidden, *([user_checkout] if user_checkout else [])]
        self.user_checkout = user_checkout
        self._pass_env = tuple(pass_env)
        self._own_python = own_python
        self.toolchain = toolchain or Selection()
        self._real_root = self.root.resolve()
        self.network: Network | None = None
        """The private network that every command joins."""
        self.gateway: Gateway | None = None

    @property
    def sandboxed(self) -> bool:
        return self._backend.isolates

    @property
    def runs_as_root(self) -> bool:
        return is_superuser()

    def open_network(self) -> AbstractContextManager[Network]:
        """Raises NoNetworkError where there can be none."""
        return self._backend.open_network()

    def inside(self, network: Network) -> "Launcher":
        """A launcher whose commands have only this network."""
        joined = copy.copy(self)
        joined.network = network
        return joined

    def through(self, wrap: Callable[[Backend], Backend]) -> "Launcher":
        """A launcher whose commands go to a wrapper around this one's backend."""
        wrapped = copy.copy(self)
        wrapped._backend = wrap(self._backend)
        return wrapped

    def moved_to(self, root: Path, temp: Path) -> "Launcher":
        moved = copy.copy(self)
        moved.root, moved._real_root, moved.temp = root, root.resolve(), temp
        return moved

    def behind(self, gateway: Gateway) -> "Launcher":
        """A launcher whose commands, if they may have the network, have only this gateway."""
        guarded = copy.copy(self)
        guarded.gateway = gateway
        return guarded

    def with_way_out(self, own_ports: Collection[int]) -> "Launcher":
        """For a private network with services on these ports. A seal stays as it is."""
        return self.behind(replace(self.gateway or Gateway(EVERYONE), own_ports=own_ports))

    def environment(self, command: Command) -> dict[str, str]:
        host = host_variables((*self._pass_env, *command.pass_env), network=command.network)
        variables = outside(self.user_checkout, host)
        if self.sandboxed:
            own = caches.SandboxCaches(self.root, self.temp, variables, network=command.network)
            variables |= own.variables()
        variables |= caches.installer_settings(network=command.network)
        variables |= dict.fromkeys(("TMPDIR", "TMP", "TEMP"), str(self.temp))
        variables["PWD"] = os.path.normpath(self.root / (command.cwd or ""))
        variables["PATH"] = os.pathsep.join(self._path(command.cwd))
        for toolchain in TOOLCHAINS if command.network else ():
            if toolchain.command_settings:
                given = {**variables, **command.env}
                variables.update(toolchain.command_settings(command.argv, given))
        if self._own_python:
            # Whatever else is installed beside us must not change a bundled pack's verdicts.
            variables["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
        variables |= {**self.toolchain.variables, **command.env}
        return {name: value for name, value in variables.items() if name not in NEVER}

    def which(self, program: str) -> Path | None:
        return _find(program, self.root, os.pathsep.join(self._path(None)))

    def in_image(self, program: str) -> str | None:
        """Where a container has this program itself. `program` is a name, or an absolute path."""
        return None

    def find_agent(self, program: str) -> Path | None:
        """On this machine, or else in the workspace."""
        found = which(program)
        return Path(found) if found else self.which(program)

    def why_unstartable(self, command: Command) -> str | None:
        """What a container lacks to start an agent's program from this machine, as a clause."""
        return None

    def run(
        self,
        command: Command,
        *,
        on_line: LineListener | None = None,
        stop: threading.Event | None = None,
    ) -> Completed:
        """Blocks until all of the command's processes are dead. `on_line` runs in this thread."""
        self.cancellation.check()
        cwd = Path(os.path.normpath(self.root / (command.cwd or "")))
        if problem := _text_problem(command) or self._folder_problem(cwd, command.cwd):
            return not_started(problem)
        environment = self.environment(command)
        start = self._start(command, cwd, environment)
        if isinstance(start, str):
            return not_started(start)
        try:
            self.temp.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            return not_started(f"Cannot start {command.argv[0]}: {error}.")
        launch = Launch(
            command,
            start.argv,
            cwd,
            environment,
            start.mounts,
            on_line=on_line,
            should_stop=lambda: self.cancellation.is_set() or (stop is not None and stop.is_set()),
            network=self.network,
        )
        backend, gateway = self._backend, self.gateway
        completed = gateway.run(backend, launch) if gateway else backend.run(launch)
        self.cancellation.check()
        return completed

    def _start(self, command: Command, cwd: Path, environment: Mapping[str, str]) -> Start | str:
        """Or why the command cannot start."""
        path = environment["PATH"]
        if command.keeps_interpreter:
            path = self.toolchain.removed_from(path)
        program = _find(command.argv[0], cwd, path)
        if program is None:
            return _why_not_found(command.argv[0], cwd)
        argv = [str(program), *command.argv[1:]]
        words = self.toolchain.replaced_interpreter(program) if command.keeps_interpreter else []
        if words and (interpreter := _find(words[0], cwd, path)):
            argv = [str(interpreter), *words[1:], *argv]
        return Start(argv, self._mounts(command, program, environment["PATH"]))

    def _path(self, cwd: str | None) -> list[str]:
        places = dict.fromkeys((Path(os.path.normpath(self.root / (cwd or ""))), self.root))
        own = [
            str(place / folder)
            for place in places
            for toolchain in TOOLCHAINS
            for folder in toolchain.program_folders
        ]
        if self.sandboxed:
            own += [str(self.root / folder) for folder in caches.INSTALLED_PROGRAMS]
        own += self.toolchain.path
        folders = path_outside(self.user_checkout)
        host = os.pathsep.join(folders)
        if self._own_python:
            return [*own, str(shim_folder(OWN_PYTHON)), *folders]
        fallbacks = {
            name: [other]
            for toolchain in TOOLCHAINS
            for name, other in toolchain.fallbacks
            if which(other, host) and not which(name, host)
        }
        if not which("uv", host):
            fallbacks |= own_uv()
        return [*own, *folders, *([str(shim_folder(fallbacks))] if fallbacks else [])]

    def _folder_problem(self, cwd: Path, name: str | None) -> str | None:
        if not os.path.isdir(self.root) or Path(os.path.realpath(self.root)) != self._real_root:  # noqa: PTH112
            return "The workspace no longer exists."
        if not Path(os.path.realpath(cwd)).is_relative_to(self._real_root):
            return f"The working directory {name} is outside the workspace."
        if not os.path.isdir(cwd):  # noqa: PTH112
            return f"The working directory {name} does not exist in the workspace."
        return None

    def _mounts(self, command: Command, program: Path, path: str) -> Mounts:
        shims = [*filter(is_shim_folder, map(Path, path.split(os.pathsep)))]
        # Ours may be installed in a folder that the sandbox hides.
        shims += {Path(argv[0]) for argv in own_uv().values()}
        own_python = map(Path, (sys.prefix, sys.base_prefix) if self._own_python else ())
        # Only what the user installed is shown. A link in the workspace could lead anywhere.
        programs = [Path(sys.executable)] if self._own_python else []
        is_named = Path(command.argv[0]).is_absolute() and not program.is_relative_to(self.root)
        if is_named or str(program.parent) in host_path():
            programs.append(program)
        return Mounts(
            writable=(self.root, self.temp, *command.writable),
            readable=(*command.readable, *shims, *own_python, *self.toolchain.fetched),
            hidden=(*self.hidden, *caches.hooks_that_write()),
            program_folders=[Path(folder) for folder in dict.fromkeys(host_path())],
            programs=[*programs, *self.toolchain.programs],
            toolchain_paths=named_paths(host_variables((), network=command.network)),
        )


def _find(program: str, cwd: Path, path: str) -> Path | None:
    if Path(program).name != program:
        path, program = str((cwd / program).parent), Path(program).name
    folders = (str(cwd / folder) for folder in path.split(os.pathsep))
    found = (program_in(folder, program) for folder in folders)
    return next((Path(each) for each in found if each), None)


def _why_not_found(program: str, cwd: Path) -> str:
    if Path(program).name == program:
        return f"{program} was not found on PATH. Install it, or add a setup step that does."
    if os.path.isfile(cwd / program):  # noqa: PTH113
        return f"{program} is not executable. Run `chmod +x` on it, or name its interpreter first."
    return f"{program} does not exist."


def _text_problem(command: Command) -> str | None:
    if not command.argv:
        return "The command is empty."
    texts = (*command.argv, command.cwd or "", *command.env, *command.env.values())
    if any("\0" in text for text in texts):
        return "A command and its environment cannot hold a NUL character."
    if bad := [name for name in command.env if not name or "=" in name]:
        return f"`{bad[0]}` cannot be the name of an environment variable."
    return None
