"""Starting git so that it runs nothing of a repository's and changes nothing in it."""

import os
import re
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO

from arena_ls.errors import ArenaError
from arena_ls.system.disk_space import STORAGE_FAULTS

_READ_ONLY = (
    *("-c", "core.fsmonitor=false"),
    *("-c", f"core.hooksPath={os.devnull}"),
    *("-c", "log.showSignature=false"),
    *("-c", "protocol.allow=never"),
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
        if _MISSING_OBJECT.search(error.cause) and is_partial_clone(repository):
            raise PartialCloneError(repository, error.cause) from None
        raise


def is_partial_clone(repository: Path) -> bool:
    keys = r"^(remote\..*\.promisor|extensions\.partialclone)$"
    return bool(start_reading(repository, "config", "--get-regexp", keys).communicate()[0])


def start_reading(
    repository: Path, *arguments: str, index: Path | None = None
) -> "subprocess.Popen[bytes]":
    """`index` takes the place of the repository's own."""
    variables = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1"}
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
            ["git", *arguments],
            cwd=cwd,
            env={**inherited, "LC_ALL": "C", **variables},
            stdin=subprocess.PIPE,
            stdout=stdout,
            stderr=subprocess.PIPE,
            # Ctrl-C is ours to handle: it must not kill git half-way through a restore.
            start_new_session=True,
        )
    except (FileNotFoundError, NotADirectoryError):
        if not cwd.is_dir():
            raise GitError(f"{cwd} is not a folder") from None
        raise ArenaError("git was not found. Install it, and put it on PATH.") from None


def finish_git(
    process: "subprocess.Popen[bytes]", stdin: bytes = b"", *, accepted: Sequence[int] = (0,)
) -> bytes:
    output, errors = process.communicate(stdin)
    if process.returncode not in accepted:
        cause = errors.decode(errors="replace").strip()
        for number in STORAGE_FAULTS:
            # At the end of a line only: elsewhere the words could be a file's name.
            if re.search(rf": {os.strerror(number)}$", cause, re.MULTILINE):
                raise OSError(number, os.strerror(number))
        raise GitError(cause or f"exit status {process.returncode}")
    return output or b""


def split_names(output: bytes) -> list[str]:
    """The entries of a `-z` listing."""
    return os.fsdecode(output).split("\0")[:-1]


def join_names(names: Sequence[str]) -> bytes:
    return os.fsencode("".join(f"{name}\0" for name in names))
