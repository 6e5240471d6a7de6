"""Making packs in the team's container: which one it is, and what is installed in it."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from arena_ls.ecosystems.registry import VERSIONS
from arena_ls.ecosystems.versions import satisfies
from arena_ls.errors import ArenaError
from arena_ls.execution.launcher import Launcher
from arena_ls.execution.process.command import Command, Completed
from arena_ls.pack.containers.source import USUAL_NAMES, ContainerSource, is_image_name
from arena_ls.pack.findings import shown
from arena_ls.pack.load import load_pack
from arena_ls.pack.model import PackFile
from arena_ls.repository.listing import working_names
from arena_ls.repository.snapshots.container_files import USUAL_PLACES, current_container
from arena_ls.runner.comparison.planning import frozen_tasks
from arena_ls.runner.events import Observer
from arena_ls.runner.request import Options

_PROBE_MS = 60_000


def devcontainers(repository: Path) -> list[str]:
    """Those in the places where an editor looks, its default first."""
    names = working_names(repository, [".devcontainer", ".devcontainer.json"])
    found = {name for name in names if USUAL_NAMES["devcontainer"].search(name)}
    present = [name for name in found if (repository / name).exists()]
    return sorted(present, key=lambda name: (name not in USUAL_PLACES, name.count("/") == 0, name))


def chosen_container(
    repository: Path, *, image: str | None, dockerfile: str | None, devcontainer: str | None
) -> ContainerSource | None:
    """For a new pack's key. Raises if it could not be used with the working tree."""
    given = {"image": image, "dockerfile": dockerfile, "devcontainer": devcontainer}
    named = [(key, value) for key, value in given.items() if value is not None]
    if not named:
        return None
    (key, value), *others = named
    if others:
        raise ArenaError("Choose one of an image, a Dockerfile and a devcontainer.")
    if not value.strip() or (key == "image" and not is_image_name(value)):
        raise ArenaError(f"{shown(value)} cannot name the {key}.")
    if key != "image":
        with suppress(ValueError):
            value = (repository / value).relative_to(repository).as_posix()
    source = ContainerSource.model_validate({key: value})
    spec = current_container(source, repository, None)
    return ContainerSource(devcontainer=spec.devcontainer) if spec.devcontainer else source


def check_container(
    container: ContainerSource, repository: Path, options: Options, observer: Observer
) -> None:
    """Starts the working tree's image, so that a missing engine does not refuse every commit."""
    pack = bare_pack(repository / "mining.taskpack.yaml", container, id="mining")
    with frozen_tasks([pack], replace(options, repo=repository), observer) as [frozen]:
        frozen.guards.image_for(frozen.task, observer)


def bare_pack(path: Path, container: ContainerSource | None, **keys: object) -> PackFile:
    """A pack with no setup to fail, and no solution."""
    if container:
        keys["container"] = container.model_dump(exclude_defaults=True)
    judges = [{"type": "glob", "label": "There are files", "pattern": "**"}]
    pack = {"title": "The repository", "prompt": "None", "judges": judges, **keys}
    return load_pack(path, json.dumps(pack, ensure_ascii=False))


class ContainerMachine:
    """The `Machine` that ecosystems ask. It has the image's versions, and can get no other."""

    def __init__(self, launcher: Launcher) -> None:
        self._launcher = launcher
        self._answers: dict[tuple[str, ...], Completed] = {}

    def has(self, program: str) -> bool:
        return self._launcher.which(program) is not None

    def version(self, key: str) -> str | None:
        versions = VERSIONS[key]
        names = (name for name in versions.names.split() if "{" not in name and self.has(name))
        for name in names:
            said = self._ask([name, *versions.probe])
            if found := re.search(versions.prints, said.stdout + said.stderr):
                return found[1]
        return None

    def installed_versions(self, key: str) -> list[str]:
        return list(filter(None, [self.version(key)]))

    def can_provide(self, key: str, version: str) -> bool:
        return any(satisfies(each, version) for each in self.installed_versions(key))

    def output_of(self, argv: Sequence[str]) -> str:
        return self._ask(argv).stdout

    def is_in_checkout(self, path: str) -> bool:
        """The container sees only the workspace, which is the copy under test."""
        return False

    def _ask(self, argv: Sequence[str]) -> Completed:
        if (key := tuple(argv)) not in self._answers:
            self._answers[key] = self._launcher.run(Command(list(argv), timeout_ms=_PROBE_MS))
        return self._answers[key]
