"""The `patch-validation` judge."""

from dataclasses import replace

from arena_ls.ecosystems.reports.cases import Case, Report
from arena_ls.judges.evaluation import Evaluation, FailedError
from arena_ls.judges.protocol import JudgeContext
from arena_ls.judges.suites.regressions import lost_tests
from arena_ls.judges.suites.running import SuiteRun, run_suite
from arena_ls.judges.suites.selection import Selector
from arena_ls.judges.suites.verdicts import distrust, evaluate_on_every_test, evidence_of, gist
from arena_ls.pack.judges import PatchValidationJudge
from arena_ls.results.records.evidence import JudgeResult, Tally
from arena_ls.text.phrases import counted

_SUGGESTIONS = 3
"""Looking for a near miss is slow, so only the first few absent names get one."""


def evaluate(judge: PatchValidationJudge, context: JudgeContext) -> Evaluation:
    names = [*judge.fail_to_pass_tests, *judge.pass_to_pass_tests]
    try:
        run = run_suite(judge, judge.test_suite, context)
    except FailedError as failure:
        if not names:
            raise
        return _with_tallies(
            judge, replace(failure.evaluation, tests=dict.fromkeys(names, "failed")), set()
        )
    if not names:
        return evaluate_on_every_test(judge.id, run, context, may_be_empty=False)
    hits = _hits(names, run.report)
    met = {name for name in names if all(case.status == "passed" for case in hits[name])}
    return _with_tallies(
        judge, _rule_on_listed(hits, run, context.in_baseline(judge.id), context), met
    )


def _hits(names: list[str], report: Report) -> dict[str, list[Case]]:
    """Each name's tests. One that is absent or skipped is there as failed."""
    selector = Selector(report)
    hits = {name: [_not_skipped(case) for case in selector.select(name)] for name in names}
    for number, name in enumerate([name for name in hits if not hits[name]]):
        absent = selector.explain_absence(name)
        if number < _SUGGESTIONS and not absent.file and (near := selector.closest(name)):
            absent = replace(absent, message=f"{absent.message} The closest is `{near}`.")
        hits[name] = [absent]
    return hits


def _not_skipped(case: Case) -> Case:
    if case.status != "skipped":
        return case
    return replace(case, status="failed", message=f"It was skipped. {case.message}".strip())


def _rule_on_listed(
    hits: dict[str, list[Case]], run: SuiteRun, before: JudgeResult | None, context: JudgeContext
) -> Evaluation:
    listed = {case.id: case for cases in hits.values() for case in cases}
    failed = [case for case in listed.values() if case.status == "failed"]
    broken = _broken(listed, run.report, before, context) if before else []
    others = [case for case in run.report.having("failed") if case.id not in listed]

    found = distrust(run)
    wanted = f"Expected {counted(len(listed), 'listed test')} to pass"
    if found:
        message = f"{wanted}, but {found}."
    elif failed:
        message = f"{wanted}, but {len(failed):,} did not: {gist(failed)}"
    elif broken:
        message = f"Expected no other test to break, but {len(broken):,} did: {gist(broken)}"
    else:
        message = ""

    tests = {name: case.status for name, case in listed.items()}
    for name, status in ((before and before.tests) or {}).items():
        # A name that found no test in the baseline is on record as itself, and a score follows it.
        if name in hits and name not in tests and status == "failed":
            tests[name] = "failed" if any(case in failed for case in hits[name]) else "passed"
    tests |= {case.id: "failed" for case in broken if before and case.id in (before.tests or {})}
    # The files name every test that a later patch must keep running: listed, or passing now.
    kept = [
        case for case in run.report.cases.values() if case.id in listed or case.status == "passed"
    ]
    blamed = [
        *failed,
        *broken,
        *(others if any(c.id not in run.report.cases for c in failed) else []),
    ]
    evidence = evidence_of(blamed, run, with_output=bool(found))
    return Evaluation(
        "failed" if message else "passed",
        message or _summary(len(listed), len(others)),
        [*run.notes, *(evidence if message else [])],
        run.report.remedy if message else None,
        tests=tests,
        test_files={case.id: case.file or "" for case in kept},
    )


def _broken(
    listed: dict[str, Case], report: Report, before: JudgeResult, context: JudgeContext
) -> list[Case]:
    """Protected tests that no name finds now, and that the patch lost or made fail."""
    names = [name for name in before.test_files if name not in listed]
    failing = [
        case
        for name in names
        if (case := report.cases.get(name)) and case.status == "failed"
        if not case.file or context.is_protected(case.file)
    ]
    return [*failing, *lost_tests(names, before, report, context)]


def _with_tallies(judge: PatchValidationJudge, evaluation: Evaluation, met: set[str]) -> Evaluation:
    def tally(names: list[str]) -> Tally | None:
        return Tally(passed=sum(name in met for name in names), total=len(names)) if names else None

    return replace(
        evaluation,
        fail_to_pass=tally(judge.fail_to_pass_tests),
        pass_to_pass=tally(judge.pass_to_pass_tests),
    )


def _summary(listed: int, other_failures: int) -> str:
    others = f" Unlisted, and not known to have passed before: {other_failures:,} failing."
    return f"{counted(listed, 'listed test')} passed.{others if other_failures else ''}"
