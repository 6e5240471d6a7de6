"""Where the host's paths are inside a container.

On Linux and macOS each keeps its path. On Windows, `C:\\work` is `/c/work`.
"""

import re
from collections.abc import Iterable
from pathlib import PurePath, PureWindowsPath

OURS = "/.arena"
"""Holds what we add to an image."""

_REST = r"""(?![\w-])((?:[\\/][^\s"';]*)?)"""


def inside(path: PurePath) -> str:
    if not isinstance(path, PureWindowsPath) or not path.drive:
        return path.as_posix()
    drive = path.drive.removeprefix("\\\\?\\").replace("\\", "/").strip("/:").lower()
    return "/".join(["", drive, *path.parts[1:]])


def relocated(path: PurePath) -> str:
    """A place for the host's file that covers nothing of the image's."""
    return f"{OURS}/host{inside(path)}"


def program_folder(folder: PurePath) -> str:
    """A virtual environment in a container is a Linux one."""
    return inside(folder.with_name("bin") if folder.name == "Scripts" else folder)


class PathMap:
    """Translates the paths under some mounted folders, wherever they stand in a text."""

    def __init__(self, mounted: Iterable[PurePath]) -> None:
        moved = {path for path in mounted if inside(path) != str(path)}
        self._moved = sorted(moved, key=lambda path: -len(path.parts))

    def inward(self, text: str) -> str:
        for path in self._moved:
            forms = "|".join(map(re.escape, (str(path), path.as_posix())))
            text = _replaced(rf"(?i:(?:(?<=file://)/)?(?:{forms}))", inside(path), text)
        return text

    def variable(self, name: str, value: str) -> str:
        """A list of paths also gets Linux's separator."""
        mapped = self.inward(value)
        return mapped.replace(";", ":") if mapped != value and name.endswith("PATH") else mapped

    def outward(self, text: str) -> str:
        """With forward slashes, which Windows accepts and which leave JSON valid."""
        for path in self._moved:
            text = re.sub(rf"(?<![\w.-]){re.escape(inside(path))}(?![\w-])", path.as_posix(), text)
        return text


def _replaced(folder: str, place: str, text: str) -> str:
    return re.sub(folder + _REST, lambda found: place + found[1].replace("\\", "/"), text)
