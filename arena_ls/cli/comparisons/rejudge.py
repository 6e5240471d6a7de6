"""`arena rejudge`"""

from typing import Annotated

import typer

from arena_ls.cli import options as shared
from arena_ls.cli.jobs import load_packs, observed, report_run, runner_options, stored_run
from arena_ls.runner.stored.rejudging import rejudge


def command(
    run: shared.RunArgument,
    task: Annotated[
        list[str] | None,
        typer.Option(metavar="PACK", help="Where the pack is now, if it has moved. Repeatable."),
    ] = None,
    repo: shared.Repo = None,
    config: shared.Config = None,
    output: shared.OutputOption = None,
    sandbox: shared.SandboxOption = None,
    allow_eval: shared.AllowEval = False,
    allow: shared.Allow = None,
    as_json: shared.JsonOption = False,
) -> None:
    """Judge a run's patches with the pack as it is now, as a new run. No agent is called."""
    stored = stored_run(run, repo, output)
    runs = output.resolve() if output else stored.folder.parent
    packs = load_packs(task or [])
    options = runner_options(repo, config, sandbox, allow_eval, allow)
    with observed(brief=True) as observer:
        rejudged = rejudge(stored, packs, runs, options, observer)
    report_run(rejudged, as_json=as_json)
