"""Compares a report with the baseline's, so that a test cannot pass by going away."""

from collections.abc import Iterable
from dataclasses import replace

from arena_ls.ecosystems.reports.cases import SEPARATOR, Case, Report
from arena_ls.ecosystems.testing.catalog import runner_of_file
from arena_ls.judges.protocol import JudgeContext
from arena_ls.results.records.evidence import JudgeResult


def lost_tests(
    names: Iterable[str], before: JudgeResult, report: Report, context: JudgeContext
) -> list[Case]:
    """Of these tests, which ran in the baseline, the protected ones that now do not."""
    groups = _groups(report)
    lost = []
    for name in names:
        file, case = before.test_files.get(name) or None, report.cases.get(name)
        if case and case.status != "skipped":
            continue
        # A file or package that could not be loaded stood in for its tests, which now run.
        if not case and any(member.status != "skipped" for member in groups.get(name, [])):
            continue
        if file and not context.protects_test(name, file):
            continue
        if case:
            message = f"It ran before the change, and is now skipped. {case.message}".strip()
            lost.append(replace(case, status="failed", message=message))
        else:
            message = "It ran before the change, and no longer does."
            lost.append(Case(name, "failed", file=file, message=message))
    return lost


def _groups(report: Report) -> dict[str, list[Case]]:
    """The tests under each folder, file, package and class."""
    groups: dict[str, list[Case]] = {}
    for case in report.cases.values():
        parts = case.id.split(SEPARATOR)
        runner = runner_of_file(parts[0])
        folders = parts[0].split("/") if runner and runner.fails_folders else []
        owners = {SEPARATOR.join(parts[:length]) for length in range(1, len(parts))}
        owners |= {"/".join(folders[:length]) or "." for length in range(len(folders))}
        for owner in owners:
            groups.setdefault(owner, []).append(case)
    return groups
