"""`arena prove`"""

from typing import Annotated

import typer
from rich.console import Console

from arena_ls.cli import options as shared
from arena_ls.cli.jobs import observed, runner_options
from arena_ls.cli.warnings import print_warnings
from arena_ls.pack.bundled import pack_path
from arena_ls.pack.load import load_pack
from arena_ls.reports.terminal.run import print_proof
from arena_ls.runner.proof.proving import prove


def command(
    pack: shared.PackArgument,
    ablate: Annotated[
        bool, typer.Option("--ablate", help="Also find the reference's hunks that no judge misses.")
    ] = False,
    repo: shared.Repo = None,
    config: shared.Config = None,
    sandbox: shared.SandboxOption = None,
    allow_eval: shared.AllowEval = False,
    allow: shared.Allow = None,
    as_json: shared.JsonOption = False,
) -> None:
    """Show that doing nothing fails, every right solution passes and every wrong one fails."""
    pack_file = load_pack(pack_path(pack))
    options = runner_options(repo, config, sandbox, allow_eval, allow)
    print_warnings([pack_file], options)
    with observed() as observer:
        proof = prove(pack_file, options, observer, ablate=ablate)
    if as_json:
        shared.print_json(proof)
    else:
        print_proof(Console(), proof, pack_file)
    raise typer.Exit(0 if proof.proven else 1)
