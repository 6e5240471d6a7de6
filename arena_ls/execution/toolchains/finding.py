"""The installations that this machine has. Each is asked for its version."""

import os
import re
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from arena_ls.ecosystems.versions import Installs, Versions, numbers, satisfies
from arena_ls.execution.environment import host_variables, outside
from arena_ls.system.folders import cache_folder
from arena_ls.system.programs import program_in

_PROBE_SECONDS = 30
_CONDA_ENVIRONMENTS = (
    Installs("MAMBA_ROOT_PREFIX", "micromamba", "envs/*"),
    Installs("", ".local/share/mamba", "envs/*"),
    Installs("", ".conda", "envs/*"),
    Installs("", "", "*conda3/envs/*"),
    Installs("", "", "m*forge*/envs/*"),
)


class Installation(NamedTuple):
    version: str
    program: Path
    """The main program, with its links followed."""
    found_at: Path

    @property
    def home(self) -> Path:
        folder = self.program.parent
        return folder.parent if folder.name == "bin" else folder


def fetched_folder(versions: Versions) -> Path:
    """Holds a folder for each version that we fetched. No sandboxed command can write there."""
    return cache_folder() / "toolchains" / versions.key


def mark_fetched(target: Path, home: Path | None) -> None:
    """A fetch ends with a file that names the installation's folder. Until then, nobody uses it."""
    marker = Path(f"{target}.ready")
    if home is None:
        marker.unlink(missing_ok=True)
    else:
        marker.write_text(home.relative_to(target.parent).as_posix(), encoding="utf-8")


def find(
    versions: Versions, wanted: str, path: Iterable[str], checkout: Path | None = None
) -> Installation | None:
    """Never one in the user's checkout, which commands cannot see."""
    for each in installations(versions, path, wanted):
        is_ours = each.found_at.is_relative_to(fetched_folder(versions))
        is_visible = is_ours or outside(checkout, {"program": str(each.program)})
        if is_visible and satisfies(each.version, wanted):
            return each
    return None


def on_path(versions: Versions, path: Iterable[str]) -> Installation | None:
    """What a command gets when the pack asks for no version."""
    programs = (each for folder in path for each in _programs(versions, Path(folder), ""))
    return next(_probed(versions, programs), None)


def installations(
    versions: Versions, path: Iterable[str], wanted: str = ""
) -> Iterator[Installation]:
    """PATH comes last: a version manager's stand-in there may run another version elsewhere."""
    groups = [_fetched(versions), *map(_folders, (*versions.installs, *_CONDA_ENVIRONMENTS))]
    homes = [home for group in (*groups, _listed_conda_environments()) for home in group]
    # Asking is slow, so a folder that is named after the version goes first.
    homes.sort(key=lambda home: wanted not in home.name)
    folders = [*(each for home in homes for each in (home / "bin", home)), *map(Path, path)]
    programs = (each for folder in folders for each in _programs(versions, folder, wanted))
    return _probed(versions, programs)


def installed_in(versions: Versions, folder: Path) -> Installation | None:
    programs = (p for each in (folder / "bin", folder) for p in _programs(versions, each, ""))
    return next(_probed(versions, programs), None)


def _fetched(versions: Versions) -> list[Path]:
    folder, homes = fetched_folder(versions), []
    for marker in sorted(folder.glob("*.ready")):
        with suppress(OSError, ValueError):
            homes.append(folder / marker.read_text(encoding="utf-8"))
    return homes


def _folders(installs: Installs) -> list[Path]:
    base = Path.home() / (os.environ.get(installs.variable) or installs.default)
    with suppress(OSError):
        found = base.glob(installs.pattern)
        return sorted(found, key=lambda each: (numbers(str(each)), each), reverse=True)
    return []


def _listed_conda_environments() -> list[Path]:
    """conda, mamba and micromamba list here the environments that they made anywhere."""
    with suppress(OSError):
        listing = os.fsdecode((Path.home() / ".conda" / "environments.txt").read_bytes())
        folders = [Path(line) for line in listing.splitlines() if Path(line).is_absolute()]
        # One of ours may be half made.
        return [each for each in folders if not each.is_relative_to(cache_folder())]
    return []


def _programs(versions: Versions, folder: Path, wanted: str) -> Iterator[Path]:
    minor = ".".join(wanted.split(".")[:2])
    for name in versions.names.split():
        if found := program_in(str(folder), name.format(minor)):
            yield Path(found)


def _probed(versions: Versions, programs: Iterable[Path]) -> Iterator[Installation]:
    seen = set()
    for program in programs:
        real = program.resolve()
        # A link to a program of another name, such as `snap`, only works as that link.
        if not real.name.startswith(program.stem.rstrip("0123456789.")):
            real = program
        if real not in seen:
            seen.add(real)
            with suppress(OSError):
                said = _output((str(program), *versions.probe), real.stat().st_mtime_ns)
                if match := re.search(versions.prints, said):
                    yield Installation(match[1], real, program)


@cache
def _output(argv: tuple[str, ...], _modified: int) -> str:
    """It runs in the root folder, where no project's file chooses a version."""
    try:
        return subprocess.run(
            argv,
            cwd=Path(argv[0]).anchor,
            env=host_variables(["PATH"], network=False),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=_PROBE_SECONDS,
            check=True,
        ).stdout.decode(errors="replace")
    except subprocess.SubprocessError:
        return ""
