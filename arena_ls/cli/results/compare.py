"""`arena compare`."""

from typing import Annotated

import typer

from arena_ls.cli.options import Config, JsonOption, OutputOption, Repo, print_json
from arena_ls.reports.terminal.differences import print_differences
from arena_ls.reports.terminal.text import make_console
from arena_ls.repository.location import locate
from arena_ls.results.history.differences import compare_runs
from arena_ls.results.store.runs import find_run, runs_folder


def command(
    before: Annotated[
        str, typer.Argument(metavar="BEFORE", help="A run's folder, its id, or `latest`.")
    ],
    after: Annotated[
        str, typer.Argument(metavar="AFTER", help="The run to compare it with.")
    ] = "latest",
    everything: Annotated[bool, typer.Option("--all", help="Name every task.")] = False,
    output: OutputOption = None,
    repo: Repo = None,
    config: Config = None,
    as_json: JsonOption = False,
) -> None:
    """Show what differs between two runs, and how their results moved. It is exploratory."""
    runs = runs_folder(locate(None, repo=repo).home, output)
    found = compare_runs(find_run(before, runs), find_run(after, runs))
    if as_json:
        print_json(found)
    else:
        print_differences(make_console(), found, uncut=everything)
