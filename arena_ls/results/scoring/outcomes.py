"""Which outcome a trial has, from how the agent ended and what the judges said."""

import re
from collections.abc import Mapping, Sequence

from arena_ls.results.records.evidence import JudgeResult, Tally, TestStatus
from arena_ls.results.records.run import JUDGED_ENDINGS, Ending, Outcome

OUTCOMES: tuple[Outcome, ...] = (
    "passed",
    "partial",
    "critical-failed",
    "failed",
    "unscored",
    "cancelled",
)
"""Best first."""
SCORED: frozenset[Outcome] = frozenset(OUTCOMES[:4])
CHANGE_POLICY = "change-policy"


def outcome_of(
    ending: Ending, judges: Sequence[JudgeResult], baseline: Sequence[JudgeResult]
) -> Outcome:
    if ending == "cancelled":
        return "cancelled"
    if ending not in JUDGED_ENDINGS:
        return "unscored"
    if ending != "finished":
        return "failed"
    critical = {judge.verdict for judge in judges if judge.critical}
    if "failed" in critical:
        return "critical-failed" if _fixed_something(judges, baseline) else "failed"
    # With no verdict at all there is no evidence, and that is never a pass.
    if "error" in critical or not any(map(has_verdict, _without_policy(judges))):
        return "unscored"
    return "partial" if any(judge.verdict == "failed" for judge in judges) else "passed"


def has_verdict(judge: JudgeResult) -> bool:
    return judge.verdict in ("passed", "failed")


def passes_untouched(baseline: Sequence[JudgeResult]) -> bool:
    """Whether no critical judge, the change policy aside, objects to the untouched repository."""
    judges = _without_policy(baseline)
    return bool(judges) and not any(
        judge.critical and judge.verdict in ("failed", "error") for judge in judges
    )


def tests_at_stake(judge: JudgeResult, before: JudgeResult | None) -> Tally:
    """Of the tests that failed in the baseline or fail now, how many pass now."""
    now = judge.tests or {}
    earlier = (before.tests if before else None) or {}
    was_red = before is not None and before.verdict == "failed"
    at_stake, opened = _failed_before(now, earlier) if was_red else (set(), set())
    if judge.verdict == "passed":
        # Failures that the judge accepts are left out, but a removed test is not a fixed one.
        at_stake = {test for test in at_stake if now.get(test) != "failed"}
        passing = sum(now.get(test) == "passed" for test in at_stake)
        return Tally(passed=passing, total=len(at_stake))
    at_stake |= {test for test, status in now.items() if status == "failed"} - opened
    at_stake |= {
        test for test, status in earlier.items() if status == "passed" and now.get(test) != "passed"
    }
    passing = sum(now.get(test) == "passed" for test in at_stake)
    # A judge that failed with no test to blame (a timeout, no report) counts as one failure.
    return Tally(passed=passing, total=max(len(at_stake), passing + 1))


def _without_policy(judges: Sequence[JudgeResult]) -> list[JudgeResult]:
    return [judge for judge in judges if judge.type != CHANGE_POLICY]


def _fixed_something(judges: Sequence[JudgeResult], baseline: Sequence[JudgeResult]) -> bool:
    # Any edit at all satisfies a change policy that demands one, so that is no fix.
    red = {judge.id: judge for judge in _without_policy(baseline) if judge.verdict == "failed"}
    return any(
        judge.verdict == "passed" or tests_at_stake(judge, red[judge.id]).passed > 0
        for judge in judges
        if judge.id in red and has_verdict(judge)
    )


def _failed_before(
    now: Mapping[str, TestStatus], earlier: Mapping[str, TestStatus]
) -> tuple[set[str], set[str]]:
    """A red baseline's failed tests, and its files that did not load but now show their tests."""
    failed = {test for test, status in earlier.items() if status == "failed"}
    new = {test for test, status in now.items() if test not in earlier and status != "skipped"}
    unloaded = {test: failed.intersection(_containers(test)) for test in new}
    opened = {name for names in unloaded.values() for name in names}
    if opened:
        return (failed - opened) | {test for test in new if unloaded[test]}, opened
    if new and len(failed) == len(earlier) and not failed & now.keys():
        # Nothing ran in the baseline, as when the build was broken.
        return new, set()
    return failed, set()


def _containers(test: str) -> list[str]:
    """The folders, file and classes around a test, whose id is `FILE::NAME`."""
    return [".", *(test[: separator.start()] for separator in re.finditer("::|/", test))]
