"""Installing a version into our cache. No code of the repository runs, so no sandbox is used."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from arena_ls.ecosystems.versions import Versions, satisfies
from arena_ls.execution.process.command import Command
from arena_ls.execution.process.supervision import supervise
from arena_ls.execution.toolchains.errors import ToolchainError
from arena_ls.execution.toolchains.finding import (
    Installation,
    fetched_folder,
    find,
    installed_in,
    mark_fetched,
)
from arena_ls.system.cancellation import Cancellation
from arena_ls.system.files import remove_tree
from arena_ls.system.programs import which

_LIMIT_MS = 15 * 60 * 1000
_RETRY_AFTER_SECONDS = 120
_SHOWN_LINES = 4
_SETTINGS = {
    # With no network, the retries would only delay the error.
    "UV_HTTP_RETRIES": "1",
    "CONDA_REMOTE_MAX_RETRIES": "1",
    "MAMBA_MAX_RETRIES": "1",
    # The user's own list of environments is not ours to add to.
    "CONDA_REGISTER_ENVS": "false",
    "MAMBA_REGISTER_ENVS": "false",
}
_failures: dict[tuple[str, ...], tuple[float, str]] = {}
"""When each command failed, and why: many packs in a row may ask for one version."""


class _Way(NamedTuple):
    name: str
    argv: tuple[str, ...]


def can_fetch(versions: Versions) -> bool:
    """Whether there is a way to try."""
    return bool(_ways(versions, versions.examples[0], Path()))


def fetch(
    versions: Versions, wanted: str, announce: Callable[[str], None], cancellation: Cancellation
) -> Installation:
    target = fetched_folder(versions) / wanted
    ways = _ways(versions, wanted, target)
    if not ways:
        raise _unavailable(versions, wanted, [])
    causes = []
    try:
        with _locked(target, cancellation):
            # Another process may have fetched it while we waited.
            if found := find(versions, wanted, ()):
                return found
            for way in ways:
                when, cause = _failures.get(way.argv, (None, ""))
                if when is None or time.monotonic() - when > _RETRY_AFTER_SECONDS:
                    announce(f"Fetching {versions.title} {wanted} with {way.name}")
                    result = _try(way, versions, target, cancellation)
                    if isinstance(result, Installation):
                        return result
                    _failures[way.argv] = (time.monotonic(), cause := result)
                causes.append(f"{way.name} could not fetch it:\n{cause}")
    except OSError as error:
        causes.append(f"{target} cannot be written: {error.strerror}.")
    raise _unavailable(versions, wanted, causes)


def _ways(versions: Versions, wanted: str, target: Path) -> list[_Way]:
    """A user who has conda has usually set it up for the network at hand, so it goes first."""
    ways = []
    if versions.conda_packages and (conda := _conda()):
        create = ("create", "--yes", "--quiet", "--prefix", str(target))
        channel = ("--override-channels", "--channel", "conda-forge")
        packages = (each.format(wanted) for each in versions.conda_packages)
        ways.append(_Way(Path(conda).stem, (conda, *create, *channel, *packages)))
    if versions.uv_fetches and find_spec("uv"):
        install = ("python", "install", "--no-bin", "--no-registry", "--install-dir", str(target))
        ways.append(_Way("uv", (sys.executable, "-P", "-m", "uv", *install, wanted)))
    return ways


def _conda() -> str | None:
    names = (os.environ.get("MAMBA_EXE"), "micromamba", "mamba", os.environ.get("CONDA_EXE"))
    return next(filter(None, (which(name) for name in (*names, "conda") if name)), None)


@contextmanager
def _locked(target: Path, cancellation: Cancellation) -> Iterator[None]:
    target.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(f"{target}.lock")
    while not lock.is_locked:
        try:
            lock.acquire(timeout=0.2)
        except Timeout:
            cancellation.check()
    try:
        yield
    finally:
        lock.release()


def _try(
    way: _Way, versions: Versions, target: Path, cancellation: Cancellation
) -> Installation | str:
    """The installation, or why there is none. It is made in place, since it cannot be moved."""
    mark_fetched(target, None)
    remove_tree(target)
    completed = supervise(
        Command(way.argv, timeout_ms=_LIMIT_MS, network=True),
        way.argv,
        target.parent,
        {**_SETTINGS, **os.environ},
        should_stop=cancellation.is_set,
    )
    if completed.exit_code == 0:
        # conda installs into the folder, and uv into one below it.
        for folder in (target, *sorted(target.glob("*-*"))):
            found = installed_in(versions, folder)
            if found and satisfies(found.version, target.name):
                _link_system_files(versions, target)
                mark_fetched(target, folder)
                return found
    remove_tree(target)
    cancellation.check()
    if completed.ending == "timed-out":
        return f"  It did not end within {_LIMIT_MS // 60_000} minutes."
    if completed.exit_code == 0:
        return "  What it installed does not run here, or is another version."
    said = (completed.stderr.strip() or completed.stdout).splitlines()
    lines = [line.strip()[:300] for line in said if line.strip()]
    return "\n".join(f"  {line}" for line in lines[-_SHOWN_LINES:])


def _link_system_files(versions: Versions, target: Path) -> None:
    for pattern, own in versions.system_files:
        for file in list(target.glob(pattern)) if Path(own).is_file() else ():
            file.unlink()
            file.symlink_to(own)


def _unavailable(versions: Versions, wanted: str, causes: list[str]) -> ToolchainError:
    message = (
        f"The pack needs {versions.title} {wanted}, which is not installed. "
        f"Get it with {versions.advice.format(wanted)}."
    )
    if versions.conda_packages and not _conda():
        message += " With micromamba, mamba or conda on PATH, it is fetched from conda-forge."
    return ToolchainError("\n".join([message, *causes]))
