"""Finds the hidden tests that do not run even on the reference solution."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache

from arena_ls.ecosystems.files import ecosystem_of, holds_tests, is_named_as_test, may_be_source
from arena_ls.ecosystems.reports.cases import Case
from arena_ls.ecosystems.roles.definitions import changed_tests, defined_tests, has_title
from arena_ls.judges.evaluation import FailedError
from arena_ls.judges.recording import Recording
from arena_ls.pack.judges import CommandJudge
from arena_ls.repository.objects import Blob
from arena_ls.results.records.evidence import Caveat
from arena_ls.runner.trial.testbed import Testbed
from arena_ls.text.phrases import listed, shortened

NOT_RUN = "test-not-run"
_MOST_NAMED = 3
_SAMPLE = re.compile(r"(?i)(^|/)_*(testdata|fixtures?|samples?|examples?\w*|snapshots|data)_*/")
"""Tests there are input to other tests."""


def unrun_test_caveats(testbed: Testbed, on_reference: Recording) -> Iterator[Caveat]:
    """One for each hidden file whose new or changed tests are skipped or never collected."""
    runs = list(on_reference.suite_runs.values())
    reports = [run.report for run in runs if not isinstance(run, FailedError)]
    if not reports or len(reports) < len(runs):
        return
    hidden, snapshot = testbed.task.manifest.hidden, testbed.workspace.files

    @cache
    def content(blob: Blob | None) -> bytes:
        return testbed.workspace.store.read(blob) if blob else b""

    changed = {
        path: content(snapshot.get(path))
        for path, blob in hidden.items()
        if blob and blob != snapshot.get(path) and not _SAMPLE.search(path)
        if ecosystem_of(path) or is_named_as_test(path)
    }
    found = unrun_tests(
        changed,
        lambda path: content(hidden.get(path) or snapshot.get(path)),
        [case for report in reports for case in report.cases.values()],
        # A plain command may run any test, and say nothing of it.
        is_whole=not any(isinstance(judge, CommandJudge) for judge in testbed.task.pack.judges),
    )
    for finding in found:
        yield Caveat(
            code=NOT_RUN,
            key="hiddenFiles",
            message=f"{finding}, so that part of the fix is unjudged. Make a judge run it, or "
            "take that part out of the prompt.",
        )


def unrun_tests(
    before: Mapping[str, bytes],
    read: Callable[[str], bytes],
    cases: Sequence[Case],
    *,
    is_whole: bool,
) -> Iterator[str]:
    """`before` has each file as it was. `is_whole` if no test ran but these cases."""
    nameless = [case for case in cases if not case.file]
    titles = {each.title for path in before for each in defined_tests(path, read(path))}
    # One case of CTest or of a script may stand for any number of tests.
    shows_tests = not nameless or any(has_title(c.id, t) for t in titles for c in nameless)
    for path, old in sorted(before.items()):
        own = [case for case in cases if case.file == path]
        # A file that does not load fails its judge, which says more.
        if any(case.id == path and case.status == "failed" for case in own):
            continue
        absent, skipped = [], {}
        for title, text in changed_tests(path, old, read(path)):
            found = [case for case in (*own, *nameless) if _is_called(case, title)]
            found = found or _inherited(path, title, cases, read)
            if found and all(case.status == "skipped" for case in found):
                skipped[title] = found[0].message.removeprefix("Skipped: ")
            elif not found and not re.search(r"DisplayName|\bfixture\b", text.partition(title)[0]):
                absent.append(title)
        if skipped:
            why = shortened(next(filter(None, skipped.values()), ""), 80).rstrip(".")
            verb = "is" if len(skipped) == 1 else "are"
            names = listed([f"`{title}`" for title in skipped], _MOST_NAMED)
            yield f"In {path}, {names} {verb} skipped here" + (f" ({why})" if why else "")
        if is_whole and shows_tests and absent:
            names = listed([f"`{title}`" for title in absent], _MOST_NAMED)
            yield f"No judge runs {names} in {path}"
        elif is_whole and not nameless and not own and _has_unnamed_tests(path, read(path)):
            yield f"No judge runs the tests in {path}"


def _is_called(case: Case, title: str) -> bool:
    return has_title(case.id.removeprefix(case.file or ""), title)


def _inherited(
    path: str, title: str, cases: Sequence[Case], read: Callable[[str], bytes]
) -> list[Case]:
    """A test of a base class, or a shared one, is reported under the file that uses it."""
    return [
        case
        for case in cases
        if case.file and title in case.id and ecosystem_of(case.file) is ecosystem_of(path)
        if _is_called(case, title)
        if all(each.title != title for each in defined_tests(case.file, read(case.file)))
    ]


def _has_unnamed_tests(path: str, content: bytes) -> bool:
    """Made from a table, or in a language whose tests we cannot find."""
    if not is_named_as_test(path) or may_be_source(path) or path.endswith(".snap"):
        return False
    if ecosystem_of(path) is None:
        return True
    is_generated = re.search(
        rb"\b(it|test|describe|expectType)(\.each)?[(`<]", content
    ) and holds_tests(content)
    return bool(is_generated) and not defined_tests(path, content)
