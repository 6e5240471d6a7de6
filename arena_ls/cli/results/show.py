"""`arena show`."""

from typing import Annotated

import typer

from arena_ls.cli.options import Config, JsonOption, OutputOption, Repo, RunArgument, print_json
from arena_ls.reports.terminal.run import print_run
from arena_ls.reports.terminal.text import make_console
from arena_ls.repository.location import locate
from arena_ls.results.store.runs import find_run, runs_folder


def command(
    run: RunArgument = "latest",
    everything: Annotated[
        bool, typer.Option("--all", help="Show every trial, and cut no evidence, diff or trace.")
    ] = False,
    output: OutputOption = None,
    repo: Repo = None,
    config: Config = None,
    as_json: JsonOption = False,
) -> None:
    """Show a run: its verdict and caveats, failed judges, diffs, traces and scores."""
    stored = find_run(run, runs_folder(locate(None, repo=repo).home, output))
    record = stored.load()
    if as_json:
        print_json(record)
        return

    print_run(make_console(), record, stored, "everything" if everything else "full")
