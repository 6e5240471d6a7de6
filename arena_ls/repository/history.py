"""Reads the commits of a user's repository. Paths start from the folder that is given."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from arena_ls.repository.git import GitError, PartialCloneError, read_git, search_git, split_names

# A repository's own settings must neither change a diff nor run a program to make it.
_PLAIN_DIFF = ("--no-renames", "--relative", "--no-ext-diff", "--no-textconv", "--no-color")


@dataclass(frozen=True)
class LoggedCommit:
    hash: str
    short_hash: str
    author: str
    date: str
    subject: str


def log(repository: Path, *revisions: str) -> list[LoggedCommit]:
    output = read_git(repository, "log", "--format=%H%x00%h%x00%an%x00%as%x00%s", *revisions, "--")
    rows = (line.split("\0") for line in output.decode(errors="replace").split("\n"))
    return [LoggedCommit(*row) for row in rows if len(row) == 5]


def log_with_line_counts(repository: Path, depth: int) -> list[list[str]]:
    """Newest first: the hash, the parents, the date, the message, then each `--numstat` entry."""
    output = read_git(
        repository,
        *("log", f"--max-count={depth}", "--date-order", "--ignore-missing", "--encoding=UTF-8"),
        *("-z", "--numstat", "--diff-merges=first-parent", *_PLAIN_DIFF),
        *("--format=%x00%x01%H%x00%P%x00%as%x00%B", "HEAD", "--"),
    )
    entries = output.decode(errors="replace").split("\0\1")[1:]
    return [[field.strip("\n") for field in entry.split("\0")] for entry in entries]


def log_with_patches(repository: Path, depth: int, suffixes: Sequence[str]) -> dict[str, str]:
    """By commit, the changed lines of files that end so. For the last `depth` commits."""
    output = read_git(
        repository,
        *("-c", "core.quotePath=false", "log", f"--max-count={depth}", "--date-order"),
        *("--ignore-missing", "--full-history", "--sparse", "--diff-merges=first-parent"),
        *("-U0", "--src-prefix=a/", "--dst-prefix=b/", *_PLAIN_DIFF, "--format=%x00%H", "HEAD"),
        *("--", *(f"*{suffix}" for suffix in suffixes)),
    )
    entries = (each.partition("\n") for each in output.decode(errors="replace").split("\0")[1:])
    return {commit: patch for commit, _, patch in entries}


def messages(repository: Path, *revisions: str) -> list[str]:
    output = read_git(repository, "log", "-z", "--encoding=UTF-8", "--format=%B", *revisions, "--")
    return output.decode(errors="replace").split("\0")[:-1]


def parents_of(repository: Path, commit: str) -> list[str]:
    # The object names its parents even where a shallow clone hides them.
    header = read_git(repository, "cat-file", "commit", commit).partition(b"\n\n")[0]
    return [found.decode() for found in re.findall(rb"(?m)^parent (\w+)$", header)]


def has_commit(repository: Path, commit: str) -> bool:
    try:
        read_git(repository, "cat-file", "-e", commit)
    except GitError:
        return False
    return True


def is_shallow(repository: Path) -> bool:
    return read_git(repository, "rev-parse", "--is-shallow-repository").strip() == b"true"


def file_at(repository: Path, commit: str, path: str) -> bytes:
    return read_git(repository, "cat-file", "blob", "--end-of-options", f"{commit}:./{path}")


def file_or_nothing(repository: Path, commit: str, path: str) -> bytes:
    """Empty where the commit has nothing at that path, or a submodule."""
    try:
        return file_at(repository, commit, path)
    except PartialCloneError:
        # Git words a submodule's commit as it does a file that was never fetched.
        if read_git(repository, "ls-tree", commit, "--", f":(literal){path}").startswith(b"160000"):
            return b""
        raise
    except GitError:
        return b""


def changed_paths(repository: Path, old: str, new: str, *, deleted: bool = True) -> list[str]:
    options = ("--name-only", "-z", *(() if deleted else ("--diff-filter=d",)))
    return split_names(read_git(repository, "diff", *options, *_PLAIN_DIFF, old, new))


def changed_lines(repository: Path, old: str, new: str, *, context: int = 0) -> bytes:
    """A patch with that many lines of context."""
    options = (f"-U{context}", "--src-prefix=a/", "--dst-prefix=b/", *_PLAIN_DIFF)
    return read_git(repository, "-c", "core.quotePath=false", "diff", *options, old, new)


def paths_at(repository: Path, commit: str) -> list[str]:
    return split_names(read_git(repository, "ls-tree", "-r", "-z", "--name-only", commit))


def files_with_text(repository: Path, commit: str, text: str) -> list[str]:
    search = ("grep", "-l", "-z", "-I", "-F", "--no-color", "--no-full-name", "-e", text, commit)
    output = search_git(repository, *search, "--", ".")
    return [name.removeprefix(f"{commit}:") for name in split_names(output)]


def history_folders(checkout: Path) -> list[Path]:
    """The git folder and every worktree. A linked worktree has these outside itself."""
    with suppress(GitError):
        if (checkout / ".git").exists():
            common = os.fsdecode(read_git(checkout, "rev-parse", "--git-common-dir")).strip()
            listing = os.fsdecode(read_git(checkout, "worktree", "list", "--porcelain"))
            trees = re.findall(r"(?m)^worktree (.*)$", listing)
            return [(checkout / path).resolve() for path in (common, *trees)]
    return []
