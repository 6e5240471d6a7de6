"""The launcher for a pack with a container: programs, PATH and variables are the image's."""

import os
import re
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from arena_ls.ecosystems.python.toolchain import own_uv
from arena_ls.ecosystems.registry import TOOLCHAINS
from arena_ls.execution import caches
from arena_ls.execution.backends.container import paths
from arena_ls.execution.backends.container.backend import ContainerBackend
from arena_ls.execution.backends.container.host_programs import HostPrograms
from arena_ls.execution.backends.container.users import is_owner
from arena_ls.execution.backends.protocol import Mounts
from arena_ls.execution.environment import NETWORK, NEVER, outside
from arena_ls.execution.home import home_beside
from arena_ls.execution.launcher import Launcher, Start
from arena_ls.execution.process.command import Command
from arena_ls.execution.shims import ensure_script
from arena_ls.pack.identity import digest
from arena_ls.pack.model import Step
from arena_ls.settings.user import extra_variables
from arena_ls.system import platform
from arena_ls.system.programs import which

_SHIMS = f"{paths.OURS}/bin"
_UV = f"{paths.OURS}/uv"
_ALWAYS_THE_IMAGES = ("PATH", "HOME", "USERPROFILE", "SHELL", "USER", "LOGNAME")
_HOST_PATH = re.compile(r"(^|[\s=,])(file:|/|[A-Za-z]:[\\/])")
_CERTIFICATES = re.compile(r"CERT|CA_?(BUNDLE|INFO|FILE)", re.IGNORECASE)
_FOR_NETWORK = (*NETWORK, "SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS")
_ANY_OWNER = {
    "GIT_CONFIG_COUNT": "1",
    "GIT_CONFIG_KEY_0": "safe.directory",
    "GIT_CONFIG_VALUE_0": "*",
}


class ContainerLauncher(Launcher):
    def __init__(self, root: Path, temp: Path, container: ContainerBackend, **options: Any) -> None:
        super().__init__(root, temp, backend=container, **options)
        self._container = container
        self.image_name = container.image.name

    @property
    def runs_as_root(self) -> bool:
        return self._container.user.uid == 0

    def environment(self, command: Command) -> dict[str, str]:
        own = self.image_variables()
        offered = caches.installer_settings(network=command.network)
        for toolchain in TOOLCHAINS:
            if toolchain.container_settings:
                offered |= toolchain.container_settings(self.root, own["HOME"], command.network)
        if not is_owner(self._container.image.engine, self._container.user):
            offered |= _ANY_OWNER
        offered |= self._for_network(command)[0]
        names = (*self._pass_env, *command.pass_env, *extra_variables())
        passed = {name: os.environ[name] for name in names if name in os.environ}
        variables = {
            name: value
            for name, value in outside(self.user_checkout, passed).items()
            if name not in _ALWAYS_THE_IMAGES
        }
        variables |= dict.fromkeys(("TMPDIR", "TMP", "TEMP"), str(self.temp))
        if self._container.user_of(command) != self._container.user:
            variables["HOME"] = str(self.temp)
        variables["PWD"] = os.path.normpath(self.root / (command.cwd or ""))
        variables["PATH"] = ":".join([*self._workspace_path(command.cwd), own["PATH"], _SHIMS])
        variables |= command.env
        return offered | own | {k: v for k, v in variables.items() if k not in NEVER}

    def image_variables(self) -> dict[str, str]:
        """With the devcontainer's. A user without a home folder gets the testbed's."""
        image = self._container.image
        home = image.home or str(home_beside(self.root))
        own = {"HOME": home, **image.variables}
        variables = self._container.spec.variables(paths.inside(self.root), own)
        return {"HOME": home, "PATH": "", **variables}

    def lifecycle(self) -> list[Step]:
        """A devcontainer's commands, which come before the pack's own setup."""
        spec, variables = self._container.spec, self.image_variables()
        return [spec.step(each, paths.inside(self.root), variables) for each in spec.lifecycle]

    def which(self, program: str) -> Path | None:
        """The path is one in the container."""
        folders = (paths.program_folder(f) for each in TOOLCHAINS for f in each.program_folders)
        for folder in () if program.startswith("/") else ("",) if "/" in program else folders:
            # A virtual environment's python is a link that leads nowhere on the host.
            if os.path.lexists(path := self.root / folder / program):
                return path
        found = self.in_image(program)
        return Path(found) if found else None

    def in_image(self, program: str) -> str | None:
        if program.startswith("/"):
            return program if self._container.present([program]) else None
        found = self._image_programs().get(program)
        return found or (f"{_SHIMS}/{program}" if program in self._fallbacks() else None)

    def find_agent(self, program: str) -> Path | None:
        """Only on Linux can the host's programs run in a container. A script may anywhere."""
        if Path(program).is_absolute():
            return Path(found) if (found := which(program)) else None
        return super().find_agent(program) if platform.LINUX else self.which(program)

    def why_unstartable(self, command: Command) -> str | None:
        plan = self._host_programs(command)
        if plan.missing_interpreter:
            return f"it needs {plan.missing_interpreter}"
        if plan.binary is None:
            return None
        place = next((k for k, v in plan.elsewhere.items() if v == plan.binary), str(plan.binary))
        mounts = Mounts(readable=plan.readable, hidden=self.hidden, elsewhere=plan.elsewhere)
        said = self._container.loader_complaint(place, mounts)
        return said and f"this machine's {plan.binary.name} does not load there ({said})"

    def _start(self, command: Command, cwd: Path, environment: Mapping[str, str]) -> Start | str:
        plan = self._host_programs(command)
        shims = self._fallbacks() | plan.shims
        elsewhere = {**self._for_network(command)[1], **plan.elsewhere}
        if "uv" in shims:
            elsewhere[_UV] = Path(own_uv()["uv"][0])
        if shims:
            elsewhere[_SHIMS] = self._shim_folder(shims)
        home = [] if self._container.image.home else [home_beside(self.root)]
        writable = (self.root, self.temp, *home, *command.writable)
        mounts = Mounts(writable, plan.readable, self.hidden, elsewhere=elsewhere)
        return Start(plan.argv, mounts)

    def _host_programs(self, command: Command) -> HostPrograms:
        hidden = [path.resolve() for path in self.hidden]
        return HostPrograms(self._container, self._image_path(), hidden, command, self.temp)

    def _for_network(self, command: Command) -> tuple[dict[str, str], dict[str, Path]]:
        """The user's proxy, registries and certificates, and the mounts that those need."""
        if not command.network:
            return {}, {}
        given = {name: os.environ[name] for name in _FOR_NETWORK if name in os.environ}
        for toolchain in TOOLCHAINS:
            if toolchain.command_settings:
                known = {**given, **self.image_variables(), **command.env}
                given |= toolchain.command_settings(command.argv, known)
        variables, files = {}, {}
        for name, value in outside(self.user_checkout, given).items():
            if not _HOST_PATH.search(value):
                variables[name] = value
            elif _CERTIFICATES.search(name) and os.path.isfile(value):  # noqa: PTH113
                variables[name] = paths.relocated(Path(value))
                files[variables[name]] = Path(value)
        return variables, files

    def _workspace_path(self, cwd: str | None) -> list[str]:
        places = dict.fromkeys((Path(os.path.normpath(self.root / (cwd or ""))), self.root))
        return [
            paths.program_folder(place / folder)
            for place in places
            for toolchain in TOOLCHAINS
            for folder in toolchain.program_folders
        ]

    def _image_path(self) -> Sequence[str]:
        folders = self.image_variables()["PATH"].split(":")
        return [folder.rstrip("/") for folder in folders if folder.startswith("/")]

    def _image_programs(self) -> dict[str, str]:
        found = self._container.programs_in(self._image_path())
        return {path.rpartition("/")[2]: path for path in reversed(found)}

    def _fallbacks(self) -> dict[str, list[str]]:
        """As on the host: `python` for a system that has only `python3`, and our own uv."""
        has = self._image_programs()
        shims = {
            name: [other]
            for toolchain in TOOLCHAINS
            for name, other in toolchain.fallbacks
            if other in has and name not in has
        }
        if platform.LINUX and "uv" not in has:
            shims |= {name: [_UV, *argv[1:]] for name, argv in own_uv().items()}
        return shims

    def _shim_folder(self, shims: Mapping[str, list[str]]) -> Path:
        folder = self._container.owner.folder / f"shims-{digest(shims)[:16]}"
        folder.mkdir(exist_ok=True)
        for name, argv in shims.items():
            ensure_script(folder / name, os.fsencode(f'#!/bin/sh\nexec {shlex.join(argv)} "$@"\n'))
        return folder
