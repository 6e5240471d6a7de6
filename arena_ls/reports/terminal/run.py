"""A run in the terminal: the overview, caveats, failed judges, diffs, traces and scores."""

import shlex
from collections.abc import Sequence
from pathlib import Path

from rich.console import Console

from arena_ls.reports.terminal import scores as terminal_scores
from arena_ls.reports.terminal.findings import (
    Detail,
    judge_place,
    print_caveat_groups,
    print_failure,
    short_path,
)
from arena_ls.reports.terminal.overview import print_overview
from arena_ls.reports.terminal.pack import print_judgement, print_proof
from arena_ls.reports.terminal.text import QUIET, Screen
from arena_ls.reports.terminal.work import print_diff, print_trace
from arena_ls.reports.view.caveats import CaveatGroup
from arena_ls.reports.view.run import RunView
from arena_ls.reports.view.task import TaskView
from arena_ls.reports.view.trials import (
    EarlyEnding,
    marked_result,
    missing_patch,
    one_of_each_outcome,
    suspicions,
    unjudged_edits,
    who,
)
from arena_ls.results import wording
from arena_ls.results.records.run import JUDGED_ENDINGS, Run, Trial
from arena_ls.results.store.runs import StoredRun, runs_folder
from arena_ls.text.phrases import counted

__all__ = ["print_judgement", "print_proof", "print_run", "print_task"]

_MOST_ENDINGS = 3


def print_run(
    console: Console, run: Run, stored: StoredRun | None = None, detail: Detail = "compact"
) -> None:
    """A suite's tasks are detailed only with `everything`, or one at a time by `print_task`."""
    screen, view = Screen(console), RunView(run)
    print_overview(screen, view, every_task=detail != "compact")
    name = _run_name(stored) if stored else run.run_id
    print_caveat_groups(screen, [_for_terminal(each, run, name) for each in view.caveats], detail)
    is_summary = view.is_suite and detail != "everything"
    if is_summary:
        _print_endings(screen, view.unscored_endings, "", detail)
    else:
        _print_tasks(screen, view.tasks, stored, detail)
    if view.suite_pairs and detail != "compact":
        screen.heading("On tasks in general")
        screen.say(view.in_general)
        terminal_scores.print_pairs(screen, view.suite_test, view.suite_pairs)
    if stored:
        _print_footer(screen, run, stored, detail, is_summary=is_summary)


def print_task(console: Console, task: TaskView, stored: StoredRun, detail: Detail) -> None:
    screen = Screen(console)
    screen.heading(task.record.task, task.record.title)
    screen.say(task.conclusion.in_full)
    print_caveat_groups(screen, task.caveats, detail)
    _print_tasks(screen, [task], stored, detail)
    _print_footer(screen, task.run, stored, detail, is_summary=False)


def _run_name(stored: StoredRun) -> str:
    """What a command that is typed here finds the run by."""
    usual = stored.folder.parent == runs_folder(Path.cwd())
    return stored.folder.name if usual else shlex.quote(short_path(stored.folder))


def _for_terminal(group: CaveatGroup, run: Run, name: str) -> CaveatGroup:
    if group.code != "run-incomplete" or run.state == "running" or run.rejudge_of:
        return group
    limit = " --max-cost USD" if run.state == "cost-limit" else ""
    command = f"`arena run --resume {name}{limit}` does that."
    return group._replace(messages=[f"{message} {command}" for message in group.messages])


def _print_tasks(
    screen: Screen, tasks: Sequence[TaskView], stored: StoredRun | None, detail: Detail
) -> None:
    for task in tasks:
        _print_failures(screen, task, detail)
    if detail == "compact":
        return
    if stored:
        _print_work(screen, tasks, stored, detail)
    for task in tasks:
        _print_scores(screen, task, detail)


def _print_endings(
    screen: Screen, endings: Sequence[EarlyEnding], aside: str, detail: Detail
) -> None:
    if endings:
        screen.heading("Did not finish", aside)
    shown = endings[:_MOST_ENDINGS] if detail == "compact" else endings
    for ending in shown:
        message = ending.first.message
        screen.say((ending.who, "bold"), f" {ending.how}", mark=ending.first.outcome)
        if "\n" in message.strip():
            most = None if detail == "everything" else 8
            screen.quote(message, indent=4, most=most, keep_end=True)
        elif message:
            screen.say(message, indent=4)
        if ending.next_step:
            screen.say(("To fix: ", "bold"), ending.next_step, indent=4)
    if more := len(endings) - len(shown):
        screen.say((f"and {counted(more, 'other cause')}", QUIET), mark="note")


def _print_failures(screen: Screen, task: TaskView, detail: Detail) -> None:
    _print_endings(screen, task.early_endings, _aside(task), detail)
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


def _print_work(
    screen: Screen, tasks: Sequence[TaskView], stored: StoredRun, detail: Detail
) -> None:
    run, uncut = tasks[0].run, detail == "everything"
    shown = (trial for task in tasks for trial in _shown(task, detail))
    trials = [trial for trial in shown if trial.duration_ms is not None]
    if not trials:
        return
    screen.heading("Diffs")
    for number, trial in enumerate(trials):
        _name_trial(screen, run, trial, gap=number > 0)
        if unjudged := unjudged_edits(trial):
            screen.say(unjudged, indent=4, mark="caveat")
        for suspicion in suspicions(trial):
            screen.say(suspicion, indent=4, mark="caveat")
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
    if not task.is_scored:
        return
    mode = f"{task.run.settings.score_mode} score"
    screen.heading("Scores", ", ".join(filter(None, (_aside(task), mode))))
    terminal_scores.print_scores(screen, task)
    terminal_scores.print_repeats(screen, task)
    for trial in _shown(task, detail):
        if trial.breakdown:
            _name_trial(screen, task.run, trial, gap=True)
            terminal_scores.print_breakdown(screen, trial)
    terminal_scores.print_dropped(screen, task)


def _print_footer(
    screen: Screen, run: Run, stored: StoredRun, detail: Detail, *, is_summary: bool
) -> None:
    screen.gap()
    name = _run_name(stored)
    view = RunView(run)
    if view.stops and "resume" in view.actions:
        screen.unbroken(("To go on: ", QUIET), f"arena run --resume {name}", indent=0)
    elif view.unjudged_trials and "resume" in view.actions and run.state == "complete":
        command = f"arena run --resume {name} --redo-unscored"
        screen.unbroken(("To redo the unscored trials: ", QUIET), command, indent=0)
    elif repeats := view.repeats_to_decide:
        # An extended run has the same test either way, so it may as well stop paying when it can.
        command = f"arena run --extend {name} --repeat {repeats} --until-decided"
        screen.unbroken(("To add trials: ", QUIET), command, indent=0)
    if is_summary and detail == "compact":
        screen.unbroken(("Every task and caveat: ", QUIET), f"arena show {name}", indent=0)
    if is_summary or detail == "compact":
        # Snapshots know saved output by this last line.
        command = f"arena show {name}{' --task TASK' * is_summary}"
        screen.unbroken(("Diffs, traces and scores in full: ", QUIET), command, indent=0)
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
    result = (f"  {marked_result(trial)}", QUIET)
    screen.say((trial.agent, "bold"), place, result, mark=trial.outcome)


def _shown(task: TaskView, detail: Detail) -> Sequence[Trial]:
    return task.trials if detail == "everything" else one_of_each_outcome(task.trials)


def _aside(task: TaskView) -> str:
    return task.record.task if len(task.run.tasks) > 1 else ""
