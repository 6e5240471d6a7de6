"""Finds deciding tests that come with the reference solution, and so are an agent's to write."""

from collections.abc import Collection, Iterator, Sequence

from arena_ls.ecosystems.files import is_test_file
from arena_ls.results.records.evidence import Caveat, JudgeResult
from arena_ls.text.phrases import listed

_MOST_NAMED = 3


def open_test_caveats(
    baseline: Sequence[JudgeResult],
    reference: Sequence[JudgeResult],
    edited: Collection[str],
) -> Iterator[Caveat]:
    for before, after in zip(baseline, reference, strict=False):
        files = {after.test_files.get(test, "") for test in _deciding(before, after)}
        paths = sorted(path for path in files if is_test_file(path) and path in edited)
        if paths and after.critical:
            yield Caveat(
                code="failing-tests-edited",
                judge=after.id,
                message=f"The reference solution edits {listed(paths, _MOST_NAMED)}, with tests "
                f"that decide {after.id}. An agent could pass by writing empty ones, or fail for "
                "not guessing their names. Name the file in hiddenFiles.",
            )


def _deciding(before: JudgeResult, after: JudgeResult) -> list[str]:
    # A new test counts only where the judge lists it: elsewhere nothing insists on it.
    if_absent = "failed" if after.fail_to_pass or after.pass_to_pass else None
    return [
        test
        for test, status in (after.tests or {}).items()
        if status == "passed" and (before.tests or {}).get(test, if_absent) == "failed"
    ]
