"""What is installed on this machine, as a workspace would find it. No repository code runs."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

from arena_ls.execution.launcher import Launcher
from arena_ls.execution.process.command import Command
from arena_ls.repository.location import top_level
from arena_ls.runner.request import Options
from arena_ls.runner.trial.guards import Guards
from arena_ls.system.scratch import scratch_folder

_DESCRIBE_PYTHON = """
import importlib.metadata, json, sys
found = list(importlib.metadata.distributions())
origins = [json.loads(each.read_text("direct_url.json") or "{}") for each in found]
editable = [each["url"] for each in origins if each.get("dir_info", {}).get("editable")]
print(json.dumps([[str(each.metadata["Name"]) for each in found], editable, sys.path]))
"""


class Host:
    def __init__(self, launcher: Launcher) -> None:
        self._launcher = launcher

    def has(self, program: str) -> bool:
        return self._launcher.which(program) is not None

    @cached_property
    def python_packages(self) -> frozenset[str] | None:
        """None if there is no `python` that a judge may use as it is."""
        probe = self._launcher.run(Command(["python", "-c", _DESCRIBE_PYTHON], timeout_ms=60_000))
        try:
            names, editable, folders = json.loads(probe.stdout)
        except ValueError:
            return None
        # An editable install of the checkout would be tested in place of the agent's work.
        checkout = self._launcher.user_checkout
        folders += [url2pathname(urlparse(url).path) for url in editable]
        places = (Path(folder).resolve() for folder in folders if folder)
        if checkout and checkout != Path.home() and any(p.is_relative_to(checkout) for p in places):
            return None
        return frozenset(map(package_name, names))


@contextmanager
def host_for(repository: Path, options: Options) -> Iterator[Host]:
    repository = repository.resolve()
    top = top_level(repository)
    with scratch_folder() as scratch:
        (scratch / "empty").mkdir()
        launcher = Launcher(
            scratch / "empty",
            scratch / "tmp",
            backend=Guards.from_options(options).backend,
            user_checkout=repository if top in (None, Path.home()) else top,
        )
        yield Host(launcher)


def package_name(requirement: str) -> str:
    """`Pytest_Cov[toml]>=4` is `pytest-cov`."""
    name = re.split(r"[^\w.-]", requirement.strip(), maxsplit=1)[0]
    return re.sub(r"[-_.]+", "-", name).lower()
