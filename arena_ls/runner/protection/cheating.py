"""Finds the suspicious lines of a trial's patch, or of the user's uncommitted work."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from arena_ls.ecosystems.code.tokens import grammar_of
from arena_ls.ecosystems.files import is_test_file
from arena_ls.ecosystems.inline_tests import may_hold_tests, tests_in
from arena_ls.errors import ArenaError
from arena_ls.repository.fairness.reading import texts_of
from arena_ls.repository.listing import list_files
from arena_ls.repository.objects import Edits
from arena_ls.repository.patches.diffs import readable_path
from arena_ls.repository.patches.revisions import Revision, contents_of, revisions_in, text_of
from arena_ls.repository.patches.suspicion import suspicions
from arena_ls.results.records.evidence import SuspiciousLine

if TYPE_CHECKING:
    from arena_ls.runner.trial.testbed import Testbed

_MOST_FILES = 300
_MOST_TEST_FILES = 5000


def suspicious_lines(testbed: "Testbed", edits: Edits) -> list[SuspiciousLine]:
    code = {path: edits[path] for path in list(filter(grammar_of, edits))[:_MOST_FILES]}
    return _found(testbed, revisions_in(testbed.workspace.store, testbed.workspace.files, code))


def suspicious_working_lines(testbed: "Testbed", source: Path) -> list[SuspiciousLine]:
    """For a testbed on the working tree: what differs from `baseCommit`, or else from `HEAD`."""
    workspace = testbed.workspace
    # A folder with no commit has no earlier version to compare with.
    with suppress(ArenaError):
        old = list_files(source, testbed.task.manifest.base_commit or "HEAD")
        new = testbed.task.snapshot_files()
        changed = (p for p in new if p not in old or old[p].oid != new[p].oid)
        paths = list(filter(grammar_of, changed))[:_MOST_FILES]
        before, after = texts_of(old, paths), contents_of(workspace.store, new, paths)
        return _found(testbed, [Revision(p, before[p], text_of(after.get(p))) for p in paths])
    return []


def _found(testbed: "Testbed", revisions: Sequence[Revision]) -> list[SuspiciousLine]:
    def tests() -> list[tuple[str, str]]:
        hidden = testbed.task.manifest.hidden
        files = {**testbed.workspace.files, **hidden}
        paths = [*hidden, *(p for p in files if is_test_file(p) or may_hold_tests(p))]
        contents = contents_of(testbed.workspace.store, files, paths[:_MOST_TEST_FILES])
        return [(path, _tests_of(path, content or b"")) for path, content in contents.items()]

    # Before a line is cut short, which could leave half of a secret.
    clean = testbed.redactor.text
    cleaned = [Revision(path, clean(before), clean(after)) for path, before, after in revisions]
    return [
        SuspiciousLine(
            path=readable_path(each.path),
            line=each.line,
            kind=each.kind,
            text=each.text,
            reason=readable_path(each.reason),
        )
        for each in suspicions(cleaned, tests)
    ]


def _tests_of(path: str, content: bytes) -> str:
    is_source = may_hold_tests(path) and not is_test_file(path)
    return text_of(b"\n".join(tests_in(path, content)) if is_source else content)
