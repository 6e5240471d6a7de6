"""What fails a run beside its tests. A test that may stay red must not hide it."""

from arena_ls.ecosystems.reports.cases import Case
from arena_ls.judges.suites.regressions import groups_of
from arena_ls.judges.suites.running import SuiteRun
from arena_ls.results.records.evidence import JudgeResult

_STATUS = "exit status "


def run_errors(run: SuiteRun) -> list[Case]:
    report, status = run.report, run.completed.exit_code
    failed, groups = report.having("failed"), groups_of(report)
    # A file, class or package that fails although its tests ran has failed outside them.
    errors = [case for case in failed if case.id in groups and case.id not in report.built]
    if status:
        errors += [Case(kind, "failed", message=text) for kind, text in report.errors.items()]
    # Mocha's status is its number of failures.
    if status not in (None, 0, 1, len(failed)):
        message = "The failed tests do not account for it."
        errors.append(Case(f"{_STATUS}{status}", "failed", message=message))
    return errors


def unexcused(errors: list[Case], before: JudgeResult | None) -> list[Case]:
    """Those that the reference does not have, or without one, the untouched snapshot."""
    if before is None:
        return []
    excused = before.run_errors
    if before.control and before.control.reference:
        # Only the baseline may have shown the status with which this runner reports a failed test.
        shown = [case.id for case in errors] if excused is None else excused
        excused = [*before.control.run_errors, *(n for n in shown if n.startswith(_STATUS))]
    return [] if excused is None else [case for case in errors if case.id not in excused]
