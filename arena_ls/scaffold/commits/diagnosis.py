"""Why a commit makes no pack: the first real error, and what to try."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from arena_ls.ecosystems.failures import first_error, telling_lines, unreachable_host
from arena_ls.ecosystems.recipe import Check
from arena_ls.judges.evaluation import FailedError
from arena_ls.judges.recording import Recording
from arena_ls.remedies import Remedy
from arena_ls.results.records.evidence import JudgeResult
from arena_ls.scaffold.commits.changes import CommitChange, UnfitCommitError
from arena_ls.scaffold.commits.deselection import only_changed
from arena_ls.scaffold.commits.tallying import SortedTests, Statuses
from arena_ls.text.phrases import counted, shortened, some_of

TESTS_JUDGE = "tests"
"""The id that the template gives it. A build may come before it."""

_SHOWN_LINES = 12


class UnworkableError(UnfitCommitError):
    """The setup or the test command is at fault, so another recipe may do better."""

    def __init__(
        self,
        reason: str,
        message: str,
        remedy: Remedy | None = None,
        *,
        output: str = "",
        step: str = "",
    ) -> None:
        super().__init__(reason, message, remedy)
        self.cause = first_error(output) or message.partition("\n")[0]
        """One line."""
        self.output = output
        self.step = step
        """The setup command that failed, if one did."""


@dataclass(frozen=True)
class DraftRun:
    """One judging of a draft. Its texts hold no secret and no scratch path."""

    judges: Sequence[JudgeResult]
    recording: Recording
    output: str
    """Of the first command that failed."""
    failures: dict[str, str]
    """Why each failed test failed."""

    @property
    def result(self) -> JudgeResult:
        return next(each for each in self.judges if each.id == TESTS_JUDGE)

    @property
    def statuses(self) -> Statuses:
        return self.result.tests or {}

    def agrees_with(self, other: "DraftRun") -> bool:
        return [(each.verdict, each.tests) for each in self.judges] == [
            (each.verdict, each.tests) for each in other.judges
        ]


def failed_tests(recording: Recording) -> dict[str, str]:
    run = recording.suite_runs.get(TESTS_JUDGE)
    if run is None or isinstance(run, FailedError):
        return {}
    return {case.id: case.message for case in run.report.having("failed")}


def check_works(change: CommitChange, tests: Check, after: DraftRun) -> None:
    if any(each.ending == "timed-out" for each in after.recording.commands):
        raise _too_slow(change, tests, after)
    builds = [each for each in after.judges if each.id != TESTS_JUDGE and each.verdict != "passed"]
    if not builds and not after.result.remedy and "passed" in after.statuses.values():
        return
    result = builds[0] if builds else after.result
    output = after.output or "\n".join(item.detail for item in result.evidence if item.detail)
    # A runner that reports to us may print only a count of what failed.
    causes = list(dict.fromkeys(filter(None, after.failures.values())))[:3]
    output = "\n".join([*([] if builds else causes), output])
    shown = [f"  | {shortened(line, 200)}" for line in telling_lines(output, _SHOWN_LINES)]
    heading = f"The tests do not run here at commit {change.short}. {result.message}"
    raise UnworkableError(
        "tests-do-not-run",
        "\n".join(filter(None, [heading, *shown, result.remedy])),
        Remedy("give-test-command"),
        output=output,
    )


def _too_slow(change: CommitChange, tests: Check, after: DraftRun) -> UnfitCommitError:
    """To narrow the pack now would let a busy machine choose its tests."""
    result = next(each for each in after.judges if each.verdict != "passed")
    fewer = only_changed(tests, change) if result is after.result else None
    example = f" `{fewer.command}` would run only the commit's test files." if fewer else ""
    return UnfitCommitError(
        "tests-too-slow",
        f"The tests do not end in time at commit {change.short}. {result.message}{example}",
        Remedy("give-test-command"),
    )


def nothing_fixed(change: CommitChange, found: SortedTests, after: DraftRun) -> UnfitCommitError:
    files = after.result.test_files

    def changed(names: set[str]) -> list[str]:
        return sorted(
            name for name in names if name not in files or files[name] in change.files_with_tests
        )

    if flaky := changed(found.flaky):
        return UnfitCommitError(
            "flaky",
            f"Nothing fails before commit {change.short} and passes after it but flaky tests: "
            f"{some_of(flaky)}.",
            Remedy("choose-commit"),
        )
    if red := changed(found.red):
        failure = ": ".join(filter(None, [red[0], shortened(after.failures.get(red[0], ""), 300)]))
        return UnworkableError(
            "fails-after",
            f"No test fails before commit {change.short} and passes after it. Some of its tests "
            f"fail here even after it: {failure}",
            Remedy("mend-setup"),
            output=failure,
        )
    if not changed(found.kept) and files:
        return UnfitCommitError(
            "tests-not-run",
            f"Nothing fails before commit {change.short}: the test command runs no test in "
            f"{some_of(change.files_with_tests)}.",
            Remedy("give-test-command"),
        )
    return UnfitCommitError(
        "nothing-fails-before",
        f"Nothing fails before commit {change.short}: its tests already pass without its source "
        "changes, so doing nothing would pass.",
        Remedy("choose-commit"),
    )


def refusal(
    attempts: Sequence[tuple[str, UnfitCommitError]], absent_submodules: Sequence[str] = ()
) -> UnfitCommitError:
    """The first attempt's error whole, and then how each later one, named here, ended."""
    (_, first), *later = attempts
    host = unreachable_host(first.problem)
    if not (later or absent_submodules or host):
        return first
    lines, causes = [first.problem], [_without_paths(cause_of(first))]
    for name, error in later:
        if (cause := _without_paths(cause_of(error))) not in causes:
            lines.append(f"Also tried: {name} ({error.reason}). {cause_of(error)}")
            causes.append(cause)
    if repeats := len(attempts) - len(causes):
        lines.append(f"{counted(repeats, 'other attempt')} failed in the same way.")
    # An attempt in which the tests did run has found out something about the commit itself.
    last = attempts[-1][1]
    decisive = last if last.reason in ("nothing-fails-before", "flaky") else first
    if host and decisive is first:
        lines.append(f"It needs {host}, which cannot be reached. Only setup has the network.")
    if absent_submodules:
        lines.append(
            f"These submodules are not checked out: {some_of(absent_submodules)}. If the tests "
            "need them, run `git submodule update --init --recursive`."
        )
    return UnfitCommitError(decisive.reason, "\n".join(lines), decisive.remedy)


def _without_paths(cause: str) -> str:
    """Each attempt has a workspace of its own."""
    return re.sub(r"(?<![\w:/])/\S+", "", cause)


def cause_of(error: UnfitCommitError) -> str:
    return shortened(error.cause, 300) if isinstance(error, UnworkableError) else error.problem
