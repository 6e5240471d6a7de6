"""A run in the terminal: verdict and caveats, failed judges, diffs, traces, and then scores."""

import shlex
from collections.abc import Sequence
from pathlib import Path

from rich.console import Console

from arena_ls.reports.terminal import scores as terminal_scores
from arena_ls.reports.terminal.findings import (
    Detail,
    judge_place,
    print_caveats,
    print_failure,
    short_path,
)
from arena_ls.reports.terminal.pack import print_judgement, print_proof
from arena_ls.reports.terminal.text import QUIET, Screen
from arena_ls.reports.terminal.work import print_diff, print_trace
from arena_ls.reports.view.caveats import NO_WINNER
from arena_ls.reports.view.run import RunView
from arena_ls.reports.view.task import TaskView
from arena_ls.reports.view.trials import missing_patch, one_of_each_outcome, unjudged_edits, who
from arena_ls.results import wording
from arena_ls.results.records.evidence import Caveat
from arena_ls.results.records.run import JUDGED_ENDINGS, Run, Trial
from arena_ls.results.store.runs import StoredRun, runs_folder
from arena_ls.text.phrases import counted

__all__ = ["print_judgement", "print_proof", "print_run"]


def print_run(
    console: Console, run: Run, stored: StoredRun | None = None, detail: Detail = "compact"
) -> None:
    screen, view = Screen(console), RunView(run)
    for task in view.tasks:
        _print_results(screen, task, is_suite=view.is_suite)
    if view.is_suite:
        screen.heading(f"Over {counted(len(run.tasks), 'task')}")
    else:
        screen.gap()
    screen.say((f"{view.conclusion.headline}.", "bold"))
    screen.say(view.conclusion.sentence)
    caveats = [_for_terminal(caveat, run) for caveat in run.caveats]
    caveats.sort(key=lambda caveat: caveat.routine)
    print_caveats(screen, caveats, task_count=len(run.tasks), brief=detail == "compact")
    for task in view.tasks:
        _print_failures(screen, task, detail)
    if stored and detail != "compact":
        _print_work(screen, view, stored, detail)
    for task in view.tasks:
        _print_scores(screen, task, detail)
    if view.is_suite:
        screen.heading("Successes over all tasks")
        terminal_scores.print_suite(screen, view.suite_rows)
    if stored:
        _print_footer(screen, run, stored, detail)


def _for_terminal(caveat: Caveat, run: Run) -> Caveat:
    if caveat.code == "inconclusive":
        # Its sentence is the conclusion, which is printed above.
        quiet = {"message": NO_WINNER, "routine": True}
        return caveat.model_copy(update=quiet)
    if caveat.code == "run-incomplete" and run.state != "running" and not run.rejudge_of:
        limit = " --max-cost USD" if run.state == "cost-limit" else ""
        command = f"`arena run --resume {run.run_id}{limit}` does that."
        return caveat.model_copy(update={"message": f"{caveat.message} {command}"})
    return caveat


def _print_results(screen: Screen, task: TaskView, *, is_suite: bool) -> None:
    screen.heading(task.record.task, task.record.title)
    screen.table([[screen.mark(row.mark), row.agent, row.result] for row in task.rows], "<<<")
    if is_suite and task.conclusion.finding in ("winner", "passes-untouched"):
        screen.gap()
        screen.say((task.conclusion.sentence, "bold" if task.conclusion.winner else ""))


def _print_failures(screen: Screen, task: TaskView, detail: Detail) -> None:
    uncut = detail == "everything"
    if task.early_endings:
        screen.heading("Did not finish", _aside(task))
    for ending in task.early_endings:
        message = ending.first.message
        screen.say((ending.who, "bold"), f" {ending.how}", mark=ending.first.outcome)
        if "\n" in message.strip():
            screen.quote(message, indent=4, most=None if uncut else 8, keep_end=True)
        elif message:
            screen.say(message, indent=4)
        if ending.next_step:
            screen.say(("To fix: ", "bold"), ending.next_step, indent=4)
    for number, failure in enumerate(task.failures):
        if number:
            screen.gap()
        else:
            screen.heading("Failed judges", _aside(task))
        place = judge_place(task.record.pack_path, task.record.judge_lines, failure.judge.id)
        agents = who(failure.trials, task.trials)
        print_failure(screen, failure.judge, place, who=agents, detail=detail)
    if task.teardown_failures:
        screen.heading("Failed teardown", "which costs no agent anything")
    for line in task.teardown_failures:
        screen.say(line, mark="caveat")


def _print_work(screen: Screen, view: RunView, stored: StoredRun, detail: Detail) -> None:
    run, uncut = view.run, detail == "everything"
    shown = (trial for task in view.tasks for trial in _shown(task, detail))
    trials = [trial for trial in shown if trial.duration_ms is not None]
    if not trials:
        return
    screen.heading("Diffs")
    for number, trial in enumerate(trials):
        _name_trial(screen, run, trial, gap=number > 0)
        if unjudged := unjudged_edits(trial):
            screen.say(unjudged, indent=4, mark="caveat")
        patch = stored.patch(trial)
        if trial.changed_files and not patch:
            screen.say((missing_patch(trial), QUIET), indent=4)
        else:
            print_diff(screen, patch, uncut=uncut)
    screen.heading("Traces")
    for number, trial in enumerate(trials):
        _name_trial(screen, run, trial, gap=number > 0)
        print_trace(screen, stored.trace(trial), uncut=uncut)
        if trial.ending in JUDGED_ENDINGS:
            spent = f"tokens {wording.tokens(trial.tokens)}, cost {wording.cost(trial.cost)}"
            screen.say((f"Took {wording.duration(trial.duration_ms)}; {spent}.", QUIET), indent=4)


def _print_scores(screen: Screen, task: TaskView, detail: Detail) -> None:
    if task.conclusion.finding == "no-evidence":
        return
    mode = f"{task.run.settings.score_mode} score"
    screen.heading("Ranking", ", ".join(filter(None, (_aside(task), mode))))
    terminal_scores.print_ranking(screen, task)
    if detail == "compact":
        return
    terminal_scores.print_repeats(screen, task)
    for trial in _shown(task, detail):
        if trial.breakdown:
            _name_trial(screen, task.run, trial, gap=True)
            terminal_scores.print_breakdown(screen, trial)
    terminal_scores.print_dropped(screen, task)


def _print_footer(screen: Screen, run: Run, stored: StoredRun, detail: Detail) -> None:
    screen.gap()
    usual = stored.folder.parent == runs_folder(Path.cwd())
    name = stored.folder.name if usual else shlex.quote(short_path(stored.folder))
    if detail == "compact":
        screen.unbroken(
            ("Diffs, traces and scores in full: ", QUIET), f"arena show {name}", indent=0
        )
        return
    started = f"{run.created_at.astimezone():%Y-%m-%d %H:%M}"
    origin = f", a rerun of {run.rerun_of}" if run.rerun_of else ""
    origin += f", {run.rejudge_of} judged again" if run.rejudge_of else ""
    screen.say((f"Run {run.run_id}, started {started}{origin}.", QUIET), indent=0)
    if detail == "full":
        screen.unbroken(("Every trial, uncut: ", QUIET), f"arena show {name} --all", indent=0)


def _name_trial(screen: Screen, run: Run, trial: Trial, *, gap: bool) -> None:
    if gap:
        screen.gap()
    place = f" on {trial.task}" if len(run.tasks) > 1 else ""
    place += f", trial {trial.repeat}" if run.settings.repeat > 1 else ""
    result = (f"  {wording.trial_result(trial)}", QUIET)
    screen.say((trial.agent, "bold"), place, result, mark=trial.outcome)


def _shown(task: TaskView, detail: Detail) -> Sequence[Trial]:
    return task.trials if detail == "everything" else one_of_each_outcome(task.trials)


def _aside(task: TaskView) -> str:
    return task.record.task if len(task.run.tasks) > 1 else ""
