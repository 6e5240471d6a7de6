"""What completion, hover and links ask about the repository. It is only read, and never run."""

import os
import time
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Any, TypeVar

from arena_ls.ecosystems.ecosystem import PackageScript
from arena_ls.ecosystems.registry import ECOSYSTEMS
from arena_ls.errors import ArenaError
from arena_ls.pack.containers.source import ContainerSource
from arena_ls.pack.containers.spec import ContainerSpec
from arena_ls.repository.history import LoggedCommit, file_at, log
from arena_ls.repository.listing import repository_files
from arena_ls.repository.location import locate
from arena_ls.repository.snapshots.container_files import current_container
from arena_ls.text.decoding import decode

T = TypeVar("T")

# Not every editor reports changed files, so an answer also expires.
_FRESH_SECONDS = 10
_MAX_COMMITS = 200
_MAX_FILE_BYTES = 2**20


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
        return self._ask(log, source, f"-{_MAX_COMMITS}", "HEAD", "--branches") or []

    def commit(self, source: Path, name: str) -> LoggedCommit | None:
        found = self._ask(log, source, "-1", "--end-of-options", f"{name}^{{commit}}")
        return found[0] if found else None

    def container(
        self, source: Path, commit: str | None, key: str, path: str
    ) -> ContainerSpec | None:
        """`key` is `dockerfile` or `devcontainer`."""
        return self._ask(_container, source, commit, key, path)

    def entries(self, folder: Path) -> list[str]:
        """The names in a folder on disk; those of folders end with a slash."""
        return self._ask(_entries, folder) or []

    def scripts(self, source: Path, commit: str | None, folder: str) -> list[PackageScript]:
        """The commands that a folder's manifests define, such as package scripts."""
        files = set(self.files(source, commit) or [])
        prefix = "" if folder in ("", ".") else f"{folder}/"

        def read(path: str) -> str:
            return self._ask(_read, source, commit, path) or ""

        finders = (each.scripts for each in ECOSYSTEMS if each.scripts)
        return [script for find in finders for script in find(files, prefix, read)]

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


def _container(source: Path, commit: str | None, key: str, path: str) -> ContainerSpec:
    return current_container(ContainerSource.model_validate({key: path}), source, commit)


def _entries(folder: Path) -> list[str]:
    with os.scandir(folder) as found:
        return sorted(entry.name + "/" * entry.is_dir() for entry in found if entry.name != ".git")


def _read(source: Path, commit: str | None, path: str) -> str:
    if commit:
        data = file_at(source, commit, path)
    elif (source / path).is_file():
        with (source / path).open("rb") as file:
            data = file.read(_MAX_FILE_BYTES)
    else:
        data = b""
    return decode(data)
