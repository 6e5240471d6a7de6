"""Telling when two commits are one piece of work, which must not count as two tasks."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from arena_ls.ecosystems.files import is_dependency_file
from arena_ls.errors import ArenaError
from arena_ls.pack.identity import digest
from arena_ls.pack.load import find_packs, read_pack_text
from arena_ls.pack.syntax.document import SyntaxTree
from arena_ls.repository import history
from arena_ls.repository.location import resolve_commit
from arena_ls.repository.patches.diffs import FilePatch, read_diff
from arena_ls.scaffold.commits.roles.sorting import kind_of

_PICKED = re.compile(r"\(cherry[ -]picked from commit ([0-9a-f]{40,})\)")


@dataclass(frozen=True)
class CommitIdentity:
    commits: frozenset[str]
    """The commit, and those that it says it was picked from."""
    merged: frozenset[str] = frozenset()
    edits: frozenset[str] = frozenset()
    """A digest of its edits to source, and one of those to tests. A backport often adapts one."""

    def repeats(self, other: "CommitIdentity") -> bool:
        return bool(
            self.commits & (other.commits | other.merged)
            or other.commits & self.merged
            or self.edits & other.edits
        )


def identity_of(repo: Path, commit: str) -> CommitIdentity:
    """A commit that cannot be read repeats only itself."""
    with suppress(ArenaError):
        if parents := history.parents_of(repo, commit):
            [message] = history.messages(repo, "-1", commit)
            merged = history.log(repo, f"{parents[0]}..{commit}") if parents[1:] else []
            patch = history.changed_lines(repo, parents[0], commit).decode(errors="replace")
            files = [file for file in read_diff(patch) if not is_dependency_file(file.path)]
            by_kind = (
                sorted(_edit(file) for file in files if kind_of(file.path) == kind)
                for kind in ("source", "test")
            )
            return CommitIdentity(
                frozenset([commit, *_PICKED.findall(message)]),
                frozenset(each.hash for each in merged),
                frozenset(digest(e) for e in by_kind if any(old or new for _, old, new in e)),
            )
    return CommitIdentity(frozenset([commit]))


def _edit(file: FilePatch) -> tuple[str, str, str]:
    """Without what differs between branches: the folder, line numbers and indentation."""
    removed, added = ("".join("".join(file.lines(sign)).split()) for sign in "-+")
    return PurePosixPath(file.path).name, removed, added


def packs_by_commit(repo: Path, folder: Path) -> dict[str, Path]:
    """The commits that the folder's packs were made from, even if an edit has broken the pack."""
    found: dict[str, Path] = {}
    for path in find_packs(folder):
        with suppress(ArenaError):
            for revision in _origins(path):
                found.setdefault(resolve_commit(repo, revision), path)
    return found


def _origins(pack: Path) -> list[str]:
    """The reference's commit. Where a patch has taken its place, that of the hidden files."""
    root = SyntaxTree(read_pack_text(pack), pack.name).unplaced_root
    for key in ("referenceSolution", "hiddenFiles"):
        if root and (value := root.get(key)):
            nodes = (entry.get("commit") for entry in value.items or [value])
            if revisions := [node.text for node in nodes if node and node.text.strip()]:
                return revisions
    return []
