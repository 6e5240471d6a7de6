"""What completion, hover and links ask about the repository. It is only read, and never run."""

import json
import os
import re
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from arena_ls.errors import ArenaError
from arena_ls.repository.git import read_git
from arena_ls.repository.listing import repository_files
from arena_ls.repository.location import locate
from arena_ls.text.decoding import decode

T = TypeVar("T")

# Not every editor reports changed files, so an answer also expires.
_FRESH_SECONDS = 10
_MAX_COMMITS = 200
_MAX_FILE_BYTES = 2**20
_COMMIT_FORMAT = "--format=%H%x00%h%x00%an%x00%as%x00%s"
_MAKE_TARGET = re.compile(r"^(\w[\w.-]*)[ \t]*:(?![:=])", re.MULTILINE)
_PACKAGE_MANAGERS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun"}


@dataclass(frozen=True)
class LoggedCommit:
    hash: str
    short_hash: str
    author: str
    date: str
    subject: str


@dataclass(frozen=True)
class PackageScript:
    argv: tuple[str, ...]
    body: str


class Lookups:
    """Remembers answers briefly. Where there is none, as outside a repository, it is None."""

    def __init__(self) -> None:
        self._answers: dict[Hashable, tuple[float, Any]] = {}

    def forget(self) -> None:
        self._answers = {}

    def source(self, pack: Path, repo_source: str, repo: Path | None, cwd: Path) -> Path | None:
        return self._ask(_source, pack, repo_source, repo, cwd)

    def files(self, source: Path, commit: str | None) -> list[str] | None:
        return self._ask(_files, source, commit)

    def commits(self, source: Path) -> list[LoggedCommit]:
        return self._ask(_log, source, f"-{_MAX_COMMITS}", "HEAD", "--branches") or []

    def commit(self, source: Path, name: str) -> LoggedCommit | None:
        found = self._ask(_log, source, "-1", "--end-of-options", f"{name}^{{commit}}")
        return found[0] if found else None

    def entries(self, folder: Path) -> list[str]:
        """The names in a folder on disk; those of folders end with a slash."""
        return self._ask(_entries, folder) or []

    def scripts(self, source: Path, commit: str | None, folder: str) -> list[PackageScript]:
        """The scripts of a folder's `package.json`, and the targets of its Makefile."""
        files = set(self.files(source, commit) or [])
        prefix = "" if folder in ("", ".") else f"{folder}/"
        scripts = []
        if f"{prefix}package.json" in files:
            locked = (m for lock, m in _PACKAGE_MANAGERS.items() if {lock, prefix + lock} & files)
            manager = next(locked, "npm")
            named = self._ask(_package_scripts, source, commit, f"{prefix}package.json") or {}
            scripts += [PackageScript((manager, "run", name), body) for name, body in named.items()]
        if f"{prefix}Makefile" in files:
            makefile = self._ask(_read, source, commit, f"{prefix}Makefile") or ""
            targets = dict.fromkeys(_MAKE_TARGET.findall(makefile))
            scripts += [PackageScript(("make", target), "") for target in targets]
        return scripts

    def _ask(self, question: Callable[..., T], *arguments: Hashable) -> T | None:
        # `forget` swaps the dict, so an answer that was under way cannot outlive it.
        answers, key = self._answers, (question, arguments)
        known = answers.get(key)
        if known is None or known[0] < time.monotonic():
            try:
                answer = question(*arguments)
            except (ArenaError, OSError, ValueError, RecursionError):
                answer = None
            now = time.monotonic()
            for old, (expiry, _) in list(answers.items()):
                if expiry < now:
                    answers.pop(old, None)
            known = answers[key] = (now + _FRESH_SECONDS, answer)
        found: T | None = known[1]
        return found


def _source(pack: Path, repo_source: str, repo: Path | None, cwd: Path) -> Path:
    return locate(pack, repo_source, repo=repo, cwd=cwd).source


def _files(source: Path, commit: str | None) -> list[str]:
    return sorted(repository_files(source, commit))


def _log(source: Path, *revisions: str) -> list[LoggedCommit]:
    # A repository's own settings can ask for signatures, and name the program that checks them.
    output = read_git(source, "log", "--no-show-signature", _COMMIT_FORMAT, *revisions, "--")
    rows = (line.split("\0") for line in output.decode("utf-8", "replace").split("\n"))
    return [LoggedCommit(*row) for row in rows if len(row) == 5]


def _entries(folder: Path) -> list[str]:
    with os.scandir(folder) as found:
        return sorted(entry.name + "/" * entry.is_dir() for entry in found if entry.name != ".git")


def _package_scripts(source: Path, commit: str | None, path: str) -> dict[str, str]:
    package = json.loads(_read(source, commit, path))
    scripts = package.get("scripts") if isinstance(package, dict) else None
    return {name: str(body) for name, body in scripts.items()} if isinstance(scripts, dict) else {}


def _read(source: Path, commit: str | None, path: str) -> str:
    if commit:
        data = read_git(source, "cat-file", "blob", "--end-of-options", f"{commit}:./{path}")
    elif (source / path).is_file():
        with (source / path).open("rb") as file:
            data = file.read(_MAX_FILE_BYTES)
    else:
        data = b""
    return decode(data)
