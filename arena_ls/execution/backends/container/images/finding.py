"""From a task's `container` to an image that is known to start, and how to start it."""

import json
import threading
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from arena_ls.errors import ArenaError
from arena_ls.execution.backends.container.engine import Engine, connected, installed_engines
from arena_ls.execution.backends.container.entry import SHELL, shell_entry
from arena_ls.execution.backends.container.images import building
from arena_ls.execution.backends.container.limits import (
    READ_LIMITS,
    Limits,
    Resource,
    wanted_limits,
)
from arena_ls.execution.backends.container.ownership import owning, remove_abandoned
from arena_ls.execution.backends.container.running import Container, run_container
from arena_ls.execution.backends.container.users import User
from arena_ls.execution.backends.errors import BackendError
from arena_ls.execution.process.command import Command
from arena_ls.pack.containers.spec import ContainerSpec
from arena_ls.repository.build_context import build_key
from arena_ls.repository.task import Task
from arena_ls.settings.user import container_settings
from arena_ls.system.cancellation import Cancellation
from arena_ls.system.programs import which

_DESCRIBE = f"""
while read -r key value rest; do
  case $key in Uid:) echo "uid=$value";; Gid:) echo "gid=$value";; esac
done < /proc/self/status
[ "$HOME" != / ] && [ -d "$HOME" ] && [ -w "$HOME" ] && echo "home=$HOME"
echo "path=$PATH"
printf closed=; for d in /* /home/*; do [ -d "$d" ] && [ ! -x "$d" ] && printf %s: "$d"; done; echo
{READ_LIMITS}
"""


@dataclass(frozen=True)
class Image:
    engine: Engine
    name: str
    """The pack's name for it, or its Dockerfile."""
    id: str
    """Covers every layer and setting. Containers start from it, whatever becomes of the name."""
    digest: str | None
    """That of its manifest, by which a registry knows it."""
    recipe: str | None
    """For one that we built, a hash of all that it was built from."""
    variables: Mapping[str, str]
    user: User
    home: str | None
    """None if its user has none to write in."""
    closed: tuple[str, ...]
    """Folders near the top that its user may not enter, such as /root."""
    options: tuple[str, ...]
    limits: Mapping[Resource, int]


class Images:
    """Looks each image up once, so that a run keeps the one with which it began."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._engines: dict[str, Engine] = {}
        self._by_task: dict[Path, Image] = {}
        self._by_source: dict[tuple[str, str | None], Image] = {}

    def __reduce__(self) -> tuple[object, ...]:
        # A cluster's worker has an engine of its own.
        return Images, ()

    def of(self, task: Task, announce: Callable[[str], None], cancellation: Cancellation) -> Image:
        """Raises ArenaError if it cannot be had. The task must have a container."""
        spec = task.manifest.container
        assert spec
        if known := self._by_task.get(task.folder):
            return known
        source = build_key(task, spec.build) if spec.build else spec.image or ""
        with self._lock:
            if (source, spec.user) not in self._by_source:
                found = self._find(task, spec, source, announce, cancellation)
                self._by_source[source, spec.user] = found
            return self._by_task.setdefault(task.folder, self._by_source[source, spec.user])

    def _find(
        self,
        task: Task,
        spec: ContainerSpec,
        source: str,
        announce: Callable[[str], None],
        cancellation: Cancellation,
    ) -> Image:
        problems = []
        for installed in installed_engines():
            try:
                engine = self._connected(installed)
            except BackendError as error:
                problems.append(error.problem)
                continue
            name, stored, recipe = source, source, None
            if build := spec.build:
                name, recipe = build.dockerfile, building.recipe_of(engine, build, source)
                stored = building.built_image(engine, task, build, recipe, announce, cancellation)
            try:
                facts = json.loads(engine.call("image", "inspect", "--", stored))[0]
            except BackendError:
                problems.append(building.how_to_get(engine, stored))
                continue
            try:
                return replace(
                    _started(engine, name, facts, spec.user, cancellation), recipe=recipe
                )
            except BackendError as error:
                problems.append(f"No container of {name} starts. {error.problem}")
                problems += [f"The image needs {SHELL}."] if SHELL in error.problem else []
                break
        raise ArenaError(" ".join([f"{task.pack.id} cannot run.", *(problems or [_no_engine()])]))

    def _connected(self, installed: Engine) -> Engine:
        if installed.kind not in self._engines:
            self._engines[installed.kind] = connected(installed)
            remove_abandoned(self._engines[installed.kind])
        return self._engines[installed.kind]


def _no_engine() -> str:
    if chosen := container_settings().engine:
        return f"It has a `container`, and your `container_engine`, {chosen}, is not on PATH."
    return "It has a `container`, and neither Podman nor Docker is on PATH. Install one."


def _started(
    engine: Engine,
    name: str,
    facts: Mapping[str, Any],
    user: str | None,
    cancellation: Cancellation,
) -> Image:
    identifier = "sha256:" + facts["Id"].removeprefix("sha256:")
    settings = facts.get("Config") or {}
    user = user or settings.get("User") or "0"
    failures = []
    with owning(engine) as owner:
        for way, limits, more in _ways_to_start(engine):
            options = (*limits.options(way), *more)
            as_user = (*options, "--network=none", f"--user={user}")
            try:
                completed = run_container(
                    Container(way, owner.new_name(), identifier, as_user),
                    owner,
                    shell_entry(_DESCRIBE),
                    Command([SHELL]),
                    should_stop=cancellation.is_set,
                )
            except BackendError as error:
                failures.append(error)
                continue
            cancellation.check()
            seen = _pairs(completed.stdout.splitlines())
            if not {"uid", "gid", "path"} <= seen.keys():
                raise engine.failure(f"its {SHELL} does not work: {completed.stderr}")
            return Image(
                way,
                name,
                identifier,
                facts.get("Digest") or _registry_digest(facts),
                None,
                {"PATH": seen["path"], **_pairs(settings.get("Env") or ())},
                User(int(seen["uid"]), int(seen["gid"]), user),
                seen.get("home"),
                tuple(filter(None, seen.get("closed", "").split(":"))),
                options,
                limits.in_force(engine, seen),
            )
    raise failures[0]


def _ways_to_start(engine: Engine) -> Iterator[tuple[Engine, Limits, tuple[str, ...]]]:
    """The best first. Many machines lack quotas or cgroups, and on some only runc works."""
    engines = [engine]
    may_choose = engine.kind == "podman" and engine.local and "runtime" not in engine.configured
    if may_choose and which("runc") and which("crun"):
        engines.append(replace(engine, argv=(*engine.argv, "--runtime=runc")))
    limits = wanted_limits(engine)
    without_disk = replace(limits, disk=None)
    without_memory = replace(without_disk, memory=None)
    unlimited = replace(without_memory, processes=None)
    for each in dict.fromkeys((limits, without_disk, without_memory)):
        yield from ((way, each, ()) for way in engines)
    yield from ((way, unlimited, ("--pids-limit=-1",)) for way in engines)
    if engine.kind == "podman":
        yield from ((way, unlimited, ("--cgroups=disabled",)) for way in engines)


def _registry_digest(facts: Mapping[str, Any]) -> str | None:
    return next((name.partition("@")[2] for name in facts.get("RepoDigests") or ()), None)


def _pairs(lines: list[str] | tuple[str, ...]) -> dict[str, str]:
    return {name: value for name, _, value in (line.partition("=") for line in lines)}
