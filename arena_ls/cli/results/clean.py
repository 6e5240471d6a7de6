"""`arena clean`"""

from typing import Annotated

import typer
from rich.filesize import decimal

from arena_ls.cli import options as shared
from arena_ls.repository.location import locate
from arena_ls.results.store.runs import runs_folder
from arena_ls.runner.stored.cleaning import clean
from arena_ls.text.phrases import counted


def command(
    keep: Annotated[
        int, typer.Option(min=0, metavar="N", help="Leave the newest N runs whole.")
    ] = 1,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would go.")] = False,
    repo: shared.Repo = None,
    config: shared.Config = None,
    output: shared.OutputOption = None,
    as_json: shared.JsonOption = False,
) -> None:
    """Remove old runs' snapshots and raw output, caches, and what killed runs left behind.

    Verdicts, patches, traces and history stay. A run without its snapshot cannot be rerun.
    """
    runs = runs_folder(locate(None, repo=repo).home, output)
    cleaning = clean(runs, keep=keep, dry_run=dry_run)
    if as_json:
        shared.print_json({"runs": cleaning.runs, "freedBytes": cleaning.freed_bytes})
        return
    verb, can = ("Would free", "could") if dry_run else ("Freed", "can")
    old = f" and {counted(cleaning.runs, 'old run')}, which {can} no longer be rerun or rejudged"
    print(f"{verb} {decimal(cleaning.freed_bytes)} from caches{old if cleaning.runs else ''}.")
    if cleaning.abandoned_workspaces:
        folders = counted(cleaning.abandoned_workspaces, "folder")
        print(f"Removed {folders} that killed runs had left behind.")
