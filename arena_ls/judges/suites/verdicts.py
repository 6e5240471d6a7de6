"""The checks and evidence that both test judges share."""

from collections.abc import Sequence

from arena_ls.ecosystems.reports.cases import Case, Report
from arena_ls.ecosystems.testing.catalog import runners
from arena_ls.judges.commands.execution import output_evidence
from arena_ls.judges.evaluation import Evaluation
from arena_ls.judges.protocol import JudgeContext
from arena_ls.judges.suites.regressions import groups_of, lost_tests
from arena_ls.judges.suites.running import SuiteRun
from arena_ls.results.records.evidence import Evidence
from arena_ls.text.phrases import counted, shortened


def evaluate_on_every_test(
    judge_id: str, run: SuiteRun, context: JudgeContext, *, may_be_empty: bool
) -> Evaluation:
    report, before = run.report, context.in_baseline(judge_id)
    lost = []
    if before:
        ran = [name for name, status in (before.tests or {}).items() if status != "skipped"]
        lost = lost_tests(ran, before, report, context)
    failed, passed, skipped = (report.having(status) for status in ("failed", "passed", "skipped"))

    found = distrust(run)
    wanted = "Expected every test to pass"
    if found:
        message = f"{wanted}, but {found}."
    elif failed:
        message = f"{wanted}, but {_failures(failed, len(passed), _tests_among(lost))}"
    elif lost:
        tests = _tests_among(lost)
        message = f"Expected every known test to run, but {len(tests):,} did not: {gist(tests)}"
    elif not passed and (skipped or not may_be_empty):
        found = f"all {len(skipped):,} were skipped" if skipped else "the report holds none"
        message = f"Expected tests to run, but {found}."
    else:
        message = ""

    evidence = evidence_of([*failed, *lost], run, with_output=bool(found) or not failed)
    return Evaluation(
        "failed" if message else "passed",
        message or _summary(len(passed), len(skipped)),
        [*run.notes, *(evidence if message else [])],
        report.remedy if message else None,
        tests={case.id: case.status for case in (*report.cases.values(), *lost)},
        test_files={case.id: case.file for case in report.cases.values() if case.file},
    )


def _failures(failed: Sequence[Case], passed: int, lost: Sequence[Case]) -> str:
    """A file or package that does not load is no test, so its tests are counted in its place."""
    owners = groups_of(Report({case.id: case for case in lost}))
    unloaded = [case for case in failed if case.id in owners]
    if len(unloaded) == len(failed):
        return f"{counted(len(lost), 'test')} could not run: {gist(unloaded)}"
    count = len(failed) - len(unloaded)
    also = f" and {len(lost):,} did not run" if lost else ""
    return f"{count:,} of {count + passed:,} failed{also}: {gist(failed)}"


def _tests_among(lost: Sequence[Case]) -> list[Case]:
    """Leaves out a file that failed to load in the baseline, if its own tests are there."""
    owners = groups_of(Report({case.id: case for case in lost}))
    return [case for case in lost if case.id not in owners]


def distrust(run: SuiteRun) -> str | None:
    """Why the run is no proof of anything, to follow "but" in a message."""
    report, status = run.report, run.completed.exit_code
    if run.completed.ending != "exited":
        return f"the command {run.ending}"
    if report.problem:
        return f"{report.problem} (the command {run.ending})"
    if report.having("failed") and status == 0 and not report.status_hides_failures:
        failures = gist(report.having("failed")).removesuffix(".")
        return f"the command exited with status 0 although a test failed: {failures}"
    if report.having("passed") and not report.having("failed") and status != 0:
        return f"the command {run.ending} although its report names no failure"
    found_none = {0, *(code for runner in runners() for code in runner.statuses_without_tests)}
    if not report.cases and status not in found_none:
        return f"the command {run.ending} and ran none"
    return None


def gist(cases: Sequence[Case]) -> str:
    """The evidence has the rest, so only a lone failure gets its cause here."""
    name, cause = shortened(cases[0].id, 120), cases[0].message.rstrip(".")
    if len(cases) > 1:
        return f"{name} and {len(cases) - 1:,} more."
    return f"{name} ({shortened(cause, 80)})." if cause else f"{name}."


def evidence_of(cases: Sequence[Case], run: SuiteRun, *, with_output: bool) -> list[Evidence]:
    tests = [
        Evidence(
            kind="test",
            message=f"{case.id}: {case.message}" if case.message else case.id,
            detail=case.detail,
            path=case.file,
            line=case.line,
        )
        for case in cases
    ]
    if not with_output:
        return tests
    # The output explains the run as a whole, so a long list of tests must not crowd it out.
    return [*tests[:10], *output_evidence(run.completed), *tests[10:]]


def _summary(passed: int, skipped: int) -> str:
    if not passed:
        return "There are no tests, which `passOnNoTests` allows."
    return f"{counted(passed, 'test')} passed" + (f", {skipped:,} skipped." if skipped else ".")
