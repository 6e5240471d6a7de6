"""Starting git so that it runs nothing of a repository's and changes nothing in it."""

import os
import re
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO

from arena_ls.errors import ArenaError
from arena_ls.repository.git_version import GIT_NOT_FOUND, installed_git
from arena_ls.system.disk_space import STORAGE_FAULTS
from arena_ls.system.processes import detached
from arena_ls.text.decoding import exact_bytes, exact_text

NO_FILE = "/dev/null"
"""Git for Windows understands this name too, and refuses `nul` in some places."""

_READ_ONLY = (
    *("-c", "core.fsmonitor=false"),
    *("-c", f"core.hooksPath={NO_FILE}"),
    *("-c", "log.showSignature=false"),
    *("-c", "core.longpaths=true"),
)
# The other GIT_ variables, as set inside a hook, would aim git at another repository.
_KEPT_VARIABLES = ("GIT_CONFIG", "GIT_EXEC_PATH", "GIT_CEILING_DIRECTORIES")
_MISSING_OBJECT = re.compile(
    r"promisor remote|(unable to|could not) read|not a tree object|bad (tree object|object|file)",
    re.IGNORECASE,
)
_PARTIAL = (
    "{} is a partial clone, which lacks the files of past commits, and arena-ls fetches nothing "
    "into it. Run `git fetch --refetch --no-filter` there (git 2.36 or later), or clone it "
    "without --filter."
)


class GitError(ArenaError):
    def __init__(self, cause: str) -> None:
        super().__init__(f"git failed: {cause}")
        self.cause = cause


class PartialCloneError(GitError):
    def __init__(self, repository: Path, cause: str) -> None:
        super().__init__(cause)
        self.args = (_PARTIAL.format(repository),)


def read_git(repository: Path, *arguments: str) -> bytes:
    """The output of a command that only reads the user's repository."""
    try:
        return finish_git(start_reading(repository, *arguments))
    except GitError as error:
        _blame_partial_clone(repository, error.cause)
        raise


def search_git(repository: Path, *arguments: str, stdin: bytes = b"") -> bytes:
    """As `read_git`, for a `git grep`, which may find nothing."""
    search = start_reading(repository, *arguments)
    output, errors = search.communicate(stdin)
    # An old git goes on past a file that it lacks, as if the text were not in it.
    _blame_partial_clone(repository, errors.decode(errors="replace"))
    if search.returncode not in (0, 1):
        raise _failure(search.returncode, errors)
    return output


def _blame_partial_clone(repository: Path, cause: str) -> None:
    if _MISSING_OBJECT.search(cause) and is_partial_clone(repository):
        raise PartialCloneError(repository, cause) from None


def is_partial_clone(repository: Path) -> bool:
    keys = r"^(remote\..*\.promisor|extensions\.partialclone)$"
    return bool(start_reading(repository, "config", "--get-regexp", keys).communicate()[0])


def start_reading(
    repository: Path, *arguments: str, index: Path | None = None
) -> "subprocess.Popen[bytes]":
    """`index` takes the place of the repository's own."""
    # Older gits ignore GIT_NO_LAZY_FETCH, and a user's setting could override `protocol.allow`.
    variables = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
    variables |= {"GIT_INDEX_FILE": str(index)} if index else {}
    return start_git([*_READ_ONLY, *arguments], repository, variables)


def start_git(
    arguments: Sequence[str],
    cwd: Path,
    variables: Mapping[str, str],
    stdout: IO[bytes] | int = subprocess.PIPE,
) -> "subprocess.Popen[bytes]":
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or name.startswith(_KEPT_VARIABLES)
    }
    try:
        return subprocess.Popen(
            [installed_git().program, *arguments],
            cwd=cwd,
            env={**inherited, "LC_ALL": "C", **variables},
            stdin=subprocess.PIPE,
            stdout=stdout,
            stderr=subprocess.PIPE,
            # Ctrl-C is ours to handle: it must not kill git half-way through a restore.
            **detached(),
        )
    except (FileNotFoundError, NotADirectoryError):
        if not cwd.is_dir():
            raise GitError(f"{cwd} is not a folder") from None
        raise ArenaError(GIT_NOT_FOUND) from None


def finish_git(
    process: "subprocess.Popen[bytes]", stdin: bytes = b"", *, accepted: Sequence[int] = (0,)
) -> bytes:
    output, errors = process.communicate(stdin)
    if process.returncode not in accepted:
        raise _failure(process.returncode, errors)
    return output or b""


def _failure(status: int, errors: bytes) -> GitError | OSError:
    cause = errors.decode(errors="replace").strip()
    for number in STORAGE_FAULTS:
        # At the end of a line only: elsewhere the words could be a file's name.
        if re.search(rf": {os.strerror(number)}$", cause, re.MULTILINE):
            return OSError(number, os.strerror(number))
    return GitError(cause or f"exit status {status}")


def split_names(output: bytes) -> list[str]:
    """The entries of a `-z` listing."""
    return exact_text(output).split("\0")[:-1]


def join_names(names: Sequence[str]) -> bytes:
    return exact_bytes("".join(f"{name}\0" for name in names))
