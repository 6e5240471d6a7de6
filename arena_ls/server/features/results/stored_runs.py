"""Stored runs for a side bar: the list, one run, a trial's files, and the HTML pages."""

import asyncio
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import Field

from arena_ls.errors import ArenaError
from arena_ls.server.messages.arguments import Arguments, explained, with_short_paths
from arena_ls.server.server import Server
from arena_ls.server.workspace.homes import (
    TrialArguments,
    all_homes,
    home_of,
    stored_run,
    stored_trial,
)

if TYPE_CHECKING:
    from arena_ls.results.records.run import Run, TaskRecord

_NONCE = r"^[A-Za-z0-9+/=_-]+$"

_ended_headings: dict[Path, tuple[object, dict[str, Any]]] = {}


class ListArguments(Arguments):
    limit: int = Field(20, ge=1, strict=True)


class RunArguments(Arguments):
    run: str


class FilesArguments(TrialArguments):
    paths: list[str] | None = None


class ReportArguments(RunArguments):
    nonce: str | None = Field(None, pattern=_NONCE)


class HistoryArguments(Arguments):
    uri: str | None = None
    nonce: str | None = Field(None, pattern=_NONCE)


def register(server: Server) -> None:
    commands: list[tuple[str, type[Arguments], Any]] = [
        ("arena.listRuns", ListArguments, list_runs),
        ("arena.getRun", RunArguments, get_run),
        ("arena.trialFiles", FilesArguments, trial_files),
        ("arena.reportPage", ReportArguments, report_page),
        ("arena.historyPage", HistoryArguments, history_page),
    ]
    for name, model, read in commands:
        server.add_command(name, model, lambda *given, read=read: asyncio.to_thread(read, *given))


def list_runs(server: Server, arguments: ListArguments) -> dict[str, Any]:
    from arena_ls.results.store import runs as store

    folders = [store.runs_folder(home) for home in all_homes(server)]
    runs = [run for folder in folders for run in store.list_runs(folder)]
    runs.sort(key=lambda run: run.name, reverse=True)
    return {
        "runs": [_heading(run) for run in runs[: arguments.limit]],
        "total": len(runs),
        "folders": [folder.as_uri() for folder in folders],
    }


def get_run(server: Server, arguments: RunArguments) -> dict[str, Any]:
    return stored_run(server, arguments.run).load().model_dump(mode="json")


def trial_files(server: Server, arguments: FilesArguments) -> dict[str, Any]:
    """A side is null where the file did not exist. `kept` is false if the run lacks a side."""
    from arena_ls.repository.patches.diffs import changes_of
    from arena_ls.results.store.runs import PATCH_FILE

    stored, _, trial = stored_trial(server, arguments)
    changes = {each.path: each for each in changes_of(stored.trial_folder(trial) / PATCH_FILE)}

    def versions(path: str) -> dict[str, Any]:
        before, after = stored.file(trial, path, "before"), stored.file(trial, path)
        judged, change = after, changes.get(path)
        if path in trial.protected_edits:
            after = stored.file(trial, path, "agent")
        if path not in trial.changed_files:
            before = after
        has_before = before is not None or (change is not None and change.added)
        has_after = after is not None or (change is not None and change.deleted)
        return {
            "path": path,
            "before": before.as_uri() if before else None,
            "after": after.as_uri() if after else None,
            "judged": judged.as_uri() if judged else None,
            "kept": has_before and has_after,
        }

    paths = trial.changed_files if arguments.paths is None else arguments.paths
    return {"files": [versions(path) for path in paths]}


def report_page(server: Server, arguments: ReportArguments) -> dict[str, str]:
    from arena_ls.reports.html.run_page import run_page

    stored = stored_run(server, arguments.run)
    return {"html": run_page(stored, nonce=arguments.nonce, editor_theme=True)}


def history_page(server: Server, arguments: HistoryArguments) -> dict[str, str]:
    from arena_ls.reports.html.history_page import history_page as page
    from arena_ls.results.store.runs import runs_folder

    runs = runs_folder(home_of(server, arguments.uri))
    return {"html": page(runs, nonce=arguments.nonce, editor_theme=True)}


def _heading(folder: Path) -> dict[str, Any]:
    """The list is asked for after every trial, and an ended run changes only with its record."""
    from arena_ls.results.store.runs import RUN_FILE

    try:
        record = (folder / RUN_FILE).stat()
    except OSError:
        return _read_heading(folder)
    stamp = (record.st_mtime_ns, record.st_size)
    known, heading = _ended_headings.get(folder, (None, {}))
    if known != stamp:
        heading = _read_heading(folder)
        if heading.get("state") not in (None, "running"):
            _ended_headings[folder] = (stamp, heading)
    return heading


def _read_heading(folder: Path) -> dict[str, Any]:
    from arena_ls.reports.view import glance
    from arena_ls.reports.view.overview import verdict_of
    from arena_ls.results.store.runs import StoredRun

    heading = {"uri": folder.as_uri(), "runId": folder.name}
    try:
        run = StoredRun(folder).load()
    except (ArenaError, OSError) as error:
        return heading | {
            "title": folder.name,
            "problem": with_short_paths(explained(error), [folder]),
        }
    only = run.tasks[0] if len(run.tasks) == 1 else None
    statistics = only.statistics if only else run.statistics
    return heading | {
        "title": only.title if only else f"{len(run.tasks)} packs",
        "createdAt": run.created_at.isoformat(),
        "state": run.state,
        "summary": _summary(run),
        "headline": verdict_of(run).headline,
        "conclusion": statistics.sentence if statistics else None,
        "packs": {
            task.task: Path(run.repository, task.pack_path).absolute().as_uri()
            for task in run.tasks
        },
        "problem": None,
        "actions": glance.actions_for(run),
        "plannedTrials": glance.planned_trials(run),
        "endedTrials": glance.ended_trials(run),
        "unjudgedTrials": glance.unjudged_trials(run),
        "tasks": {task.task: _glance(run, task) for task in run.tasks},
        **_glance(run, None),
    }


def _glance(run: "Run", task: "TaskRecord | None") -> dict[str, Any]:
    from arena_ls.reports.view.glance import brief, standings

    results = [{"agent": agent, "result": result} for agent, result in standings(run, task)]
    return {"brief": brief(run, task), "standings": results}


def _summary(run: "Run") -> str:
    """Counts trials, whoever made them. An unscored one is no failure, so it is counted apart."""
    from arena_ls.results.records.run import SUCCESSES

    outcomes = [trial.outcome for trial in run.trials if trial.outcome != "cancelled"]
    unscored = outcomes.count("unscored")
    scored = len(outcomes) - unscored
    parts = [
        f"{sum(each in SUCCESSES for each in outcomes)} of {scored} succeeded" if scored else "",
        f"{unscored} unscored" if unscored else "",
        "" if run.state == "complete" else run.state.replace("-", " "),
    ]
    return ", ".join(filter(None, parts)) or "no trials"
