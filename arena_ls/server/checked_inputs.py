"""What a pack's repository checks read, so that they run again only for a reason. It blocks."""

import os
import time
from collections.abc import Iterator
from pathlib import Path

from arena_ls.authoring.analysis import Analysis
from arena_ls.errors import ArenaError
from arena_ls.server.commits import commit_named, committed_files
from arena_ls.server.working_files import WorkingFiles, working_files
from arena_ls.workspace.listing import SourceFile

# A file's times come from a clock that runs a little behind.
_CLOCK_LAG_NS = 20_000_000


class CheckedInputs:
    """Make one just before a check, give the check `list_files`, and then call `settle`."""

    def __init__(self, analysis: Analysis) -> None:
        header = analysis.reading.header
        commits = header.structure.of_kind("commit") if header else ()
        self._commits = [commit.node.text for commit in commits]
        self._began = time.time_ns() - _CLOCK_LAG_NS
        self._trees: dict[WorkingFiles, tuple[int, int]] = {}
        self._watched: list[Path] = []
        self._stamp: object = None

    def list_files(self, source: Path, commit: str | None) -> dict[str, SourceFile]:
        if commit:
            return committed_files(source, commit)
        tree = working_files(source)
        with tree.lock:
            tree.catch_up()
            self._trees.setdefault(tree, (tree.names_version, tree.version))
            return dict(tree.files)

    def settle(self, pack: Path, watched: frozenset[Path]) -> None:
        sources, own = {tree.source for tree in self._trees}, pack.resolve()
        places = {place.resolve() for place in watched} - sources
        # A folder that holds the pack may be a whole repository, and too large to walk.
        self._watched = sorted(place for place in places if not own.is_relative_to(place))
        stamp = self._stamp_now()
        # The check may have missed what changed while it ran.
        if all(changed < self._began for changed in self._change_times()):
            self._stamp = stamp

    def have_changed(self) -> bool:
        try:
            return (
                any(map(self._bears_on_findings, self._trees)) or self._stamp != self._stamp_now()
            )
        except (ArenaError, OSError):
            return True

    def _bears_on_findings(self, tree: WorkingFiles) -> bool:
        """The checks go by the files' names, and read only the files that a patch changes."""
        names_version, version = self._trees[tree]
        with tree.lock:
            tree.catch_up()
            if tree.names_version != names_version:
                return True
            edited = tree.changed_since(version)
            self._trees[tree] = (names_version, tree.version)
        if not edited:
            return False
        patches = b"".join(place.read_bytes() for place in self._watched if place.is_file())
        # A patch may be in UTF-16, and git escapes unusual names.
        patches = patches.replace(b"\0", b"")
        return any(not name.isascii() or name.encode() in patches for name in edited)

    def _stamp_now(self) -> list[object]:
        stamp: list[object] = []
        for place in self._watched:
            if place.name == ".git":
                stamp.append([_resolved(place.parent, name) for name in self._commits])
            elif os.path.isdir(place):  # noqa: PTH112 - never raises
                stamp.append({(parent, *sorted(names)) for parent, _, names in os.walk(place)})
            else:
                stamp.append(_changed_at(place))
        return stamp

    def _change_times(self) -> Iterator[int]:
        for place in (place for place in self._watched if place.name != ".git"):
            yield _changed_at(place)
            yield from (_changed_at(Path(parent)) for parent, _, _ in os.walk(place))


def _resolved(repository: Path, name: str) -> str | None:
    try:
        return commit_named(repository, name)
    except ArenaError:
        return None


def _changed_at(place: Path) -> int:
    try:
        state = place.stat()
    except (OSError, ValueError):
        return 0
    return max(state.st_ctime_ns, state.st_mtime_ns)
