"""Checks that a pack's solutions apply to the repository, and that the prompt leaks none."""

import os
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import closing
from functools import lru_cache
from pathlib import Path

from arena_ls.pack.checks.structure import Structure
from arena_ls.pack.findings import Finding, Rule, shown
from arena_ls.repository.history import changed_lines
from arena_ls.repository.listing import SourceFile, list_files
from arena_ls.repository.objects import Edits, ObjectStore
from arena_ls.repository.patches.diff_paths import located
from arena_ls.repository.patches.diffs import read_diff
from arena_ls.repository.patches.edits import (
    PatchError,
    apply_patch,
    as_git_wrote_it,
    left_out,
    named_paths,
)
from arena_ls.repository.patches.leaks import quoted_lines
from arena_ls.repository.patches.revisions import Revision, revisions_in
from arena_ls.repository.snapshots.contents import Contents, import_tree
from arena_ls.system.cancellation import Cancellation
from arena_ls.text.decoding import exact_text

PATCH_DOES_NOT_APPLY = Rule(
    "patch-does-not-apply",
    "error",
    "A solution's patch does not apply to the repository at `baseCommit`, or to the working tree "
    "where there is none. It is only a warning where the run can still start: for a wrong or "
    "alternative solution, or if setup, which is not run for this check, might write the file.",
)
PATCH_LEAVES_OUT_FILES = Rule(
    "patch-leaves-out-files",
    "warning",
    "A solution's patch says `Only in` or `Binary files differ`, as `diff -r` does of files whose "
    "content it leaves out. The solution is judged without them.",
)
IDLE_WRONG_SOLUTION = Rule(
    "idle-wrong-solution",
    "warning",
    "A wrong solution's patch changes nothing, or makes the same change as the reference's.",
)
IDLE_ALTERNATIVE_SOLUTION = Rule(
    "idle-alternative-solution",
    "warning",
    "An alternative solution's patch changes nothing, or makes the same change as the reference's.",
)
PROMPT_QUOTES_SOLUTION = Rule(
    "prompt-quotes-solution",
    "warning",
    "The prompt holds a line of code that the reference solution adds, so the task measures "
    "copying. Describe the behaviour instead. Imports, signatures and tests do not count.",
)

_Applied = tuple[Edits, tuple[Revision, ...]]


def check_solutions(
    pack: Structure,
    folder: Path,
    source: Path,
    files: Mapping[str, SourceFile],
    commits: Mapping[str, str],
    created: set[str],
) -> Iterator[Finding]:
    """Adds the files that the reference solution creates to `created`."""
    values = [
        value
        for value in pack.of_kind("pack-path")
        if value.path[-1] == "patch" and os.path.isfile(folder / value.node.text)  # noqa: PTH113
    ]
    right: Edits | None = None
    for value in sorted(values, key=lambda value: value.path[0] != "referenceSolution"):
        patch = as_git_wrote_it((folder / value.node.text).read_bytes())
        is_reference = value.path[0] == "referenceSolution"
        name = f"The {str(value.path[0]).partition('Solution')[0]} solution {value.node.text}"
        try:
            edits, _ = _apply(patch, files)
        except PatchError as error:
            cause = "; ".join(str(error).splitlines()[:2])
            finding = PATCH_DOES_NOT_APPLY.at(value.token, f"{name} does not apply: {cause}.")
            stops_the_run = is_reference and not pack.data.get("setupCommands")
            yield finding if stops_the_run else finding._replace(severity="warning")
        else:
            if missing := left_out(patch.decode(errors="replace")):
                more = f" and {len(missing) - 1} more" if missing[1:] else ""
                yield PATCH_LEAVES_OUT_FILES.at(
                    value.token,
                    f"{name} only mentions {missing[0]}{more}, and holds no content for it. "
                    "Make it with `diff -ruN` or `git diff --binary`.",
                )
            if is_reference:
                right = edits
                created.update(edits)
            elif not edits or edits == right:
                what = "makes the same change as the reference" if edits else "changes nothing"
                is_wrong = value.path[0] == "wrongSolutions"
                rule = IDLE_WRONG_SOLUTION if is_wrong else IDLE_ALTERNATIVE_SOLUTION
                yield rule.at(value.token, f"{name} {what}, so it tests no judge.")
        if is_reference:
            yield from _leak(pack, patch)
    base = commits.get(pack.data.get("baseCommit", ""))
    reference = pack.valid("referenceSolution", "commit")
    if base and reference and (commit := commits.get(reference.node.text)):
        created.update(_paths_at(source, commit))
        yield from _leak(pack, changed_lines(source, base, commit, context=3))


def patched_files(patch: Path, files: Mapping[str, SourceFile]) -> tuple[Revision, ...]:
    """Nothing if the patch is missing or does not apply, which have findings of their own."""
    try:
        return _apply(as_git_wrote_it(patch.read_bytes()), files)[1]
    except (OSError, ValueError, PatchError):
        return ()


def _apply(patch: bytes, files: Mapping[str, SourceFile]) -> _Applied:
    """It is applied as a run applies it, in a private store."""
    paths = named_paths(located(read_diff(exact_text(patch)), files))
    named = {path: files[path] for path in paths if path in files}
    with closing(Contents()) as contents:
        on_disk = (contents.read(p, file, sys.maxsize) for p, file in named.items() if not file.oid)
        return _applied(patch, tuple(named.items()), hash(tuple(on_disk)))


@lru_cache(maxsize=32)
def _applied(
    patch: bytes, files: tuple[tuple[str, SourceFile], ...], content_hash: int
) -> _Applied:
    """Cached, because an editor asks at each pause in typing and this runs git several times."""
    with tempfile.TemporaryDirectory() as scratch, closing(Contents()) as contents:
        store = ObjectStore(Path(scratch, "store"))
        before = store.files(import_tree(store, dict(files), contents, Cancellation()))
        edits = apply_patch(store, before, patch)
        return edits, tuple(revisions_in(store, before, edits))


@lru_cache(maxsize=2)
def _paths_at(source: Path, commit: str) -> frozenset[str]:
    return frozenset(list_files(source, commit))


def _leak(pack: Structure, patch: bytes) -> Iterator[Finding]:
    prompt = pack.valid("prompt")
    if prompt and (lines := quoted_lines(prompt.node.text, patch.decode(errors="replace"))):
        start = prompt.node.text.find(lines[0])
        where = prompt.node.span_of(start, start + len(lines[0])) if start >= 0 else prompt.token
        more = f" and {len(lines) - 1} more" if len(lines) > 1 else ""
        yield PROMPT_QUOTES_SOLUTION.at(
            where,
            f"The prompt gives away the reference solution's line {shown(lines[0])}{more}. "
            "Describe the behaviour instead.",
        )
