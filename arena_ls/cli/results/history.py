"""`arena history`."""

from typing import Annotated

import typer

from arena_ls.cli.options import Config, JsonOption, OutputOption, Repo, print_json
from arena_ls.reports.terminal.history import print_history
from arena_ls.reports.terminal.text import Screen, make_console
from arena_ls.repository.location import locate
from arena_ls.results.history.summary import load_history
from arena_ls.results.store.runs import runs_folder


def command(
    everything: Annotated[
        bool, typer.Option("--all", help="Show every version of a task, not its latest three.")
    ] = False,
    output: OutputOption = None,
    repo: Repo = None,
    config: Config = None,
    as_json: JsonOption = False,
) -> None:
    """Sum up the runs so far: one row for each task, variant and set of settings."""
    runs = runs_folder(locate(None, repo=repo).home, output)
    history = load_history(runs)
    if as_json:
        without = {"rows": {"__all__": {"trend"}}}
        print_json(history.model_dump(mode="json", exclude=without))
        return

    console = make_console()
    if not history.rows:
        Screen(console).unbroken(f"No trials in {runs} yet. `arena run` makes some.", indent=0)
    print_history(console, history, everything=everything)
