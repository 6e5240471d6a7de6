"""What is installed on this machine, as a workspace would find it. No repository code runs."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from arena_ls.ecosystems.registry import VERSIONS
from arena_ls.ecosystems.versions import numbers
from arena_ls.execution.environment import path_outside
from arena_ls.execution.launcher import Launcher
from arena_ls.execution.toolchains.fetching import can_fetch
from arena_ls.execution.toolchains.finding import find, installations, on_path
from arena_ls.repository.location import top_level
from arena_ls.runner.request import Options
from arena_ls.runner.trial.guards import Guards
from arena_ls.runner.trial.toolchain import probe_output
from arena_ls.system.scratch import scratch_folder, short_folder


class Host:
    """The `Machine` that ecosystems ask."""

    def __init__(self, launcher: Launcher) -> None:
        self._launcher = launcher
        self._path = path_outside(launcher.user_checkout)
        self._outputs: dict[tuple[str, ...], str] = {}

    def has(self, program: str) -> bool:
        return self._launcher.which(program) is not None

    def version(self, key: str) -> str | None:
        found = on_path(VERSIONS[key], self._path)
        return found.version if found else None

    def installed_versions(self, key: str) -> list[str]:
        found = {each.version for each in installations(VERSIONS[key], self._path)}
        return sorted(found, key=numbers, reverse=True)

    def can_provide(self, key: str, version: str) -> bool:
        return can_fetch(VERSIONS[key]) or find(VERSIONS[key], version, self._path) is not None

    def output_of(self, argv: Sequence[str]) -> str:
        if (key := tuple(argv)) not in self._outputs:
            self._outputs[key] = probe_output(self._launcher, argv)
        return self._outputs[key]

    def is_in_checkout(self, path: str) -> bool:
        checkout = self._launcher.user_checkout
        # A checkout that is the home folder holds the user's tools too.
        if checkout is None or checkout == Path.home():
            return False
        return Path(path).resolve().is_relative_to(checkout)


@contextmanager
def host_for(repository: Path, options: Options) -> Iterator[Host]:
    repository = repository.resolve()
    top = top_level(repository)
    with scratch_folder() as scratch:
        (scratch / "empty").mkdir()
        launcher = Launcher(
            scratch / "empty",
            short_folder(scratch),
            backend=Guards.from_options(options).backend,
            user_checkout=repository if top in (None, Path.home()) else top,
        )
        yield Host(launcher)
