"""A run in the terminal: verdict and caveats, failed judges, diffs, traces, and then scores."""

import shlex
from collections.abc import Sequence
from pathlib import Path

from rich.console import Console

from arena_ls.reports.terminal import scores as terminal_scores
from arena_ls.reports.terminal.findings import Detail, judge_place, print_caveats, print_failure
from arena_ls.reports.terminal.pack import print_judgement, print_proof
from arena_ls.reports.terminal.text import QUIET, Screen
from arena_ls.reports.terminal.work import print_diff, print_trace
from arena_ls.reports.view.digest import group_failures, short_path, unjudged_edits, who
from arena_ls.results import wording
from arena_ls.results.records.conclusions import Standing
from arena_ls.results.records.evidence import Caveat
from arena_ls.results.records.run import JUDGED_ENDINGS, Run, TaskRecord, Trial
from arena_ls.results.store.runs import StoredRun, runs_folder
from arena_ls.text.phrases import counted, listed

__all__ = ["print_judgement", "print_proof", "print_run"]


def print_run(
    console: Console, run: Run, stored: StoredRun | None = None, detail: Detail = "compact"
) -> None:
    screen = Screen(console)
    for task in run.tasks:
        _print_verdict(screen, run, task)
    if run.statistics:
        screen.heading(f"Over {counted(len(run.tasks), 'task')}")
        screen.say((run.statistics.sentence, "bold" if run.statistics.winner else ""))
    caveats = [_for_terminal(caveat, run) for caveat in run.caveats]
    caveats.sort(key=lambda caveat: caveat.routine)
    print_caveats(screen, caveats, task_count=len(run.tasks), brief=detail == "compact")
    for task in run.tasks:
        _print_failures(screen, run, task, detail)
    if stored and detail != "compact":
        _print_work(screen, run, stored, detail)
    for task in run.tasks:
        _print_scores(screen, run, task, detail)
    if run.statistics:
        screen.heading("Successes over all tasks")
        terminal_scores.print_suite(screen, run.statistics)
    if stored:
        _print_footer(screen, run, stored, detail)


def _for_terminal(caveat: Caveat, run: Run) -> Caveat:
    if caveat.code == "inconclusive":
        # The verdict above it has just said the same.
        quiet = {"message": "The evidence supports no winner.", "routine": True}
        return caveat.model_copy(update=quiet)
    if caveat.code == "run-incomplete" and run.state != "running" and not run.rejudge_of:
        limit = " --max-cost USD" if run.state == "cost-limit" else ""
        command = f"`arena run --resume {run.run_id}{limit}` does that."
        return caveat.model_copy(update={"message": f"{caveat.message} {command}"})
    return caveat


def _print_verdict(screen: Screen, run: Run, task: TaskRecord) -> None:
    screen.heading(task.task, task.title)
    if task.statistics is None:
        return
    screen.table(
        [
            [screen.mark(_mark(standing)), standing.agent, wording.standing_result(standing)]
            for standing in task.statistics.standings
        ],
        "<<<",
    )
    if len(run.tasks) == 1 or task.statistics.finding in ("winner", "passes-untouched"):
        screen.gap()
        screen.say((task.statistics.sentence, "bold" if task.winner else ""))


def _mark(standing: Standing) -> str:
    if len(standing.outcomes) == 1:
        return next(iter(standing.outcomes))
    if not standing.scored:
        return "unscored" if standing.outcomes else "cancelled"
    return {0: "failed", standing.scored: "passed"}.get(standing.successes, "mixed")


def _print_failures(screen: Screen, run: Run, task: TaskRecord, detail: Detail) -> None:
    uncut = detail == "everything"
    trials = _trials_of(run, task)
    unfinished: dict[tuple[str, str, str], list[Trial]] = {}
    for trial in trials:
        if trial.ending not in ("finished", "cancelled"):
            unfinished.setdefault((trial.agent, trial.ending, trial.message), []).append(trial)
    if unfinished:
        screen.heading("Did not finish", _aside(run, task))
    for some in unfinished.values():
        first = some[0]
        ending = f" {wording.ENDING_LABELS[first.ending]}"
        screen.say((who(some, trials), "bold"), ending, mark=first.outcome)
        preflight = next(v.preflight for v in run.variants if v.agent == first.agent)
        if "\n" in first.message.strip():
            screen.quote(first.message, indent=4, most=None if uncut else 8, keep_end=True)
        elif first.message:
            screen.say(first.message, indent=4)
        next_step = preflight.next_step if first.ending in ("preflight", "login") else None
        if next_step and next_step not in first.message:
            screen.say(("To fix: ", "bold"), next_step, indent=4)
    for number, failure in enumerate(group_failures(trials)):
        if number:
            screen.gap()
        else:
            screen.heading("Failed judges", _aside(run, task))
        place = judge_place(task.pack_path, task.judge_lines, failure.judge.id)
        print_failure(screen, failure.judge, place, who=who(failure.trials, trials), detail=detail)
    if teardowns := dict.fromkeys(line for trial in trials for line in trial.teardown_failures):
        screen.heading("Failed teardown", "which costs no agent anything")
    for line in teardowns:
        screen.say(line, mark="caveat")


def _print_work(screen: Screen, run: Run, stored: StoredRun, detail: Detail) -> None:
    uncut = detail == "everything"
    trials = [trial for trial in _shown(run.trials, detail) if trial.duration_ms is not None]
    if not trials:
        return
    screen.heading("Diffs")
    for number, trial in enumerate(trials):
        _name_trial(screen, run, trial, gap=number > 0)
        if unjudged := unjudged_edits(trial):
            screen.say(unjudged, indent=4, mark="caveat")
        patch = stored.patch(trial)
        if trial.changed_files and not patch:
            changed = listed(trial.changed_files, 8)
            screen.say((f"The patch is no longer stored. It changed {changed}.", QUIET), indent=4)
        else:
            print_diff(screen, patch, uncut=uncut)
    screen.heading("Traces")
    for number, trial in enumerate(trials):
        _name_trial(screen, run, trial, gap=number > 0)
        print_trace(screen, stored.trace(trial), uncut=uncut)
        if trial.ending in JUDGED_ENDINGS:
            spent = f"tokens {wording.tokens(trial.tokens)}, cost {wording.cost(trial.cost)}"
            screen.say((f"Took {wording.duration(trial.duration_ms)}; {spent}.", QUIET), indent=4)


def _print_scores(screen: Screen, run: Run, task: TaskRecord, detail: Detail) -> None:
    if task.statistics is None or task.statistics.finding == "no-evidence":
        return
    aside = ", ".join(filter(None, (_aside(run, task), f"{run.settings.score_mode} score")))
    screen.heading("Ranking", aside)
    terminal_scores.print_ranking(screen, task.statistics)
    if detail == "compact":
        return
    terminal_scores.print_repeats(screen, task.statistics)
    trials = _trials_of(run, task)
    for trial in sorted(_shown(trials, detail), key=lambda t: task.ranking.index(t.agent)):
        if trial.breakdown:
            _name_trial(screen, run, trial, gap=True)
            terminal_scores.print_breakdown(screen, trial)
    terminal_scores.print_dropped(screen, trials)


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


def _shown(trials: Sequence[Trial], detail: Detail) -> Sequence[Trial]:
    """Short of everything, each variant's first trial with each outcome."""
    if detail == "everything":
        return trials
    first: dict[tuple[str, str, str], Trial] = {}
    for trial in trials:
        first.setdefault((trial.task, trial.agent, trial.outcome), trial)
    return list(first.values())


def _trials_of(run: Run, task: TaskRecord) -> list[Trial]:
    return [trial for trial in run.trials if trial.task == task.task]


def _aside(run: Run, task: TaskRecord) -> str:
    return task.task if len(run.tasks) > 1 else ""
