"""What is installed on this machine, as a workspace would find it. No repository code runs."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from arena_ls.errors import ArenaError
from arena_ls.runner.guards import Guards
from arena_ls.runner.request import Options
from arena_ls.runner.toolchain import python_folders, refuse_editable_checkout
from arena_ls.workspace.launcher import Launcher
from arena_ls.workspace.process import Command
from arena_ls.workspace.repository import top_level
from arena_ls.workspace.scratch import scratch_folder

_LIST_PACKAGES = (
    "import importlib.metadata as m, json; "
    "print(json.dumps([str(d.metadata['Name']) for d in m.distributions()]))"
)


class Host:
    def __init__(self, launcher: Launcher) -> None:
        self._launcher = launcher

    def has(self, program: str) -> bool:
        return self._launcher.which(program) is not None

    @cached_property
    def python_packages(self) -> frozenset[str] | None:
        """None if there is no `python` that a judge may use as it is."""
        launcher = self._launcher
        try:
            refuse_editable_checkout(python_folders(launcher, ["python"]), launcher.user_checkout)
            listed = launcher.run(Command(["python", "-c", _LIST_PACKAGES], timeout_ms=60_000))
            return frozenset(map(package_name, json.loads(listed.stdout)))
        except (ArenaError, ValueError):
            return None


@contextmanager
def host_for(repository: Path, options: Options) -> Iterator[Host]:
    top = top_level(repository)
    with scratch_folder() as scratch:
        (scratch / "empty").mkdir()
        launcher = Launcher(
            scratch / "empty",
            scratch / "tmp",
            sandbox=Guards.from_options(options).sandbox,
            user_checkout=repository if top in (None, Path.home()) else top,
        )
        yield Host(launcher)


def package_name(requirement: str) -> str:
    """`Pytest_Cov[toml]>=4` is `pytest-cov`."""
    name = re.split(r"[^\w.-]", requirement.strip(), maxsplit=1)[0]
    return re.sub(r"[-_.]+", "-", name).lower()
