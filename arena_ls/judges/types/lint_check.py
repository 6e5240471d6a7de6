"""The `lint-check` judge."""

import re
from dataclasses import asdict, replace

from arena_ls.ecosystems.reports.cases import ReportError
from arena_ls.ecosystems.reports.findings import LintReport
from arena_ls.ecosystems.testing.linting import asking_for_json, example_commands, parse_lint_report
from arena_ls.execution.process.command import Completed
from arena_ls.judges.commands import execution
from arena_ls.judges.commands.remedies import missing_tool
from arena_ls.judges.commands.report_files import clear_report
from arena_ls.judges.evaluation import Evaluation
from arena_ls.judges.files.reading import read_if_there
from arena_ls.judges.protocol import JudgeContext
from arena_ls.pack.judges import LintCheckJudge
from arena_ls.results.records.evidence import Evidence, LintCounts
from arena_ls.text.phrases import counted, shortened

_PLAIN_FINDING = re.compile(r"\w:\d+:\d+|^ +\d+:\d+ +(error|warning)", re.MULTILINE)


def evaluate(judge: LintCheckJudge, context: JudgeContext) -> Evaluation:
    command = execution.permitted_command(judge, execution.words_of(judge.command), context)
    report_paths = execution.report_paths(command, context)
    asking = None
    if judge.report_file:
        clear_report(context.root, judge.report_file)
    else:
        asking = asking_for_json(command.argv, judge.format, report_paths)
    sent = replace(command, argv=asking or command.argv, stdout_limit=execution.REPORT_BYTES)
    completed = execution.execute(sent, context)
    ending = execution.ending(command, completed)

    text = read_if_there(context.root, judge.report_file) if judge.report_file else completed.stdout
    found = f"it {ending} and left none"
    try:
        if report := parse_lint_report(text, judge.format, report_paths):
            return _evaluate_report(judge, report, completed, ending)
    except ReportError as error:
        found = str(error)
    place = f" at {judge.report_file}" if judge.report_file else ""
    return Evaluation(
        "failed",
        f"Expected a lint report from {execution.quoted(command.argv)}{place}, but {found}.",
        execution.output_evidence(completed),
        missing_tool(completed) or (None if asking else _missing_report(judge, completed)),
    )


def _evaluate_report(
    judge: LintCheckJudge, report: LintReport, completed: Completed, ending: str
) -> Evaluation:
    errors, warnings = report.counts
    counts = LintCounts(errors=errors, warnings=warnings)
    found = f"{counted(counts.errors, 'error')} and {counted(counts.warnings, 'warning')}"
    findings = [
        Evidence(kind="lint", **asdict(each)) for each in (*report.errors, *report.warnings)
    ]
    if counts.errors or counts.warnings > judge.max_warnings:
        allowed = f"at most {counted(judge.max_warnings, 'warning')}"
        wanted = f"no errors and {allowed}" if judge.max_warnings else "no errors or warnings"
        first = f"; first, {shortened(findings[0].message.rstrip('.'), 160)}" if findings else ""
        return Evaluation(
            "failed", f"Expected {wanted}, but found {found}{first}.", findings, lint=counts
        )
    if completed.ending != "exited" or completed.exit_code != 0:
        # No counts: those of a run that broke down would score as a clean one.
        message = f"Expected the linter to exit with status 0, but it {ending}, with {found}."
        return Evaluation("failed", message, [*execution.output_evidence(completed), *findings])
    return Evaluation("passed", f"The linter found {found}.", lint=counts)


def _missing_report(judge: LintCheckJudge, completed: Completed) -> str | None:
    """Only if the linter evidently ran. Its configuration may be what the agent is to write."""
    output = completed.stdout[:20_000]
    linted = (
        completed.exit_code == 0
        or _PLAIN_FINDING.search(output)
        or output.lstrip()[:1] in ("[", "{")
    )
    if completed.ending != "exited" or not linted:
        return None
    advice = (
        f"Make the linter print JSON or SARIF ({example_commands()}), or use a `command` judge to "
        "go by its exit status alone."
    )
    if judge.report_file:
        return f"Make the command write {judge.report_file}, or take `reportFile` away. {advice}"
    return advice if judge.format == "auto" else f"Check `format: {judge.format}`. {advice}"
