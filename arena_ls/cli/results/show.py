"""`arena show`."""

from typing import Annotated

import typer

from arena_ls.cli.options import Config, JsonOption, OutputOption, Repo, RunArgument, print_json
from arena_ls.errors import ArenaError
from arena_ls.reports.terminal.findings import Detail
from arena_ls.reports.terminal.run import print_run, print_task
from arena_ls.reports.terminal.text import make_console
from arena_ls.reports.view.task import TaskView
from arena_ls.repository.location import locate
from arena_ls.results.records.run import Run
from arena_ls.results.store.runs import find_run, runs_folder
from arena_ls.text.phrases import listed


def command(
    run: RunArgument = "latest",
    everything: Annotated[
        bool, typer.Option("--all", help="Show every trial, and cut no evidence, diff or trace.")
    ] = False,
    task: Annotated[
        str | None, typer.Option("--task", metavar="TASK", help="Show one task in detail, by id.")
    ] = None,
    agent: Annotated[
        str | None, typer.Option("--agent", metavar="NAME", help="Show this variant's trials.")
    ] = None,
    repeat: Annotated[
        int | None, typer.Option("--repeat", metavar="N", min=1, help="Show this trial of each.")
    ] = None,
    output: OutputOption = None,
    repo: Repo = None,
    config: Config = None,
    as_json: JsonOption = False,
) -> None:
    """Show a run: its decision and caveats, and a task's failed judges, diffs and traces."""
    stored = find_run(run, runs_folder(locate(None, repo=repo).home, output))
    record = stored.load()
    is_narrowed = any(choice is not None for choice in (task, agent, repeat))
    detail: Detail = "everything" if everything else "full"
    if as_json and is_narrowed:
        raise ArenaError("--json prints the whole run. Leave out --task, --agent and --repeat.")
    if as_json:
        print_json(record)
    elif is_narrowed:
        print_task(make_console(), _chosen(record, task, agent, repeat), stored, detail)
    else:
        print_run(make_console(), record, stored, detail)


def _chosen(run: Run, task: str | None, agent: str | None, repeat: int | None) -> TaskView:
    fitting = [record for record in run.tasks if task in (None, record.task)]
    if len(fitting) != 1:
        cause = "Name a task with --task." if task is None else f"The run has no task {task}."
        raise ArenaError(f"{cause} It has {listed([each.task for each in run.tasks], 10)}.")
    agents = [variant.agent for variant in run.variants]
    if agent is not None and agent not in agents:
        raise ArenaError(f"The run has no variant {agent}. It has {listed(agents)}.")
    view = TaskView(run, fitting[0], agent, repeat)
    if repeat and not view.trials:
        raise ArenaError(f"There is no trial {repeat} of {agent or view.record.task} in the run.")
    return view
