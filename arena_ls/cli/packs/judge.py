"""`arena judge`"""

from typing import Annotated

import typer
from rich.console import Console

from arena_ls.cli import options as shared
from arena_ls.cli.jobs import observed, runner_options
from arena_ls.pack.bundled import pack_path
from arena_ls.pack.load import load_pack
from arena_ls.reports.terminal.run import print_judgement
from arena_ls.runner.proof.working_tree import judge_working_tree


def command(
    pack: shared.PackArgument,
    judge_id: Annotated[
        str | None, typer.Option("--id", metavar="JUDGE", help="Run only this judge.")
    ] = None,
    repo: shared.Repo = None,
    config: shared.Config = None,
    sandbox: shared.SandboxOption = None,
    allow_eval: shared.AllowEval = False,
    allow: shared.Allow = None,
    as_json: shared.JsonOption = False,
) -> None:
    """Run a pack's judges on a copy of the working tree, with the hidden files added."""
    pack_file = load_pack(pack_path(pack))
    options = runner_options(repo, config, sandbox, allow_eval, allow)
    with observed() as observer:
        judgement = judge_working_tree(pack_file, options, observer, judge_id=judge_id)
    if as_json:
        shared.print_json(judgement)
    else:
        print_judgement(Console(), judgement, pack_file)
    verdicts = {result.verdict for result in judgement.judges}
    if "failed" in verdicts:
        raise typer.Exit(1)
    raise typer.Exit(2 if "error" in verdicts or "passed" not in verdicts else 0)
