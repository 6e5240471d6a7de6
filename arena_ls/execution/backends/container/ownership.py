"""Names for containers and images that say whose they are, so that none is left behind."""

import json
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from arena_ls.execution.backends.container import janitor
from arena_ls.execution.backends.container.engine import Engine
from arena_ls.pack.identity import digest
from arena_ls.system.processes import detached
from arena_ls.system.scratch import scratch_folder, scratch_root


class Owner:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        """Private. The engine runs here, since it can leave files where it is started."""
        self.prefix = f"{_users_prefix()}{folder.parent.name}-"
        self._numbers = count()

    def new_name(self) -> str:
        """Later names sort later."""
        return f"{self.prefix}{next(self._numbers):06}"


@contextmanager
def owning(engine: Engine) -> Iterator[Owner]:
    """If this process is killed meanwhile, all that has one of the owner's names is removed."""
    with scratch_folder() as folder:
        owner = Owner(folder)
        orders = json.dumps([engine.argv, engine.removal, owner.prefix])
        with subprocess.Popen(
            [sys.executable, "-I", "-S", janitor.__file__, orders],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd=folder.anchor,
            **detached(),
        ) as process:
            try:
                yield owner
            finally:
                with suppress(OSError):
                    process.communicate(b"\n")


def remove_abandoned(engine: Engine) -> None:
    """For when the janitor died too, as in a power cut. An owner's folder lasts as long as it."""
    prefix = _users_prefix()

    def is_abandoned(name: str) -> bool:
        holder = name.removeprefix(prefix).rpartition("-")[0]
        return name.startswith(prefix) and not (scratch_root() / holder).exists()

    janitor.remove_all(engine.argv, engine.removal, is_abandoned)


def _users_prefix() -> str:
    """Other users and machines may share the engine, and we cannot see their folders."""
    root = scratch_root()
    return f"arena-{digest([socket.gethostname(), str(root), root.stat().st_dev])[:8]}-"
