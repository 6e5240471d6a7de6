"""`arena apply`"""

from typing import Annotated

import typer

from arena_ls.cli import options as shared
from arena_ls.errors import ArenaError, printable
from arena_ls.reports.view.application import summary
from arena_ls.repository.location import locate
from arena_ls.results.records.run import Run, Trial
from arena_ls.results.store.runs import find_run, runs_folder
from arena_ls.results.wording import trial_result
from arena_ls.runner.stored.applying import Include, carry_out, plan_application
from arena_ls.text.ci_commands import inert_text
from arena_ls.text.phrases import listed


def command(
    run: shared.RunArgument,
    agent: Annotated[str, typer.Option(metavar="NAME", help="Whose patch to apply.")],
    task: shared.TrialTask = None,
    repeat: shared.TrialRepeat = None,
    new_tests: Annotated[
        bool, typer.Option("--new-tests", help="Also add its new tests, which were not judged.")
    ] = False,
    unjudged: Annotated[
        bool, typer.Option("--unjudged", help="Also apply every edit that was not judged.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Say what would happen, and change nothing.")
    ] = False,
    repo: shared.Repo = None,
    config: shared.Config = None,
    output: shared.OutputOption = None,
    as_json: shared.JsonOption = False,
) -> None:
    """Apply an agent's judged edits to the working tree. A conflict changes nothing."""
    home = locate(None, repo=repo).home
    stored = find_run(run, runs_folder(home, output))
    record = stored.load()
    trial = chosen_trial(record, agent, task, repeat)
    include: Include = "all" if unjudged else "new-tests" if new_tests else "judged"
    application = plan_application(stored, record, trial, include, home if repo else None)
    if not dry_run:
        carry_out(application)
    result = summary(application, done=not dry_run)
    if as_json:
        which = trial.model_dump(include={"task", "agent", "repeat", "outcome"})
        place = {"runId": record.run_id, "repository": str(application.tree)}
        shared.print_json({**place, **which, "dryRun": dry_run, **result})
    else:
        lines = [result["message"], *map(_file_line, result["files"])]
        if application.steps and application.tree != home:
            lines.append(f"These files are in {application.tree}.")
        if application.unjudged and not application.conflicts:
            tests = ", or --new-tests for the new tests alone" if application.new_tests else ""
            lines.append(f"Add --unjudged for what was left out{tests}.")
        if dry_run and application.steps:
            lines.append("This was a dry run, so nothing was changed.")
        print(inert_text("\n".join(map(printable, lines))))
    raise typer.Exit(1 if application.conflicts else 0)


def _file_line(file: dict[str, object]) -> str:
    change = "merged" if file["merged"] else file["change"]
    return f"  {change:<9}{file['path']}{' (binary)' if file['binary'] else ''}"


def chosen_trial(run: Run, agent: str, task: str | None, repeat: int | None) -> Trial:
    trials = run.trials
    if not trials:
        raise ArenaError(f"The run {run.run_id} has no trials.")
    for field, wanted in (("agent", agent), ("task", task), ("repeat", repeat)):
        known = list(dict.fromkeys(getattr(trial, field) for trial in trials))
        if wanted is not None and wanted not in known:
            only = listed(list(map(str, known)))
            raise ArenaError(f"No trial has the {field} {wanted}. The run has {only}.")
        if wanted is None and field == "task" and len(known) > 1:
            raise ArenaError(f"The run has the tasks {listed(known)}. Choose one with --task.")
        trials = [trial for trial in trials if wanted in (None, getattr(trial, field))]
    if len({(trial.patch_hash, *trial.changed_files) for trial in trials}) > 1:
        each = ", ".join(f"{trial.repeat} ({trial_result(trial)})" for trial in trials)
        raise ArenaError(f"{agent}'s patches differ. Choose one with --repeat: {each}.")
    return trials[0]
