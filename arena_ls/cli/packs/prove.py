"""`arena prove`"""

from typing import Annotated

import typer
from rich.console import Console

from arena_ls.cli import options as shared
from arena_ls.cli.jobs import observed, runner_options
from arena_ls.cli.warnings import print_warnings
from arena_ls.errors import ArenaError
from arena_ls.pack.bundled import pack_path
from arena_ls.pack.load import load_pack
from arena_ls.pack.model import PackFile
from arena_ls.reports.terminal.run import print_proof
from arena_ls.repository.location import locate
from arena_ls.results.records.proofs import stored_survivor
from arena_ls.runner.proof.proving import prove
from arena_ls.runner.request import Options
from arena_ls.scaffold.additions import add_survivor, dismiss_survivor


def command(
    pack: shared.PackArgument,
    ablate: Annotated[
        bool, typer.Option("--ablate", help="Also find the reference's hunks that no judge misses.")
    ] = False,
    mutate: Annotated[
        bool,
        typer.Option("--mutate", help="Also find small breaks of the reference that still pass."),
    ] = False,
    max_mutants: Annotated[
        int | None,
        typer.Option(min=1, help="The most mutants to try. Default: 24, or 10 with over 50 tests."),
    ] = None,
    save: Annotated[
        list[str] | None,
        typer.Option(metavar="ID", help="First make this surviving mutant a wrong solution."),
    ] = None,
    dismiss: Annotated[
        list[str] | None,
        typer.Option(metavar="ID", help="First note in the pack that this survivor is harmless."),
    ] = None,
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
    if save or dismiss:
        pack_file = _settled(pack_file, options, save or [], dismiss or [])
    print_warnings([pack_file], options)
    with observed() as observer:
        proof = prove(
            pack_file,
            options,
            observer,
            ablate=ablate,
            mutate=mutate or max_mutants is not None,
            most_mutants=max_mutants,
        )
    if as_json:
        shared.print_json(proof)
    else:
        print_proof(Console(), proof, pack_file)
    raise typer.Exit(0 if proof.proven else 1)


def _settled(
    pack_file: PackFile, options: Options, save: list[str], dismiss: list[str]
) -> PackFile:
    if both := sorted({*save} & {*dismiss}):
        raise ArenaError(f"The mutant {both[0]} cannot be both wrong and harmless.")
    home = locate(pack_file.path, repo=options.repo, cwd=options.cwd).home
    found = {name: stored_survivor(home, pack_file.pack.id, name) for name in [*save, *dismiss]}
    for name in save:
        add_survivor(pack_file.path, found[name])
    for name in dismiss:
        dismiss_survivor(pack_file.path, found[name])
    return load_pack(pack_file.path)
