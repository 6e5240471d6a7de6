"""Limits on a container's memory, processes and disk, and whether they took effect."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from arena_ls.execution.backends.container.engine import Engine
from arena_ls.settings.user import container_settings
from arena_ls.system.resources import inheritable_limits

Resource = Literal["memory", "processes", "disk"]

READ_LIMITS = """
for file in memory.max memory/memory.limit_in_bytes; do
  read -r value < /sys/fs/cgroup/$file && echo "memory=$value"
done 2>/dev/null
for file in pids.max pids/pids.max; do
  read -r value < /sys/fs/cgroup/$file && echo "processes=$value"
done 2>/dev/null
"""
"""An engine that cannot apply a limit may only warn, so we ask the kernel."""

_SHARE_OF_MEMORY = 0.75
_MIB = 1 << 20


@dataclass(frozen=True)
class Limits:
    """None where none is asked for."""

    memory: int | None
    processes: int | None
    disk: int | None
    """For what is written outside the mounted folders."""
    file_size: int

    def options(self, engine: Engine) -> list[str]:
        options = ulimit_options(engine, fsize=self.file_size)
        if self.memory:
            options += [f"--memory={self.memory}", f"--memory-swap={self.memory}"]
        if self.processes:
            options.append(f"--pids-limit={self.processes}")
        return options + (["--storage-opt", f"size={self.disk}"] if self.disk else [])

    def in_force(self, engine: Engine, seen: Mapping[str, str]) -> dict[Resource, int]:
        """`seen` is what `READ_LIMITS` printed in a container that had these limits."""
        found: dict[Resource, int] = {}
        # Where there is no limit, the first version of cgroups gives a huge number.
        if seen.get("memory", "").isdigit() and int(seen["memory"]) <= max(
            engine.memory, self.memory or 0
        ):
            found["memory"] = int(seen["memory"])
        if seen.get("processes", "").isdigit():
            found["processes"] = int(seen["processes"])
        return found | ({"disk": self.disk} if self.disk else {})


def wanted_limits(engine: Engine) -> Limits:
    settings = container_settings()
    share = int(engine.memory * _SHARE_OF_MEMORY) // _MIB * _MIB
    usual_processes = None if "pids_limit" in engine.configured else 4096
    return Limits(
        memory=settings.memory or share,
        processes=settings.processes or usual_processes,
        disk=settings.disk if engine.may_have_quotas else None,
        file_size=settings.disk,
    )


def ulimit_options(engine: Engine, **more: int) -> list[str]:
    """Podman's defaults are above what many machines allow, and no container then starts."""
    ours = {**(inheritable_limits() if engine.kind == "podman" and engine.local else {}), **more}
    limits = {name: f"{name}={value}:{value}" for name, value in ours.items()}
    configured = engine.configured.get("default_ulimits", ())
    limits |= {each.partition("=")[0]: each for each in configured if isinstance(each, str)}
    return [f"--ulimit={each}" for each in limits.values()]
