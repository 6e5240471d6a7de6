"""The files that a JavaScript test runner's settings tell it to load around the tests."""

import posixpath
import re
from collections.abc import Collection, Iterator

from arena_ls.ecosystems.commands.calls import Read

_RUNNERS = {"jest", "vitest", "mocha"}
_SETTINGS = re.compile(r"(package\.json|(jest|vitest|vite)\.config\..*|\.mocharc\..*)")
_KEYS = "setupFiles|setupFilesAfterEnv|globalSetup|globalTeardown|testEnvironment"
_VALUE = r"""["']?\s*:\s*(\[[^\]]*\]|[^\n]*?["'][^"'\n]*["'])"""
_ENDINGS = ("", ".js", ".cjs", ".mjs", ".ts")


def setup_files(
    programs: Collection[str], scripts: Collection[str], files: Collection[str], read: Read
) -> Iterator[str]:
    if _RUNNERS.isdisjoint(programs):
        return
    for path in files:
        folder, _, name = path.rpartition("/")
        if not _SETTINGS.fullmatch(name) and path not in scripts:
            continue
        # In a package.json, `require` names what the package exports.
        keys = "require" if name.startswith(".mocharc") else _KEYS
        text = read(path)
        for value in re.findall(rf"\b(?:{keys}){_VALUE}", text):
            for named in re.findall(r"""["'](?:<rootDir>/)?([^"'\n]+)["']""", value):
                # `node` and `jsdom` are packages, whatever files the repository has.
                if "." in named or "/" in named:
                    stem = posixpath.normpath(posixpath.join(folder, named))
                    yield from (stem + end for end in _ENDINGS if stem + end in files)
