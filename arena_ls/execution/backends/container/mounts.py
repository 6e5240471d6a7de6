"""The engine's options that show a container some of the host's paths, and no others."""

import csv
import io
import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from arena_ls.execution.backends.container.paths import inside
from arena_ls.execution.backends.protocol import Mounts
from arena_ls.system.folders import cache_folder, config_folder

_IN_HOME = (".ssh", ".gnupg", ".docker")


def mount_options(
    mounts: Mounts, blanks: Path, workspace_too: str | None = None, closed: Iterable[str] = ()
) -> list[str]:
    """`blanks` is a folder of ours. `workspace_too` is a second place for the first writable.

    An empty folder covers each of the image's `closed` ones that would bar the way to a mount.
    """
    writable = {inside(path): path for path in _outermost(mounts.writable)}
    readable = {inside(path): path for path in mounts.readable} | dict(mounts.elsewhere)
    # A command could have made a path inside a writable folder into a link to anywhere.
    readable = {
        place: path
        for place, path in readable.items()
        if os.access(path, os.F_OK) and not any(map(path.is_relative_to, writable.values()))
    }
    if workspace_too:
        writable[workspace_too] = mounts.writable[0]
    writable = {place: mounts.substitutes.get(path, path) for place, path in writable.items()}
    masks = _masks(readable, mounts.hidden, blanks)
    for folder in closed:
        if any(place.startswith(f"{folder}/") for place in readable | writable):
            masks[folder] = blanks / str(len(masks))
            masks[folder].mkdir(parents=True)
    _make_mount_points(masks, readable | writable)
    return [
        *(_bind(path, place, "readonly") for place, path in (masks | readable).items()),
        *(_bind(path, place) for place, path in writable.items()),
    ]


def _outermost(paths: Iterable[Path]) -> list[Path]:
    unique = list(dict.fromkeys(paths))
    return [
        path
        for path in unique
        if not any(other in path.parents for other in unique) and os.access(path, os.F_OK)
    ]


def _masks(shown: Mapping[str, Path], hidden: Iterable[Path], blanks: Path) -> dict[str, Path]:
    """An empty folder or file for each hidden path that lies inside a shown folder."""
    secrets = [*(Path.home() / name for name in _IN_HOME), config_folder(), cache_folder()]
    real = _outermost(path.resolve() for path in (*hidden, *secrets))
    masks: dict[str, Path] = {}
    for place, folder in shown.items():
        for path in (path for path in real if folder.resolve() in path.parents):
            blank = blanks / str(len(masks))
            blanks.mkdir(exist_ok=True)
            blank.mkdir() if path.is_dir() else blank.touch()
            masks[f"{place}/{path.relative_to(folder.resolve()).as_posix()}"] = blank
    return masks


def _make_mount_points(masks: Mapping[str, Path], mounted: Mapping[str, Path]) -> None:
    """What is shown inside a hidden folder needs a place there, which is read-only by then."""
    for mask, blank in masks.items():
        for place, path in mounted.items():
            if place.startswith(f"{mask}/"):
                point = blank / place.removeprefix(f"{mask}/")
                point.parent.mkdir(parents=True, exist_ok=True)
                point.mkdir(exist_ok=True) if path.is_dir() else point.touch()


def _bind(source: Path, place: str, *flags: str) -> str:
    """Both engines read the option as a line of CSV, so a path may hold a comma or a colon."""
    line = io.StringIO()
    fields = ["type=bind", f"source={source.resolve()}", f"target={place}", *flags]
    csv.writer(line).writerow(fields)
    return "--mount=" + line.getvalue().removesuffix("\r\n")
