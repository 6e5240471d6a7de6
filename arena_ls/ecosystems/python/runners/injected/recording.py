"""Writes what a test runner does to a private file, one JSON object a line."""

import json
import os
import sys
import tempfile
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

PACKAGE = __name__.rpartition(".")[0]
FOLDER = Path(__file__).parent.parent
SETTINGS = json.loads(Path(__file__).with_name("settings.json").read_text(encoding="utf-8"))
MAX_DETAIL = 20_000

# Bound now, because a test's mocks are still in place when its result is written.
_process_id = os.getpid
_encode = json.JSONEncoder().encode


class EventFile:
    def __init__(self, runner: str) -> None:
        handle, _ = tempfile.mkstemp(suffix=".jsonl", prefix=runner + "-", dir=str(FOLDER))
        self._file = os.fdopen(handle, "w", encoding="utf-8", buffering=1)
        self._process = _process_id()

    def write(self, event: str, **facts: Any) -> None:
        if _process_id() == self._process:
            self._file.write(_encode({"event": event, **facts}) + "\n")

    def close(self) -> None:
        self._file.close()


class Machinery:
    """The classes and modules that run tests and report on them, as they are at first."""

    def __init__(self, *owners: Any) -> None:
        self._members = [(vars(owner), dict(vars(owner))) for owner in owners if owner is not None]

    def inspection(self) -> "dict[str, list[str]]":
        """Looks at types and dictionaries only: asking an object for an attribute can run code."""
        return {"strays": _strays(), "machinery": self._replaced_by()}

    def _replaced_by(self) -> "list[str]":
        files = set()
        for members, originals in self._members:
            for name, original in originals.items():
                member: Any = members.get(name)
                if member is original:
                    continue
                if type(member) in (classmethod, staticmethod):
                    member = member.__func__
                elif type(member) is property:
                    member = member.fget
                if type(member) is FunctionType:
                    files.add(os.path.realpath(member.__code__.co_filename))
        return sorted(files)


def _strays() -> "list[str]":
    """Modules that came from the user's checkout instead of the workspace."""
    if not SETTINGS["checkout"]:
        return []
    checkout = Path(SETTINGS["checkout"])
    homes = (*SETTINGS["own"], sys.prefix, sys.base_prefix)
    tools = {Path(os.path.realpath(home)) for home in homes}
    tools = {home for home in tools if checkout in home.parents}
    strays = []
    for name in _module_files():
        path = Path(os.path.realpath(name))
        installed = {"site-packages", "dist-packages"} & set(path.parts)
        if checkout in path.parents and not installed and tools.isdisjoint(path.parents):
            strays.append(path.relative_to(checkout).as_posix())
    return sorted(strays)


def _module_files() -> "list[str]":
    modules = [each for each in list(sys.modules.values()) if issubclass(type(each), ModuleType)]
    names = [object.__getattribute__(module, "__dict__").get("__file__") for module in modules]
    return [name for name in names if type(name) is str and "\0" not in name]
