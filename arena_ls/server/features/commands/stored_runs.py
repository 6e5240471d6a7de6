"""Stored runs for a side bar: the list, one run, and a trial's files."""

from pathlib import Path

from arena_ls.errors import ArenaError
from arena_ls.reports.view.run import RunView
from arena_ls.reports.view.task import TaskView
from arena_ls.repository.patches.diffs import changes_of
from arena_ls.results.history.differences import RunDifferences, compare_runs
from arena_ls.results.records.run import Run
from arena_ls.results.store import runs as store
from arena_ls.results.store.runs import PATCH_FILE, RUN_FILE, StoredRun
from arena_ls.server.messages.failures import explained, with_short_paths
from arena_ls.server.messages.patches import TrialFile, TrialFileList, TrialFilesArguments
from arena_ls.server.messages.runs import (
    AgentResult,
    CaveatSummary,
    CompareRunsArguments,
    DamagedRunHeading,
    ListRunsArguments,
    RunHeading,
    RunList,
    StoredRunArguments,
    TaskSummary,
    TrialSummary,
)
from arena_ls.server.server import Server
from arena_ls.server.workspace.homes import (
    all_homes,
    stored_run,
    stored_trial,
)

_ended_headings: dict[Path, tuple[object, RunHeading]] = {}


def list_runs(server: Server, arguments: ListRunsArguments) -> RunList:

    folders = [store.runs_folder(home) for home in all_homes(server)]
    runs = [run for folder in folders for run in store.list_runs(folder)]
    runs.sort(key=lambda run: run.name, reverse=True)
    return RunList(
        runs=[_heading(run) for run in runs[: arguments.limit]],
        total=len(runs),
        folders=[folder.as_uri() for folder in folders],
    )


def get_run(server: Server, arguments: StoredRunArguments) -> Run:
    return stored_run(server, arguments.run).load()


def compare(server: Server, arguments: CompareRunsArguments) -> RunDifferences:
    return compare_runs(stored_run(server, arguments.before), stored_run(server, arguments.after))


def trial_files(server: Server, arguments: TrialFilesArguments) -> TrialFileList:

    stored, _, trial = stored_trial(server, arguments)
    changes = {each.path: each for each in changes_of(stored.trial_folder(trial) / PATCH_FILE)}

    def versions(path: str) -> TrialFile:
        before, after = stored.file(trial, path, "before"), stored.file(trial, path)
        judged, change = after, changes.get(path)
        if path in trial.protected_edits:
            after = stored.file(trial, path, "agent")
        if path not in trial.changed_files:
            before = after
        has_before = before is not None or (change is not None and change.added)
        has_after = after is not None or (change is not None and change.deleted)
        return TrialFile(
            path=path,
            before=before.as_uri() if before else None,
            after=after.as_uri() if after else None,
            judged=judged.as_uri() if judged else None,
            kept=has_before and has_after,
        )

    paths = trial.changed_files if arguments.paths is None else arguments.paths
    return TrialFileList(files=[versions(path) for path in paths])


def _heading(folder: Path) -> RunHeading | DamagedRunHeading:
    """The list is asked for after every trial, and an ended run changes only with its record."""

    try:
        record = (folder / RUN_FILE).stat()
    except OSError:
        return _read_heading(folder)
    stamp = (record.st_mtime_ns, record.st_size)
    if (known := _ended_headings.get(folder)) and known[0] == stamp:
        return known[1]
    heading = _read_heading(folder)
    if isinstance(heading, RunHeading) and heading.state != "running":
        _ended_headings[folder] = (stamp, heading)
    return heading


def _read_heading(folder: Path) -> RunHeading | DamagedRunHeading:

    try:
        run = StoredRun(folder).load()
    except (ArenaError, OSError) as error:
        problem = with_short_paths(explained(error), [folder])
        return DamagedRunHeading(
            uri=folder.as_uri(), run_id=folder.name, title=folder.name, problem=problem
        )
    only = run.tasks[0] if len(run.tasks) == 1 else None
    view = RunView(run)
    return RunHeading(
        uri=folder.as_uri(),
        run_id=folder.name,
        title=only.title if only else f"{len(run.tasks)} packs",
        created_at=run.created_at.isoformat(),
        state=run.state,
        summary=view.trial_counts,
        headline=view.conclusion.headline,
        conclusion=view.conclusion.in_full,
        packs={
            task.task: Path(run.repository, task.pack_path).absolute().as_uri()
            for task in run.tasks
        },
        actions=view.actions,
        extension=view.extension,
        live_figures=view.live_figures,
        repeat=run.settings.repeat,
        max_cost_usd=run.settings.max_cost_usd,
        planned_trials=view.planned_trials,
        ended_trials=view.ended_trials,
        unjudged_trials=view.unjudged_trials,
        kept_trials=view.kept_trials,
        stops=view.stops,
        progress=view.progress,
        caveats=[CaveatSummary(title=group.title, **group._asdict()) for group in view.caveats],
        tasks={task.record.task: _task_summary(task) for task in view.tasks},
        brief=view.brief,
        standings=[AgentResult(agent=row.agent, result=row.line) for row in view.rows],
    )


def _task_summary(task: TaskView) -> TaskSummary:
    trials = [
        TrialSummary(agent=trial.agent, repeat=trial.repeat, result=task.trial_line(trial))
        for trial in task.trials
    ]
    standings = [AgentResult(agent=row.agent, result=row.result) for row in task.rows]
    return TaskSummary(brief=task.brief, standings=standings, agents=task.agents, trials=trials)
