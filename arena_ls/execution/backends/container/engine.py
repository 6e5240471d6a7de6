"""Podman or Docker: finding it, what it says of itself, and calling it."""

import json
import os
import subprocess
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from arena_ls.execution.backends.errors import BackendError
from arena_ls.settings.user import EngineKind, container_settings
from arena_ls.system import platform
from arena_ls.system.processes import detached
from arena_ls.system.programs import which
from arena_ls.text.decoding import decode

_KINDS: tuple[EngineKind, ...] = ("podman", "docker")
_ANSWER_SECONDS = 120
_ALL_IDS = 1 << 16
_QUOTA_SYSTEMS = {"xfs", "btrfs", "zfs"}


@dataclass(frozen=True)
class Engine:
    kind: EngineKind
    argv: tuple[str, ...]
    """The program, and its global options."""
    rootless: bool = False
    """Whether a container's root is this user."""
    local: bool = True
    """Whether containers run on this very kernel, and not in a virtual machine."""
    memory: int = 0
    ids: int = _ALL_IDS
    """How many user ids a container can have."""
    may_have_quotas: bool = False
    configured: Mapping[str, Any] = field(default_factory=dict)
    """What containers.conf sets. We give no option that would override it."""

    @property
    def title(self) -> str:
        return self.kind.title()

    def only_podman(self, *options: str) -> tuple[str, ...]:
        return options if self.kind == "podman" else ()

    @property
    def open_network(self) -> tuple[str, ...]:
        """The host's own, as in bubblewrap. It needs no bridge, and reaches a local model."""
        return ("--network", "host") if self.local and "netns" not in self.configured else ()

    def call(self, *arguments: str, seconds: float | None = _ANSWER_SECONDS) -> str:
        """Returns what it printed. Raises BackendError if it fails."""
        try:
            result: subprocess.CompletedProcess[bytes] = subprocess.run(
                [*self.argv, *arguments],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=seconds,
                # Ctrl-C must not interrupt the removal of a container.
                **detached(),
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise self.failure(getattr(error, "strerror", None) or "it does not answer") from None
        if result.returncode:
            raise self.failure(result.stderr.decode(errors="replace"))
        return result.stdout.decode(errors="replace")

    def remove(self, container: str) -> None:
        with suppress(BackendError):
            self.call(*self.removal, container)

    @property
    def removal(self) -> tuple[str, ...]:
        return ("rm", "--force", "--volumes", *self.only_podman("--time=0"))

    def failure(self, complaint: str) -> BackendError:
        lines = [line for line in map(str.strip, complaint.splitlines()) if line]
        errors = [line for line in lines if "error" in line.lower()]
        cause = (errors or lines or ["it gave no reason"])[-1].removeprefix("Error: ")
        return BackendError(f"{self.title} failed: {cause.rstrip('.')}.")


def installed_engines() -> list[Engine]:
    """In order of preference. None of them has been started."""
    chosen = container_settings().engine
    programs = {kind: which(kind) for kind in ([chosen] if chosen else _KINDS)}
    return [Engine(kind, (path,)) for kind, path in programs.items() if path]


def connected(engine: Engine) -> Engine:
    """The engine with its facts. Raises BackendError if it does not work."""
    printed = engine.call("info", "--format", "{{json .}}")
    try:
        facts = json.loads(printed)
        # Some systems install Podman under Docker's name.
        return (_podman if "host" in facts else _docker)(engine.argv, facts)
    except (ValueError, KeyError, TypeError):
        raise engine.failure("what it says of itself cannot be read") from None


def _podman(argv: tuple[str, ...], facts: Mapping[str, Any]) -> Engine:
    host, store = facts["host"], facts["store"]
    mapped = (host.get("idMappings") or {}).get("uidmap") or ()
    storage = {store["graphDriverName"], (store.get("graphStatus") or {}).get("Backing Filesystem")}
    return Engine(
        "podman",
        argv,
        rootless=host["security"]["rootless"],
        local=platform.LINUX and not host.get("serviceIsRemote"),
        memory=host["memTotal"],
        ids=sum(each["size"] for each in mapped) or _ALL_IDS,
        may_have_quotas=bool(storage & _QUOTA_SYSTEMS),
        configured=_containers_conf(),
    )


def _docker(argv: tuple[str, ...], facts: Mapping[str, Any]) -> Engine:
    if errors := facts.get("ServerErrors"):
        raise Engine("docker", argv).failure(errors[0])
    storage = {facts["Driver"], dict(facts.get("DriverStatus") or ()).get("Backing Filesystem")}
    return Engine(
        "docker",
        argv,
        rootless="name=rootless" in (facts.get("SecurityOptions") or ()),
        local=platform.LINUX and facts["OperatingSystem"] != "Docker Desktop",
        memory=facts["MemTotal"],
        may_have_quotas=bool(storage & _QUOTA_SYSTEMS),
    )


def _containers_conf() -> dict[str, Any]:
    """The keys of `[containers]` and `[engine]`, from the files that Podman reads, in its order."""
    own = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    files: list[Path] = []
    for folder in (Path("/usr/share"), Path("/etc"), own):
        main = folder / "containers" / "containers.conf"
        with suppress(OSError):
            files += [main, *sorted(main.with_suffix(".conf.d").glob("*.conf"))]
    if only := os.environ.get("CONTAINERS_CONF"):
        files = [Path(only)]
    if last := os.environ.get("CONTAINERS_CONF_OVERRIDE"):
        files.append(Path(last))
    settings: dict[str, Any] = {}
    for file in files:
        with suppress(OSError, ValueError):
            tables = tomllib.loads(decode(file.read_bytes()))
            settings |= tables.get("engine", {}) | tables.get("containers", {})
    return settings
