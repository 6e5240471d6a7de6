"""Runs a judge's test command, and finds the report that can be believed."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

import arena_ls
from arena_ls.ecosystems.commands.recognition import runner_call
from arena_ls.ecosystems.reports.cases import Report, ReportError, merged
from arena_ls.ecosystems.reports.formats import parse_report
from arena_ls.ecosystems.testing import advice
from arena_ls.ecosystems.testing.catalog import runner_named, runners
from arena_ls.ecosystems.testing.runner import FinishedRun, PlannedRun, ReportPlan, TestRunner
from arena_ls.ecosystems.tools import ANY_REPORT
from arena_ls.execution.process.command import Command, Completed
from arena_ls.judges.commands import execution
from arena_ls.judges.commands.remedies import missing_tool
from arena_ls.judges.commands.report_files import clear_report, read_reports
from arena_ls.judges.commands.tidying import Tidier
from arena_ls.judges.evaluation import FailedError
from arena_ls.judges.files.reading import UntrustedFiles, locate
from arena_ls.judges.protocol import JudgeContext
from arena_ls.judges.suites.regressions import under_known_ids
from arena_ls.pack.judges import PatchValidationJudge, TestResultJudge
from arena_ls.results.records.evidence import Evidence
from arena_ls.text.escapes import without_escapes
from arena_ls.text.phrases import some_of

SuiteJudge = TestResultJudge | PatchValidationJudge

_PATCHES_RUNNER = "This file replaces a part of the test runner."


@dataclass(frozen=True)
class SuiteRun:
    completed: Completed
    ending: str
    """How the command ended, to follow "it" in a message."""
    report: Report
    notes: list[Evidence]
    """Evidence that is kept whatever the verdict."""


@dataclass(frozen=True)
class _Requests:
    plans: Mapping[TestRunner, ReportPlan]
    """In the order in which their reports are preferred."""
    only: ReportPlan | None = None
    """Set if the command is known to start one runner, so that no other source is read."""


def run_suite(judge: SuiteJudge, command_line: str, context: JudgeContext) -> SuiteRun:
    """Fails the judge if there is no report."""
    start = partial(_run_command, judge, command_line, context)
    run = context.recording.suite_run(judge.id, start) if context.recording else start()
    # What follows depends on the baseline, so a recorded report stays as it is.
    report = replace(run.report)
    if before := context.in_baseline(judge.id):
        report = under_known_ids(report, before)
    notes = _note_patched_runner(report, context)
    if not report.cases:
        report.remedy = report.remedy or missing_tool(run.completed)
    return replace(run, report=report, notes=notes)


def _run_command(judge: SuiteJudge, command_line: str, context: JudgeContext) -> SuiteRun:
    command = execution.permitted_command(judge, execution.words_of(command_line), context)
    run = _planned_run(judge, command, context)
    if judge.report_file:
        clear_report(context.root, judge.report_file)
    requests = _requests(judge, command, run)
    sent = replace(command, stdout_limit=execution.REPORT_BYTES)
    for plan in requests.plans.values():
        sent = _carry_out(plan, sent, run)

    completed = execution.execute(sent, context)
    ending = execution.ending(command, completed)
    wanted = f"Expected a test report from {execution.quoted(command.argv)}"
    finished = FinishedRun(run.paths, UntrustedFiles(run.private), lambda: _whole_stdout(completed))
    try:
        report = _find_report(judge, requests, finished)
    except ReportError as error:
        evidence = execution.output_evidence(completed)
        raise FailedError(f"{wanted}, but {error}; it {ending}.", *evidence) from None
    if report is None:
        place = f" at {judge.report_file}" if judge.report_file else ""
        raise FailedError(
            f"{wanted}{place}, but it {ending} and left none.",
            *execution.output_evidence(completed),
            remedy=missing_tool(completed) or _missing_report(judge, requests, completed),
        )
    if completed.exit_code == 0 and not report.status_hides_failures:
        report.cases |= report.retried
    return SuiteRun(completed, ending, _portable(report, context), [])


def _planned_run(judge: SuiteJudge, command: Command, context: JudgeContext) -> PlannedRun:
    # In a container, the checkout's path can only be another folder's.
    checkout = None if context.launcher.image_name else context.user_checkout
    return PlannedRun(
        format=judge.format,
        paths=execution.report_paths(command, context),
        private=execution.private_folder(context),
        environment=context.launcher.environment(command),
        has_program=lambda name: bool(context.launcher.which(name)),
        checkout=os.path.realpath(checkout) if checkout else None,
        own_folders=[*arena_ls.__path__, str(context.root), str(context.launcher.temp)],
    )


def _requests(judge: SuiteJudge, command: Command, run: PlannedRun) -> _Requests:
    call = None if judge.report_file else runner_call(command.argv, run.paths.read_here)
    seen: dict[TestRunner, ReportPlan] = {}
    if call and (runner := runner_named(call.tool)) and (plan := runner.request(call, run)):
        seen[runner] = plan
        if plan.exclusive:
            return _Requests(seen, plan)
    unseen = {each: plan for each in runners() if (plan := each.request_unseen(run))}
    return _Requests(unseen | seen)


def _carry_out(plan: ReportPlan, command: Command, run: PlannedRun) -> Command:
    for name, content in plan.files.items():
        (run.private / name).parent.mkdir(parents=True, exist_ok=True)
        (run.private / name).write_bytes(content)
    for path in plan.stale:
        clear_report(run.paths.files.root, path)
    return replace(command, argv=plan.argv or command.argv, env={**command.env, **plan.variables})


def _find_report(judge: SuiteJudge, requests: _Requests, run: FinishedRun) -> Report | None:
    """The most private source wins. Stdout is not read once a runner has a better place."""
    private = next(filter(None, (runner.read(run) for runner in requests.plans)), None)
    if judge.report_file:
        root = run.paths.files.root
        if private and str(locate(root, judge.report_file)) in private.copies:
            return private
        contents = read_reports(root, judge.report_file)
        reports = [parse_report(content, judge.format, run.paths) for content in contents]
        if None in reports:
            raise ReportError(f"{judge.report_file} is not one (`format: {judge.format}`)")
        return merged(list(filter(None, reports))) or private
    if private or requests.only or any(each.private_format == judge.format for each in runners()):
        return private
    return parse_report(run.stdout().encode("utf-8", errors="replace"), judge.format, run.paths)


def _whole_stdout(completed: Completed) -> str:
    if completed.stdout_cut:
        raise ReportError("its output is over 50 MiB")
    return completed.stdout


def _note_patched_runner(report: Report, context: JudgeContext) -> list[Evidence]:
    """A project that patched the runner before the change, as a plugin may, can go on doing so."""
    known = [item for result in context.baseline for item in result.evidence]
    notes = {
        path: Evidence(kind="file", message=_PATCHES_RUNNER, path=path)
        for path in report.patched_by
    }
    new = [
        path for path, note in notes.items() if path in context.judged_files and note not in known
    ]
    if new and not report.strays:
        report.problem, report.remedy = f"{some_of(new)} replaced a part of the test runner", None
    return list(notes.values())


def _missing_report(judge: SuiteJudge, requests: _Requests, completed: Completed) -> str | None:
    """Only if tests evidently ran. A command that failed before them may be the task's doing."""
    if completed.ending != "exited" or (requests.only and not requests.only.may_be_lost):
        return None
    output = without_escapes(f"{completed.stdout[-20_000:]}\n{completed.stderr[-20_000:]}")
    remedy = advice.for_missing_report(output) or (ANY_REPORT if completed.exit_code == 0 else None)
    if remedy and judge.report_file:
        return (
            f"Make the command write {judge.report_file} (from the workspace root), or take "
            f"`reportFile` away: {advice.runners_that_report('and')} need none."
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
