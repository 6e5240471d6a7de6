"""Builds a task's Dockerfile from its snapshot, once for the same content."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from filelock import FileLock, Timeout

from arena_ls.errors import ArenaError
from arena_ls.execution.backends.container.engine import Engine
from arena_ls.execution.backends.container.limits import ulimit_options
from arena_ls.execution.backends.errors import BackendError
from arena_ls.execution.process.command import Command
from arena_ls.execution.process.supervision import CommandPrefix, supervise
from arena_ls.pack.containers.spec import ImageBuild
from arena_ls.pack.identity import digest
from arena_ls.repository.build_context import write_build_folder
from arena_ls.repository.task import Task
from arena_ls.system.cancellation import Cancellation
from arena_ls.system.folders import cache_folder
from arena_ls.system.scratch import scratch_folder

BUILT_IMAGES = "localhost/arena-ls-built"

_TIMEOUT_MS = 2 * 60 * 60 * 1000
_TIDYING_SECONDS = 10
_SHOWN_LINES = 20
_INSTRUCTION = re.compile(
    r"(?im)^[ \t]*(ARG|FROM)[ \t]+(?:--\S+[ \t]+)*(\S+)(?:[ \t]+AS[ \t]+(\S+))?"
)
_VARIABLE = re.compile(r"\$\{(\w+)(?::-([^}]*))?\}|\$(\w+)")


def recipe_of(engine: Engine, build: ImageBuild, content_key: str) -> str:
    """Changes with what is built, and with the images that it starts from."""
    return digest([content_key, [_id_of(engine, name) for name in base_images(build)]])[:32]


def base_images(build: ImageBuild) -> list[str]:
    arguments: dict[str, str] = {}
    stages, bases = {"scratch"}, []

    def value(found: re.Match[str]) -> str:
        return arguments.get(found[1] or found[3]) or found[2] or ""

    for keyword, word, stage in _INSTRUCTION.findall(build.text):
        word = _VARIABLE.sub(value, re.sub("[\"']", "", word))
        if keyword.upper() == "FROM":
            bases += [] if word.lower() in stages else [word]
            stages.add(stage.lower())
        elif len(stages) == 1:
            name, _, default = word.partition("=")
            arguments[name] = build.args.get(name, default)
    return bases


def built_image(
    engine: Engine,
    task: Task,
    build: ImageBuild,
    recipe: str,
    announce: Callable[[str], None],
    cancellation: Cancellation,
) -> str:
    """Returns the image's name."""
    name = f"{BUILT_IMAGES}:{recipe}"
    with _turn(recipe, cancellation):
        if not _id_of(engine, name):
            announce(f"Building the image of {task.pack.id} from {build.dockerfile}")
            _build(engine, task, build, name, cancellation)
    return name


def _build(
    engine: Engine, task: Task, build: ImageBuild, name: str, cancellation: Cancellation
) -> None:
    with scratch_folder() as folder:
        dockerfile, context = write_build_folder(task, build, folder)
        arguments = [
            *("build", "--force-rm", "--tag", name, "--file", str(dockerfile)),
            *engine.open_network,
            *engine.only_podman("--pull=never", *ulimit_options(engine)),
            *(f"--build-arg={key}={value}" for key, value in build.args.items()),
            *([f"--target={build.target}"] if build.target else []),
            str(context),
        ]
        completed = supervise(
            Command(engine.argv, timeout_ms=_TIMEOUT_MS),
            arguments,
            folder,
            os.environ,
            # The running step is then ended first, so that Podman removes its container.
            wrapper=CommandPrefix(engine.argv, lambda status, stderr: False),
            should_stop=cancellation.is_set,
            settle_seconds=_TIDYING_SECONDS,
        )
    cancellation.check()
    if completed.exit_code == 0:
        return
    how = "did not end within two hours" if completed.ending == "timed-out" else "failed"
    output = f"{completed.stdout.strip()}\n{completed.stderr.strip()}".strip().splitlines()
    lines = [f"{task.pack.id} cannot run: the build of {build.dockerfile} {how}:"]
    lines += [f"  {line}" for line in output[-_SHOWN_LINES:]]
    absent = [base for base in base_images(build) if not _id_of(engine, base)]
    lines += [how_to_get(engine, base) for base in absent]
    raise ArenaError("\n".join(lines))


def how_to_get(engine: Engine, image: str) -> str:
    return (
        f"{engine.title} has no image {image}, and arena-ls pulls none. "
        f"Build it, or get it with `{engine.kind} pull {image}`."
    )


def _id_of(engine: Engine, name: str) -> str | None:
    with suppress(BackendError):
        return engine.call("image", "inspect", "--format", "{{.Id}}", "--", name).strip()
    return None


@contextmanager
def _turn(recipe: str, cancellation: Cancellation) -> Iterator[None]:
    """Two runs that built at once would get two images, and take each other's for a change."""
    folder = cache_folder() / "builds"
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / f"{recipe}.lock", timeout=0.2, thread_local=False)
    while not lock.is_locked:
        cancellation.check()
        with suppress(Timeout):
            lock.acquire()
    try:
        yield
    finally:
        lock.release()
