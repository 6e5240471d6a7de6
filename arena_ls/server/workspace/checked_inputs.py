"""What a pack's repository checks read, so that they run again only if that changes. It blocks."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from arena_ls.authoring.analysis import Analysis
from arena_ls.errors import ArenaError
from arena_ls.repository.patches.diff_paths import located
from arena_ls.repository.patches.diffs import FilePatch, read_diff
from arena_ls.repository.patches.edits import as_git_wrote_it
from arena_ls.repository.sorted_files import SortedFiles
from arena_ls.server.workspace.commits import commit_named, committed_files
from arena_ls.server.workspace.working_files import WorkingFiles, working_files
from arena_ls.text.decoding import exact_text

# A file's times come from a clock that runs a little behind.
_CLOCK_LAG_NS = 20_000_000


class CheckedInputs:
    """Make one just before a check, give the check `list_files`, and then call `settle`."""

    def __init__(self, analysis: Analysis) -> None:
        header = analysis.reading.header
        commits = header.structure.of_kind("commit") if header else ()
        self._commits = [commit.node.text for commit in commits]
        self._began = time.time_ns() - _CLOCK_LAG_NS
        self._trees: dict[WorkingFiles, int] = {}
        self._borrowed: list[tuple[WorkingFiles, SortedFiles]] = []
        self._watched: list[Path] = []
        self._patched: list[tuple[Path, FilePatch]] = []
        self._stamp: object = None

    def list_files(self, source: Path, commit: str | None) -> SortedFiles:
        if commit:
            return committed_files(source, commit)
        tree = working_files(source)
        with tree.lock:
            tree.catch_up()
            self._trees.setdefault(tree, tree.names_version)
            files = tree.borrow()
        self._borrowed.append((tree, files))
        return files

    def settle(self, pack: Path, watched: frozenset[Path]) -> None:
        while self._borrowed:
            tree, files = self._borrowed.pop()
            with tree.lock:
                tree.give_back(files)
        sources, own = {tree.source for tree in self._trees}, pack.resolve()
        places = {place.resolve() for place in watched} - sources
        # A folder that holds the pack may be a whole repository, and too large to walk.
        self._watched = sorted(place for place in places if not own.is_relative_to(place))
        with suppress(OSError):
            self._patched = list(self._patched_files())
            stamp = self._stamp_now()
            # The check may have missed what changed while it ran.
            if all(changed < self._began for changed in self._change_times()):
                self._stamp = stamp

    def have_changed(self) -> bool:
        try:
            return (
                any(map(self._names_have_changed, self._trees)) or self._stamp != self._stamp_now()
            )
        except (ArenaError, OSError):
            return True

    def _names_have_changed(self, tree: WorkingFiles) -> bool:
        with tree.lock:
            tree.catch_up()
            return tree.names_version != self._trees[tree]

    def _patched_files(self) -> Iterator[tuple[Path, FilePatch]]:
        """The checks go by the working tree's names, and read only what a patch changes."""
        for place in filter(os.path.isfile, self._watched) if self._trees else ():
            patch = read_diff(exact_text(as_git_wrote_it(place.read_bytes())))
            for tree in self._trees:
                with tree.lock:
                    files = located(patch, tree.files)
                yield from ((tree.source / file.old, file) for file in files if file.old)

    def _stamp_now(self) -> list[object]:
        stamp = [_context_stamp(path, patch) for path, patch in self._patched]
        for place in self._watched:
            if place.name == ".git":
                stamp.append([_resolved(place.parent, name) for name in self._commits])
            elif os.path.isdir(place):  # noqa: PTH112 - never raises
                stamp.append({(parent, *sorted(names)) for parent, _, names in os.walk(place)})
            else:
                stamp.append(_changed_at(place))
        return stamp

    def _change_times(self) -> Iterator[int]:
        yield from (_changed_at(path) for path, _ in self._patched)
        for place in (place for place in self._watched if place.name != ".git"):
            yield _changed_at(place)
            yield from (_changed_at(Path(parent)) for parent, _, _ in os.walk(place))


def _context_stamp(path: Path, patch: FilePatch) -> object:
    """Stays the same through edits that leave the lines around each hunk alone."""
    if not patch.hunks or not os.path.isfile(path):  # noqa: PTH113 - never raises
        return _changed_at(path)
    content = exact_text(path.read_bytes())
    text = _whole_lines(content)
    lines = ((line.value for line in hunk.source_lines()) for hunk in patch.hunks)
    wanted = [_whole_lines("".join(each)) for each in lines]
    if not all(each in text for each in wanted):
        # Git may still find a place for it, since it can overlook white space.
        return hash(content)
    # A hunk with no context on one side must be at that end of the file.
    ends = [(text.startswith(each), text.endswith(each)) for each in wanted]
    return ends, content.endswith("\n")


def _whole_lines(text: str) -> str:
    """With a line end on both sides, so that no part of a line matches."""
    return "\n" + text.replace("\r\n", "\n").removesuffix("\n") + "\n"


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
