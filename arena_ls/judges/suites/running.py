"""Runs a judge's test command, and finds the report that can be believed."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from arena_ls.execution.process.command import Completed
from arena_ls.judges.commands import execution
from arena_ls.judges.commands.remedies import missing_tool
from arena_ls.judges.commands.report_paths import ReportPaths
from arena_ls.judges.commands.report_sources import (
    ReportError,
    clear_report,
    json_lines,
    read_reports,
)
from arena_ls.judges.commands.tidying import Tidier, without_escapes
from arena_ls.judges.evaluation import FailedError
from arena_ls.judges.files.reading import locate, read_text
from arena_ls.judges.protocol import JudgeContext
from arena_ls.judges.suites import pytest_runs
from arena_ls.judges.suites.formats import parse_report
from arena_ls.judges.suites.node import parse_node
from arena_ls.judges.suites.report import Report
from arena_ls.judges.suites.requests import JSON_REPORT, ReportRequest, request_report
from arena_ls.pack.judges import PatchValidationJudge, TestResultJudge

SuiteJudge = TestResultJudge | PatchValidationJudge

_ANY_REPORT = "Make it write JUnit XML, Jest's JSON or TAP, and name the file in `reportFile`."
_SIGNS_OF_TESTS = {
    r"^Ran \d+ tests? in ": "Run `python -m pytest` instead; it runs unittest's tests too.",
    r"^Tests: +\d+ \w+": "Add `--json --outputFile=report.json` to jest; set `reportFile` to it.",
    r"^ +Tests +\d+ \w+": "Add `--reporter=json --outputFile=report.json` to vitest; set "
    "`reportFile` to it.",
    r"^(--- (FAIL|PASS): |ok +\t)": "Add `-json` to `go test`.",
    r"^\S tests \d+$": "Add `--test-reporter=tap` right after `node --test`.",
    r"^ +\d+ passing ": "Add `--reporter tap` to mocha.",
    r"\d+ (passed|failed).* in [\d.]+s": "Let PYTHONPATH, PYTEST_ADDOPTS and ARENA_PYTEST_REPORT "
    "reach pytest (in tox, `pass_env`), or add `--junitxml=report.xml` and set `reportFile` to it.",
    r"Tests run: \d+|\d+ tests completed": "Set `reportFile` to the folder of JUnit files, such as "
    "target/surefire-reports or build/test-results/test.",
    r"^test result: |^\d+ examples?, |AssertionError": _ANY_REPORT,
}


@dataclass(frozen=True)
class SuiteRun:
    completed: Completed
    ending: str
    """How the command ended, to follow "it" in a message."""
    report: Report


def run_suite(judge: SuiteJudge, command_line: str, context: JudgeContext) -> SuiteRun:
    """Fails the judge if there is no report."""
    command = execution.permitted_command(judge, execution.words_of(command_line), context)
    report_paths = ReportPaths(context.root, execution.working_folder(command, context))
    private = execution.private_folder(context)
    request = ReportRequest(command)
    if judge.report_file:
        clear_report(context.root, judge.report_file)
    else:
        request = request_report(command, judge.format, private, context)
    sent = replace(request.command, stdout_limit=execution.REPORT_BYTES)
    if request.runner == "pytest" or (
        not request.runner and judge.format in ("auto", "pytest", "junit")
    ):
        variables = pytest_runs.inject(private, context.launcher.environment(sent), context)
        sent = replace(sent, env={**sent.env, **variables})

    completed = execution.execute(sent, context)
    ending = execution.ending(command, completed)
    wanted = f"Expected a test report from {execution.quoted(command.argv)}"
    try:
        report = _find_report(judge, request, completed, private, report_paths, context)
    except ReportError as error:
        evidence = execution.output_evidence(completed)
        raise FailedError(f"{wanted}, but {error}; it {ending}.", *evidence) from None
    if report is None:
        place = f" at {judge.report_file}" if judge.report_file else ""
        raise FailedError(
            f"{wanted}{place}, but it {ending} and left none.",
            *execution.output_evidence(completed),
            remedy=missing_tool(completed) or _missing_report(judge, request, completed),
        )
    if not report.cases:
        report.remedy = report.remedy or missing_tool(completed)
    return SuiteRun(completed, ending, _portable(report, context))


def _find_report(
    judge: SuiteJudge,
    request: ReportRequest,
    completed: Completed,
    private: Path,
    report_paths: ReportPaths,
    context: JudgeContext,
) -> Report | None:
    """The most private source wins. Stdout is not read once a runner has a better place."""
    runs = pytest_runs.recorded_runs(private)
    report_file = judge.report_file and locate(context.root, judge.report_file)
    from_pytest = pytest_runs.read_runs(private, runs, report_paths, context)
    if from_pytest and (not report_file or pytest_runs.writes_junit_to(runs, report_file)):
        return from_pytest
    if judge.report_file:
        contents = read_reports(context.root, judge.report_file)
        reports = [parse_report(content, judge.format, report_paths) for content in contents]
        if None in reports:
            raise ReportError(f"{judge.report_file} is not one (`format: {judge.format}`)")
        return _merged(reports) or from_pytest
    if names := sorted(path.name for path in private.glob("node-*.jsonl")):
        return _merged(
            [parse_node(list(json_lines(read_text(private, n))), report_paths) for n in names]
        )
    if request.runner in ("jest", "vitest"):
        contents = read_reports(private, JSON_REPORT)
        return parse_report(contents[0], "jest", report_paths) if contents else None
    if request.runner in ("pytest", "node") or judge.format == "pytest":
        return None
    if completed.stdout_cut:
        raise ReportError("its output is over 50 MiB")
    output = completed.stdout.encode("utf-8", errors="replace")
    return parse_report(output, "go" if request.runner == "go" else judge.format, report_paths)


def _merged(reports: list[Report | None] | list[Report]) -> Report | None:
    merged = Report()
    for report in filter(None, reports):
        merged.merge(report)
    return merged if reports else None


def _missing_report(judge: SuiteJudge, request: ReportRequest, completed: Completed) -> str | None:
    """Only if tests evidently ran. A command that failed before them may be the task's doing."""
    if completed.ending != "exited" or request.runner not in (None, "pytest"):
        return None
    output = without_escapes(f"{completed.stdout[-20_000:]}\n{completed.stderr[-20_000:]}")
    signs = (fix for sign, fix in _SIGNS_OF_TESTS.items() if re.search(sign, output, re.MULTILINE))
    remedy = next(signs, _ANY_REPORT if completed.exit_code == 0 else None)
    if remedy and judge.report_file:
        return (
            f"Make the command write {judge.report_file} (from the workspace root), or take "
            "`reportFile` away: pytest, Jest, Vitest, `node --test` and `go test` need none."
        )
    return remedy


def _portable(report: Report, context: JudgeContext) -> Report:
    """A parameter can put the workspace's path in an id, which must be the same in every one."""
    tidy = Tidier(context.root, context.launcher.temp).text
    portable = replace(report, cases={})
    for case in report.cases.values():
        name = tidy(case.id)
        if name != case.id:
            file = case.file and tidy(case.file)
            case = replace(case, id=name, names=tuple(map(tidy, case.names)), file=file)
        portable.add(case)
    return portable
