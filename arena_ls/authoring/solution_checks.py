"""A pack's solutions, held against the files that they are to change."""

import os
import re
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import closing
from pathlib import Path

from arena_ls.pack.findings import Finding, Rule, shown
from arena_ls.pack.leaks import quoted_lines
from arena_ls.pack.structure import Structure
from arena_ls.workspace.contents import Contents, import_tree
from arena_ls.workspace.git import read_git
from arena_ls.workspace.listing import SourceFile, list_files
from arena_ls.workspace.objects import ObjectStore
from arena_ls.workspace.patches import PatchError, as_git_wrote_it, read_patch
from arena_ls.workspace.process import Cancellation

PATCH_DOES_NOT_APPLY = Rule(
    "patch-does-not-apply",
    "error",
    "A solution's patch does not apply to the repository at `baseCommit`, or to the working tree "
    "where there is none. It is only a warning where the run can still start: for a wrong "
    "solution, or if setup, which is not run for this check, might write the file.",
)
PROMPT_QUOTES_SOLUTION = Rule(
    "prompt-quotes-solution",
    "warning",
    "The prompt holds a line of code that the reference solution adds, so the task measures "
    "copying. Describe the behaviour instead. Imports, signatures and tests do not count.",
)


def check_solutions(
    pack: Structure,
    folder: Path,
    source: Path,
    files: Mapping[str, SourceFile],
    commits: Mapping[str, str],
    created: set[str],
) -> Iterator[Finding]:
    """Adds the files that the reference solution creates to `created`."""
    for value in pack.of_kind("pack-path"):
        path = folder / value.node.text
        if value.path[-1] != "patch" or not os.path.isfile(path):  # noqa: PTH113 - never raises
            continue
        patch, is_reference = (
            as_git_wrote_it(path.read_bytes()),
            value.path[0] == "referenceSolution",
        )
        try:
            changed = _apply(patch, files)
        except PatchError as error:
            cause = "; ".join(str(error).splitlines()[:2])
            finding = PATCH_DOES_NOT_APPLY.at(value.token, f"This patch does not apply: {cause}")
            stops_the_run = is_reference and not pack.data.get("setupCommands")
            yield finding if stops_the_run else finding._replace(severity="warning")
        else:
            created.update(changed if is_reference else ())
        if is_reference:
            yield from _leak(pack, patch)
    base = commits.get(pack.data.get("baseCommit", ""))
    reference = pack.valid("referenceSolution", "commit")
    if base and reference and (commit := commits.get(reference.node.text)):
        created.update(list_files(source, commit))
        plain = ("--no-ext-diff", "--no-textconv", "--no-renames")
        yield from _leak(pack, read_git(source, "diff-tree", "-p", *plain, base, commit))


def _apply(patch: bytes, files: Mapping[str, SourceFile]) -> list[str]:
    """The paths that the patch changes. It is applied as a run applies it, in a private store."""
    headers = b"\n".join(re.findall(rb"(?m)^(?:diff --git|---|\+\+\+) .*", patch))
    # Git escapes unusual names, and then they cannot be looked for as they are.
    named = {p: file for p, file in files.items() if b'"' in headers or os.fsencode(p) in headers}
    with tempfile.TemporaryDirectory() as scratch, closing(Contents()) as contents:
        store = ObjectStore(Path(scratch, "store"))
        before = store.files(import_tree(store, named, contents, Cancellation()))
        patch_file = Path(scratch, "solution.patch")
        patch_file.write_bytes(patch)
        return list(read_patch(store, before, patch_file))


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
