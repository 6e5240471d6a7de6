"""Compares a report with the baseline's, so that a test cannot pass by going away."""

from collections.abc import Iterable
from dataclasses import replace

from arena_ls.ecosystems.reports.cases import SEPARATOR, Case, Report
from arena_ls.ecosystems.reports.renaming import BY_FILE, BY_VALUE, renames
from arena_ls.ecosystems.testing.catalog import runner_of_file
from arena_ls.judges.protocol import JudgeContext
from arena_ls.results.records.evidence import Control, JudgeResult, TestStatus


def known_tests(before: JudgeResult) -> dict[str, TestStatus]:
    """Every id that the baseline has on record."""
    passing: dict[str, TestStatus] = dict.fromkeys(before.test_files, "passed")
    return passing | (before.tests or {})


def tests_of_reference(before: JudgeResult) -> dict[str, str]:
    return before.control.new_tests if before.control else {}


def under_known_ids(report: Report, before: JudgeResult) -> Report:
    """Gives a test its recorded id, unless that id has been seen to stay the same."""
    control, known = before.control or Control(), known_tests(before)
    seen_once: dict[str, TestStatus] = {
        **{name: known[name] for name in control.changing_tests},
        **{name: "passed" for name in control.new_tests if name not in known},
    }
    gone = {name: status for name, status in seen_once.items() if name not in report.cases}
    if not gone:
        return report
    groups = groups_of(report)
    gone = {
        name: status
        for name, status in gone.items()
        if name not in groups and name != before.test_files.get(name)
    }
    taken = {*known, *seen_once, *control.other_tests, *report.built}
    new = {
        name: case.status
        for name, case in report.cases.items()
        if name not in taken and name != case.file
    }
    # A listed name that no report has had may be a slip, which no other test must make good.
    has_lists = before.fail_to_pass or before.pass_to_pass
    listed = [
        name for name in gone if has_lists and name in known and name not in before.test_files
    ]
    unseen = {name: gone.pop(name) for name in listed}
    pairs = renames({name: unseen[name] for name in listed if "*" not in name}, new, BY_VALUE)
    pairs |= renames(gone, {name: new[name] for name in new if name not in pairs}, BY_FILE)
    cases = (
        _renamed(case, pairs[name]) if name in pairs else case
        for name, case in report.cases.items()
    )
    return replace(report, cases={case.id: case for case in cases})


def _renamed(case: Case, name: str) -> Case:
    message = case.message and f"{case.message} (as {case.names[-1] if case.names else case.id})"
    return replace(case, id=name, names=(case.id, *case.names), message=message)


def lost_tests(
    names: Iterable[str], before: JudgeResult, report: Report, context: JudgeContext
) -> list[Case]:
    """The protected tests that do not run: of these from the baseline, and of the reference's."""
    groups, of_reference = groups_of(report), tests_of_reference(before)
    lost = []
    for name in dict.fromkeys([*names, *of_reference]):
        file = before.test_files.get(name) or of_reference.get(name) or None
        case = report.cases.get(name)
        if case and case.status != "skipped":
            continue
        # A file or package that could not be loaded stood in for its tests, which now run.
        if not case and any(member.status != "skipped" for member in groups.get(name, [])):
            continue
        if file and not context.protects_test(name, file):
            continue
        earlier = (
            "It passes on the reference" if name in of_reference else "It ran before the change"
        )
        if case:
            message = f"{earlier}, and is now skipped. {case.message}".strip()
            lost.append(replace(case, status="failed", message=message))
        else:
            now = "did not run" if name in of_reference else "no longer does"
            lost.append(Case(name, "failed", file=file, message=f"{earlier}, and {now}."))
    return lost


def groups_of(report: Report) -> dict[str, list[Case]]:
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
