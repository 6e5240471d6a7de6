"""Checking a pack against its repository. This blocks, and runs nothing but our own git."""

import os
import posixpath
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from arena_ls.authoring.analysis import Analysis
from arena_ls.authoring.rules.prompt import check_expectations
from arena_ls.authoring.rules.repository.container import check_container
from arena_ls.authoring.rules.repository.hidden_work import find_expectations
from arena_ls.authoring.rules.repository.listed_tests import check_listed_tests
from arena_ls.authoring.rules.repository.named_paths import normal
from arena_ls.authoring.rules.repository.near_paths import KnownFiles, likeliest, respelled
from arena_ls.authoring.rules.repository.paths import check_paths, unmatched
from arena_ls.authoring.rules.repository.solutions import check_solutions
from arena_ls.errors import ArenaError
from arena_ls.pack.checks.structure import Structure, Value
from arena_ls.pack.checks.value_errors import INVALID_VALUE
from arena_ls.pack.dialects.globs import matches
from arena_ls.pack.findings import Finding, Rule, in_order, shown
from arena_ls.pack.syntax.editing import head, retyping
from arena_ls.repository import listing
from arena_ls.repository.fairness.expectation import Expectation
from arena_ls.repository.listing import SourceFile, list_folder
from arena_ls.repository.location import locate, resolve_commit, top_level
from arena_ls.repository.snapshots.contents import Contents

MISSING_REPOSITORY = Rule(
    "missing-repository",
    "error",
    "The repository cannot be read: there is no folder for `builtin://name`, or git fails on it.",
)
MISSING_COMMIT = Rule(
    "missing-commit",
    "error",
    "The repository has no such commit. A shallow clone, as CI makes by default, lacks old ones.",
)
MISSING_FILE = Rule(
    "missing-file",
    "error",
    "A solution's `patch` or a hidden `directory` is not there. Both are relative to the pack.",
    "Changes a near miss to the file that is there.",
)

_MAX_TEST_FILE_BYTES = 2**20

ListFiles = Callable[[Path, str | None], Mapping[str, SourceFile]]


@dataclass(frozen=True)
class RepositoryFindings:
    findings: list[Finding]
    watched: frozenset[Path]
    """A change to one of these, or to anything under it, can change the findings."""
    expectations: list[Expectation]
    """What the hidden tests need, so that a changed prompt can be checked with no more reading."""


def check_repository(
    analysis: Analysis,
    pack_path: Path,
    *,
    repo: Path | None = None,
    cwd: Path | None = None,
    list_files: ListFiles = listing.list_files,
) -> RepositoryFindings:
    """Checks the parts of the pack that are valid, whatever is wrong with the others."""
    watched: set[Path] = set()
    needed: list[Expectation] = []
    found = list(_check(analysis, pack_path, repo, cwd, watched, needed, list_files))
    found = [*analysis.document.placed(found), *check_expectations(analysis.document, needed)]
    return RepositoryFindings(in_order(found), frozenset(watched), needed)


def _check(
    analysis: Analysis,
    pack_path: Path,
    repo: Path | None,
    cwd: Path | None,
    watched: set[Path],
    needed: list[Expectation],
    list_files: ListFiles,
) -> Iterator[Finding]:
    if not analysis.reading.header:
        return
    pack, folder = analysis.reading.header.structure, pack_path.resolve().parent
    watched |= {folder / value.node.text for value in pack.of_kind("pack-path")}
    yield from _missing_files(pack, folder)
    if any((key,) in pack.values and not pack.valid(key) for key in ("repoSource", "baseCommit")):
        return
    repo_source = pack.valid("repoSource")
    try:
        if repo_source and repo_source.node.text != "user":
            builtin = folder.parent / "repos" / repo_source.node.text.rpartition("/")[2]
            watched.add(builtin)
            if not builtin.is_dir():
                yield _missing_builtin(repo_source, builtin)
                return
        source = locate(pack_path, pack.data.get("repoSource", "user"), repo=repo, cwd=cwd).source
        if any(pack.of_kind("commit")) and (top := top_level(source)):
            watched.add(top / ".git")
        if "baseCommit" not in pack.data or any(pack.of_kind("container-path")):
            watched.add(source)
        yield from _against(analysis, pack, pack_path, source, watched, needed, list_files)
    except (ArenaError, OSError) as error:
        where = repo_source.token if repo_source else head(pack.values[()].node)
        yield MISSING_REPOSITORY.at(where, _cause(error, folder))


def _against(
    analysis: Analysis,
    pack: Structure,
    pack_path: Path,
    source: Path,
    watched: set[Path],
    needed: list[Expectation],
    list_files: ListFiles,
) -> Iterator[Finding]:
    folder = pack_path.resolve().parent
    commits: dict[str, str] = {}
    for commit in pack.of_kind("commit"):
        try:
            commits[commit.node.text] = resolve_commit(source, commit.node.text)
        except ArenaError as error:
            yield MISSING_COMMIT.at(commit.token, _cause(error, source))
    base = pack.data.get("baseCommit")
    if base is not None and base not in commits:
        return
    files = list_files(source, base and commits[base])
    hidden: dict[str, SourceFile] = {}
    created: set[str] = set()
    yield from _hidden_paths(pack, folder, source, files, commits, hidden, list_files)
    yield from check_container(
        pack, folder, source, files, partial(list_files, source, None), watched
    )
    yield from check_solutions(pack, folder, source, files, commits, created)
    yield from check_paths(analysis.reading, pack, files, hidden, created)
    needed += find_expectations(analysis, pack, pack_path, source, files, hidden, commits)
    watched.update(file.repository / path for path, file in hidden.items() if not file.oid)
    with closing(Contents()) as contents:

        def read(path: str) -> str:
            file = hidden.get(path) or (None if path in created else files.get(path))
            if file is None:
                return ""
            if file.oid is None:
                watched.add(file.repository / path)
            return (contents.read(path, file, _MAX_TEST_FILE_BYTES) or b"").decode(errors="replace")

        prompt = pack.valid("prompt")
        for judge in analysis.reading.judges:
            yield from check_listed_tests(judge.structure, prompt.node.text if prompt else "", read)


def _cause(error: ArenaError | OSError, place: Path) -> str:
    """In the editor the repository goes without saying, and its path would hide the rest."""
    root = top_level(place) or place
    problem = error.problem if isinstance(error, ArenaError) else str(error)
    return problem.replace(f"{root}{os.sep}", "").replace(str(root), shown(root.name))


def _missing_builtin(repo_source: Value, builtin: Path) -> Finding:
    message = f"There is no folder {shown(f'../repos/{builtin.name}')} from the pack's own."
    if meant := likeliest(builtin.name, _names_in(builtin.parent)):
        fix = retyping(repo_source.node, f"builtin://{meant}")
        return MISSING_REPOSITORY.at(repo_source.token, f"{message} Did you mean `{meant}`?", fix)
    way_out = "Put the repository there, or remove `repoSource` to use your own."
    return MISSING_REPOSITORY.at(repo_source.token, f"{message} {way_out}")


def _names_in(folder: Path) -> list[str]:
    with suppress(OSError):
        return [entry.name for entry in folder.iterdir()]
    return []


def _missing_files(pack: Structure, folder: Path) -> Iterator[Finding]:
    for value in pack.of_kind("pack-path"):
        path, is_folder = folder / value.node.text, value.schema.get("x-folder")
        try:
            is_there = any(path.iterdir()) if is_folder else path.is_file()
        except OSError:
            is_there = False
        if not is_there:
            what = "folder with files in it at" if is_folder else "file"
            message = f"There is no {what} {shown(value.node.text)}. Paths here start at the pack's"
            meant = _meant_beside_pack(value.node.text, folder, is_folder=bool(is_folder))
            hint = f" Did you mean {shown(meant)}?" if meant else ""
            fix = retyping(value.node, meant) if meant else None
            yield MISSING_FILE.at(value.token, f"{message} own folder.{hint}", fix)


def _meant_beside_pack(written: str, folder: Path, *, is_folder: bool) -> str | None:
    """The path may be mistyped, or be written from the repository's root."""
    path, root = normal(written), top_level(folder) or folder
    from_root = posixpath.relpath(f"/{path}", f"/{folder.relative_to(root).as_posix()}")
    is_there = os.path.isdir if is_folder else os.path.isfile
    options = (respelled(path, lambda inner: _names_in(folder / inner), likeliest), from_root)
    return next(
        (each for each in options if each and each != path and is_there(folder / each)), None
    )


def _hidden_paths(
    pack: Structure,
    folder: Path,
    source: Path,
    files: Mapping[str, SourceFile],
    commits: dict[str, str],
    hidden: dict[str, SourceFile],
    list_files: ListFiles,
) -> Iterator[Finding]:
    """Collects the hidden files in `hidden`."""
    for directory in pack.of_kind("pack-path"):
        if directory.path[0] != "hiddenFiles":
            continue
        path = Path(os.path.realpath(folder / directory.node.text))
        if source.is_relative_to(path):
            message = "This folder holds the whole repository. Name one with only the hidden files."
            yield INVALID_VALUE.at(directory.token, message)
        else:
            hidden.update(list_folder(path))
    for commit in pack.of_kind("commit"):
        if commit.path[0] != "hiddenFiles" or commit.node.text not in commits:
            continue
        committed = list_files(source, commits[commit.node.text])
        for glob in pack.of_kind("glob"):
            if glob.path[:2] != commit.path[:2]:
                continue
            text = glob.node.text.removeprefix("./").rstrip("/")
            named = {
                path
                for path in (*committed, *files)
                if path.startswith(f"{text}/") or matches(text, path)
            }
            hidden.update({path: committed[path] for path in named & committed.keys()})
            if not named:
                yield unmatched(
                    glob, KnownFiles(committed), likeliest, "in that commit, so nothing is hidden"
                )
