"""`arena ui`."""

from contextlib import suppress
from typing import Annotated

import typer

from arena_ls.cli.options import Config, OutputOption, Repo
from arena_ls.errors import printable
from arena_ls.reports.html.serving import ReportServer
from arena_ls.repository.location import locate
from arena_ls.results.store.runs import runs_folder


def command(
    port: Annotated[
        int, typer.Option(min=0, max=65535, show_default=False, help="Default: a free one.")
    ] = 0,
    output: OutputOption = None,
    repo: Repo = None,
    config: Config = None,
) -> None:
    """Serve the history and each run's report, read-only, to this machine alone."""
    runs = runs_folder(locate(None, repo=repo).home, output)
    with ReportServer(runs, port) as server, suppress(KeyboardInterrupt):
        print(f"{server.address}\nServing {printable(str(runs))}. Ctrl-C stops.", flush=True)
        server.serve_forever()
