"""What this process may use, and who it is."""

import os
import sys
from contextlib import suppress
from pathlib import Path


def inheritable_limits() -> dict[str, int]:
    """The most open files and processes that a child can be given, by their `ulimit` names."""
    if sys.platform != "linux":
        return {}
    import resource

    kinds = {"nofile": resource.RLIMIT_NOFILE, "nproc": resource.RLIMIT_NPROC}
    limits = {name: resource.getrlimit(kind)[1] for name, kind in kinds.items()}
    # Podman lowers its own limit to the number of process ids, and cannot always raise it again.
    with suppress(OSError, ValueError):
        ids = int(Path("/proc/sys/kernel/pid_max").read_bytes())
        limits["nproc"] = ids if limits["nproc"] < 0 else min(limits["nproc"], ids)
    return limits


def own_ids() -> tuple[int, int]:
    """The user and the group. Windows has no such numbers."""
    if sys.platform == "win32":
        return 0, 0
    return os.geteuid(), os.getegid()
