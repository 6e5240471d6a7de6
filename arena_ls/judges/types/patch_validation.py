"""The `patch-validation` judge."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from arena_ls.ecosystems.reports.cases import Case, Report
from arena_ls.judges.evaluation import Evaluation, FailedError
from arena_ls.judges.protocol import JudgeContext
from arena_ls.judges.suites.regressions import lost_tests, tests_of_reference
from arena_ls.judges.suites.run_errors import run_errors, unexcused
from arena_ls.judges.suites.running import SuiteRun, run_suite
from arena_ls.judges.suites.selection import Selector
from arena_ls.judges.suites.verdicts import distrust, evaluate_on_every_test, evidence_of, gist
from arena_ls.pack.judges import PatchValidationJudge
from arena_ls.results.records.evidence import JudgeResult, Tally, TestStatus
from arena_ls.text.phrases import counted

_SUGGESTIONS = 3
"""Looking for a near miss is slow, so only the first few absent names get one."""


def evaluate(judge: PatchValidationJudge, context: JudgeContext) -> Evaluation:
    names = [*judge.fail_to_pass_tests, *judge.pass_to_pass_tests]
    before = context.in_baseline(judge.id)
    try:
        run = run_suite(judge, judge.test_suite, context)
    except FailedError as failure:
        if not names:
            raise
        others = _passed_before(before, names) if judge.other_tests_still_pass else []
        evaluation = replace(failure.evaluation, tests=dict.fromkeys([*names, *others], "failed"))
        return _with_tallies(judge, evaluation, set(), others)
    if not names:
        return evaluate_on_every_test(judge.id, run, context, may_be_empty=False)
    hits = _with_shortfall(judge, _hits(names, run.report), run.report)
    met = {name for name in names if all(case.status == "passed" for case in hits[name])}
    if judge.other_tests_still_pass:
        context = replace(context, is_protected=lambda path: True)
    # A build can fail in the baseline for want of the fix, which excuses no patch.
    builds = [name for name in run.report.built if name not in judge.exempt_tests]
    selector = Selector(run.report)
    exempt = {case.id for name in judge.exempt_tests for case in selector.select(name)}
    evaluation = _rule_on_listed(
        hits, run, before, context, builds if judge.other_tests_still_pass else [], exempt
    )
    listed = {*names, *(case.id for cases in hits.values() for case in cases)}
    # What the baseline leaves out of its files, no later patch has to keep.
    exempt -= listed
    files = {name: file for name, file in evaluation.test_files.items() if name not in exempt}
    evaluation = replace(evaluation, test_files=files)
    if not judge.other_tests_still_pass:
        return _with_tallies(judge, evaluation, met, [])
    others = _passed_before(before, listed) if before else [n for n in files if n not in listed]
    return _with_tallies(judge, _answering_for(others, evaluation), met, others)


def _passed_before(before: JudgeResult | None, listed: Collection[str]) -> list[str]:
    tests = (before and before.tests) or {}
    return [name for name, status in tests.items() if status == "passed" and name not in listed]


def _answering_for(others: Sequence[str], evaluation: Evaluation) -> Evaluation:
    """Those that broke are among its tests already."""
    tests: dict[str, TestStatus] = dict.fromkeys(others, "passed")
    message = evaluation.message
    if evaluation.verdict == "passed" and others:
        message += f" {counted(len(others), 'other test')} still passed."
    return replace(evaluation, tests=tests | (evaluation.tests or {}), message=message)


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


def _with_shortfall(
    judge: PatchValidationJudge, hits: dict[str, list[Case]], report: Report
) -> dict[str, list[Case]]:
    """If too few tests ran, each name that can stand for several fails."""
    found = {case.id: case for name in judge.fail_to_pass_tests for case in hits[name]}
    least = judge.min_fail_to_pass_tests
    if len(found) >= least or any(case.status == "failed" for case in found.values()):
        return hits
    message = f"Only {len(found):,} of the {least:,} tests that the fix makes pass have run."
    globs = [name for name in judge.fail_to_pass_tests if name not in report.cases]
    return hits | {
        name: [*hits[name], Case(name, "failed", message=message)]
        for name in globs or judge.fail_to_pass_tests
    }


def _not_skipped(case: Case) -> Case:
    if case.status != "skipped":
        return case
    return replace(case, status="failed", message=f"It was skipped. {case.message}".strip())


def _rule_on_listed(
    hits: dict[str, list[Case]],
    run: SuiteRun,
    before: JudgeResult | None,
    context: JudgeContext,
    builds: Collection[str],
    exempt: Collection[str],
) -> Evaluation:
    listed = {case.id: case for cases in hits.values() for case in cases}
    failed = [case for case in listed.values() if case.status == "failed"]
    broken = _broken(listed, run.report, before, context) if before else []
    others = [case for case in run.report.having("failed") if case.id not in listed]
    broken += [case for case in others if case.id in builds]
    errors = run_errors(run)
    outside = [
        case
        for case in unexcused(errors, before)
        if case.id not in exempt and (not case.file or context.protects_test(case.id, case.file))
    ]

    found = distrust(run)
    wanted = f"Expected {counted(len(listed), 'listed test')} to pass"
    if found:
        message = f"{wanted}, but {found}."
    elif failed:
        message = f"{wanted}, but {len(failed):,} did not: {gist(failed)}"
    elif broken:
        message = f"Expected no other test to break, but {len(broken):,} did: {gist(broken)}"
    elif outside:
        message = f"Expected no error outside the tests, but found: {gist(outside)}"
    else:
        message = ""

    tests = {name: case.status for name, case in listed.items()}
    for name, status in ((before and before.tests) or {}).items():
        # A name that found no test in the baseline is on record as itself, and a score follows it.
        if name in hits and name not in tests and status == "failed":
            tests[name] = "failed" if any(case in failed for case in hits[name]) else "passed"
    answered_for = {*(before.tests or {}), *tests_of_reference(before)} if before else set()
    tests |= {case.id: "failed" for case in broken if case.id in answered_for}
    # The files name every test that a later patch must keep running: listed, or passing now.
    kept = [
        case for case in run.report.cases.values() if case.id in listed or case.status == "passed"
    ]
    blamed = [
        *failed,
        *broken,
        *(others if any(c.id not in run.report.cases for c in failed) else []),
    ]
    blamed += [case for case in outside if case not in blamed]
    evidence = evidence_of(blamed, run, with_output=bool(found or outside))
    return Evaluation(
        "failed" if message else "passed",
        message or _summary(len(listed), len(others)),
        [*run.notes, *(evidence if message else [])],
        run.report.remedy if message else None,
        tests=tests,
        test_files={case.id: case.file or "" for case in kept},
        run_errors=[case.id for case in errors],
    )


def _broken(
    listed: dict[str, Case], report: Report, before: JudgeResult, context: JudgeContext
) -> list[Case]:
    """Protected tests that no name finds now, and that the patch lost or made fail."""
    known = {**before.test_files, **tests_of_reference(before)}
    names = [name for name in known if name not in listed]
    failing = [
        case
        for name in names
        if (case := report.cases.get(name)) and case.status == "failed"
        if not case.file or context.protects_test(case.id, case.file)
    ]
    lost = lost_tests(names, before, report, context)
    return [*failing, *(case for case in lost if case.id not in listed)]


def _with_tallies(
    judge: PatchValidationJudge, evaluation: Evaluation, met: set[str], others: Sequence[str]
) -> Evaluation:
    met = met | {name for name in others if (evaluation.tests or {}).get(name) == "passed"}

    def tally(names: list[str]) -> Tally | None:
        return Tally(passed=sum(name in met for name in names), total=len(names)) if names else None

    return replace(
        evaluation,
        fail_to_pass=tally(judge.fail_to_pass_tests),
        pass_to_pass=tally([*judge.pass_to_pass_tests, *others]),
    )


def _summary(listed: int, other_failures: int) -> str:
    others = f" Unlisted, and not known to have passed before: {other_failures:,} failing."
    return f"{counted(listed, 'listed test')} passed.{others if other_failures else ''}"
