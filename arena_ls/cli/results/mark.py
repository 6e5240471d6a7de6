"""`arena mark`"""

from pathlib import Path
from typing import Annotated

import typer

from arena_ls.cli import options as shared
from arena_ls.cli.results.apply import chosen_trial
from arena_ls.errors import ArenaError, printable
from arena_ls.repository.location import locate
from arena_ls.results.records.audit import Mark
from arena_ls.results.store.runs import find_run, runs_folder
from arena_ls.scaffold.marking import mark_trial
from arena_ls.text.ci_commands import inert_text


def command(
    run: shared.RunArgument,
    agent: Annotated[str, typer.Option(metavar="NAME", help="Whose answer to mark.")],
    task: shared.TrialTask = None,
    repeat: shared.TrialRepeat = None,
    right: Annotated[
        bool, typer.Option("--right", help="Add it to the pack's alternative solutions.")
    ] = False,
    wrong: Annotated[
        bool, typer.Option("--wrong", help="Add it to the pack's wrong solutions.")
    ] = False,
    pack: Annotated[
        Path | None, typer.Option("--pack", help="The pack's file, if it has moved since the run.")
    ] = None,
    repo: shared.Repo = None,
    config: shared.Config = None,
    output: shared.OutputOption = None,
    as_json: shared.JsonOption = False,
) -> None:
    """Say that an agent's answer is right or wrong, and add its patch to the pack."""
    if right == wrong:
        raise ArenaError("Give one of --right and --wrong.")
    mark: Mark = "right" if right else "wrong"
    stored = find_run(run, runs_folder(locate(None, repo=repo).home, output))
    record = stored.load()
    trial = chosen_trial(record, agent, task, repeat)
    marked = mark_trial(stored, record, trial, mark, pack)
    if as_json:
        which = trial.model_dump(include={"task", "agent", "repeat", "outcome"})
        files = {"pack": str(marked.pack), "solution": str(marked.solution)}
        said = {"mark": mark, "agrees": marked.agrees, "message": marked.message}
        shared.print_json({"runId": record.run_id, **which, **files, **said})
    else:
        advice = "`arena prove` shows whether the pack's judges agree."
        print(inert_text(printable(f"{marked.message}\n{advice}")))
