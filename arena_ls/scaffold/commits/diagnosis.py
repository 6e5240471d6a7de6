"""Why the runs of a commit's tests make no pack."""

from arena_ls.remedies import Remedy
from arena_ls.results.records.evidence import JudgeResult
from arena_ls.scaffold.commits.changes import CommitChange, UnfitCommitError
from arena_ls.scaffold.commits.tallying import SortedTests
from arena_ls.text.phrases import shortened, some_of


class UnworkableError(UnfitCommitError):
    """The setup or the test command is at fault, so another recipe may do better."""


def check_works(change: CommitChange, after: JudgeResult) -> None:
    if after.remedy or "passed" not in (after.tests or {}).values():
        raise UnworkableError(
            "tests-do-not-run",
            f"The tests do not run here at commit {change.short}. {_details(after)}"
            + (f"\n{after.remedy}" if after.remedy else ""),
            Remedy("give-test-command"),
        )


def nothing_fixed(change: CommitChange, found: SortedTests, after: JudgeResult) -> UnfitCommitError:
    def changed(names: set[str]) -> list[str]:
        return sorted(name for name in names if after.test_files.get(name) in change.tests)

    if flaky := changed(found.flaky):
        return UnfitCommitError(
            "flaky",
            f"Nothing fails before commit {change.short} and passes after it but flaky tests: "
            f"{some_of(flaky)}.",
        )
    if red := changed(found.red):
        failures = [each.message for each in after.evidence if each.message.startswith(red[0])]
        return UnworkableError(
            "fails-after",
            f"No test fails before commit {change.short} and passes after it. Some of its tests "
            f"fail here even after it: {shortened(failures[0], 300) if failures else red[0]}",
        )
    if not changed(found.kept) and after.test_files:
        return UnfitCommitError(
            "tests-not-run",
            f"Nothing fails before commit {change.short}: the test command runs no test in "
            f"{some_of(change.tests)}.",
            Remedy("give-test-command"),
        )
    return UnfitCommitError(
        "nothing-fails-before",
        f"Nothing fails before commit {change.short}: its tests already pass without its source "
        "changes, so doing nothing would pass.",
        Remedy("choose-commit"),
    )


def _details(result: JudgeResult) -> str:
    output = "\n".join(item.detail for item in result.evidence if item.kind == "output")
    causes = [item.message for item in result.evidence if item.kind == "test"][:3]
    lines = output.strip().splitlines()[-12:] or causes
    return "\n".join([result.message, *(f"  | {shortened(line, 200)}" for line in lines)])
