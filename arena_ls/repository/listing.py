"""The files of a user's repository, in its working tree or at a commit."""

import os
import re
import stat
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from arena_ls.errors import ArenaError
from arena_ls.repository.git import GitError, finish_git, read_git, split_names, start_reading
from arena_ls.repository.location import resolve_commit, top_level
from arena_ls.repository.objects import ALWAYS_IGNORED, EXECUTABLE, LINK, REGULAR, make_git_folder

_SUBMODULE = "160000"
_LEFTOVER = re.compile(r"\.DS_Store|\..+\.sw[op]|\.#.+")
_SECRET_LIKE = re.compile(
    r"\.env(\..*)?|\.npmrc|\.pypirc|\.netrc|id_(rsa|dsa|ecdsa|ed25519)(_sk)?"
    r"|credentials(\.(?!(py|[cm]?[jt]sx?|go|rs|rb|java)$).*)?"
    r"|service-account.*\.json|.*\.(pem|key|p12|pfx)",
    re.IGNORECASE,
)


class SourceFile(NamedTuple):
    mode: str
    repository: Path
    """For a committed file, the repository or submodule that holds it; else the listed folder."""
    oid: str | None = None
    """None for a file of the working tree."""


def repository_files(source: Path, base_commit: str | None) -> list[str]:
    return sorted(list_files(source, base_commit))


def list_files(source: Path, commit: str | None) -> dict[str, SourceFile]:
    """Files by their path from `source`, with those of submodules in their place."""
    if commit is not None:
        return _committed_files(source, resolve_commit(source, commit))
    kinds: dict[str | None, SourceFile] = {
        mode: SourceFile(mode, source) for mode in (REGULAR, EXECUTABLE, LINK)
    }
    return {path: kinds[git_mode(state.st_mode)] for path, state in working_states(source)}


def list_folder(folder: Path) -> dict[str, SourceFile]:
    """Every file under a folder, whatever git ignores, but for caches and editors' leftovers."""
    files = {}
    for parent, folders, names in os.walk(folder):
        folders[:] = set(folders) - {".git", *ALWAYS_IGNORED}
        for path in (Path(parent, name) for name in (*names, *folders)):
            if not _LEFTOVER.fullmatch(path.name) and (mode := git_mode(path.lstat().st_mode)):
                files[path.relative_to(folder).as_posix()] = SourceFile(mode, folder)
    return files


def git_mode(mode: int) -> str | None:
    if stat.S_ISREG(mode):
        return EXECUTABLE if mode & stat.S_IXUSR else REGULAR
    return LINK if stat.S_ISLNK(mode) else None


def _committed_files(repository: Path, commit: str) -> dict[str, SourceFile]:
    files = {}
    for entry in split_names(read_git(repository, "ls-tree", "-r", "-z", commit)):
        facts, path = entry.split("\t", 1)
        mode, _, oid = facts.split()
        if mode != _SUBMODULE:
            files[path] = SourceFile(mode, repository, oid)
        elif (repository / path / ".git").exists():
            try:
                inner = _committed_files(repository / path, oid)
            except GitError:
                raise ArenaError(
                    f"The submodule {path} lacks its commit {oid[:12]}. "
                    f"Run `git fetch` in {repository / path}."
                ) from None
            files.update({f"{path}/{name}": file for name, file in inner.items()})
    return files


def working_states(folder: Path, only: Sequence[str] = ()) -> Iterator[tuple[str, os.stat_result]]:
    """The working tree's files and links. `only` keeps to these files and folders."""
    return states_of(folder, working_names(folder, only))


def states_of(folder: Path, names: Iterable[str]) -> Iterator[tuple[str, os.stat_result]]:
    """Skips what is gone, and gives a submodule's files in its place."""
    prefix = f"{folder}/"
    for name in names:
        try:
            state = os.lstat(prefix + name)
        except (FileNotFoundError, NotADirectoryError):
            continue
        if git_mode(state.st_mode):
            yield name, state
        elif (folder / name / ".git").exists():
            for path, inner in working_states(folder / name):
                yield f"{name.rstrip('/')}/{path}", inner


def working_names(folder: Path, only: Sequence[str] = ()) -> list[str]:
    """What git tracks, and what it does not ignore unless that looks like a secret."""
    pathspecs = ["--", *(f":(literal){name}" for name in only)]
    others = ["ls-files", "-z", "--others", "--exclude-standard"]
    others += [*(f"--exclude={pattern}" for pattern in ALWAYS_IGNORED), *pathspecs]
    if not is_in_git(folder):
        # An empty repository elsewhere lets git apply the folder's ignore files.
        with tempfile.TemporaryDirectory() as empty:
            make_git_folder(Path(empty))
            return _without_secrets(
                read_git(folder, f"--git-dir={empty}", "--work-tree=.", *others)
            )
    if only:
        # A large index is slow to read, and a file that nothing ignores is in, tracked or not.
        with tempfile.TemporaryDirectory() as empty:
            listing = start_reading(folder, *others, index=Path(empty, "index"))
            untracked = _without_secrets(finish_git(listing))
        if set(untracked) == set(only):
            return untracked
    else:
        untracked = _without_secrets(read_git(folder, *others))
    return split_names(read_git(folder, "ls-files", "-z", *pathspecs)) + untracked


def _without_secrets(listing: bytes) -> list[str]:
    names = split_names(listing)
    return [name for name in names if not _SECRET_LIKE.fullmatch(name.rpartition("/")[2])]


def is_in_git(folder: Path) -> bool:
    """False also for a folder that the repository around it ignores."""
    top = top_level(folder)
    if top is None or top == folder:
        return top is not None
    try:
        read_git(folder, "check-ignore", "-q", ".")
    except GitError:
        return True
    return False
