"""Where this machine's own programs listen."""

import os
import stat
from contextlib import suppress
from pathlib import Path

import psutil

_NAMED_SOCKETS = ("SSH_AUTH_SOCK", "DOCKER_HOST", "CONTAINER_HOST")
_FIELDS_BEFORE_PATH = 7


def listening_ports() -> set[int]:
    listeners = (each for each in psutil.net_connections("tcp") if each.status == "LISTEN")
    return {each.laddr.port for each in listeners if each.laddr}


def host_sockets() -> list[Path]:
    """The Unix sockets that are files. Any of them may be a way to the network.

    The kernel lists those of our own network alone, so the variables that name others count too.
    """
    names = {os.environ.get(name, "").removeprefix("unix://") for name in _NAMED_SOCKETS}
    with suppress(OSError):
        for line in Path("/proc/net/unix").read_bytes().split(b"\n")[1:]:
            fields = os.fsdecode(line).split(None, _FIELDS_BEFORE_PATH)
            names.update(fields[_FIELDS_BEFORE_PATH:])
    return [path for path in map(Path, sorted(names)) if path.is_absolute() and _is_socket(path)]


def _is_socket(path: Path) -> bool:
    try:
        return stat.S_ISSOCK(path.stat().st_mode)
    except OSError:
        return False
