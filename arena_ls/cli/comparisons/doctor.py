"""`arena doctor`."""

from collections.abc import Sequence
from typing import Annotated

import typer
from rich.table import Table

from arena_ls.cli.jobs import load_packs
from arena_ls.cli.options import Config, JsonOption, Repo, SandboxOption, print_json
from arena_ls.errors import ArenaError
from arena_ls.execution.backends.container.engine import installed_engines
from arena_ls.execution.backends.selection import choose_backend
from arena_ls.reports.terminal.text import make_console, styled
from arena_ls.repository.git_version import OldGitError, installed_git
from arena_ls.results.records.variants import VariantRecord
from arena_ls.runner.request import Options
from arena_ls.runner.roster import check_agents, check_agents_for
from arena_ls.text.ci_commands import inert_text

_COLOURS = {"ready": "green", "unverified": "yellow", "missing": "dim", "blocked": "red"}


def command(
    agents: Annotated[
        str | None,
        typer.Option("--agents", metavar="A,B", help="Default: every CLI and every variant."),
    ] = None,
    probe_auth: Annotated[
        bool,
        typer.Option("--probe-auth", help="Try each login with one short prompt. Costs tokens."),
    ] = False,
    task: Annotated[
        str | None,
        typer.Option(
            "--task",
            metavar="PACK",
            help="Check them after this pack's setup, in its container, and try its services.",
        ),
    ] = None,
    repo: Repo = None,
    config: Config = None,
    sandbox: SandboxOption = None,
    as_json: JsonOption = False,
) -> None:
    """Check which agents are installed and logged in.

    The exit status is 1 if an agent named in --agents cannot run, and 2 if git is too old.
    """
    git = _git()
    names = [name.strip() for name in (agents or "").split(",") if name.strip()]
    options = Options(repo=repo, config=config, sandbox=sandbox.value if sandbox else None)
    backend = choose_backend(options.sandbox)
    with make_console(stderr=True).status(
        "Asking each agent's model" if probe_auth else "Checking the agents"
    ):
        if task:
            pack_file = load_packs([task])[0]
            records, image = check_agents_for(
                pack_file, names or None, options, probe_auth=probe_auth
            )
        else:
            records, image = check_agents(names or None, options, probe_auth=probe_auth), None
    isolation = {"active": backend.isolates, "note": backend.note}
    if image:
        where = f"Commands run in {image.name} ({image.short_id}), through {image.engine.title()}."
        isolation = {"active": True, "note": f"{where} {image.limits}"}
    if as_json:
        rows = [_row(record) for record in records]
        containers = {
            "engines": [engine.kind for engine in installed_engines()],
            "image": image and image.model_dump(mode="json"),
        }
        print_json({"agents": rows, "sandbox": isolation, "containers": containers, "git": git})
    else:
        _print(records, str(isolation["note"]))
        if git["problem"]:
            make_console().print(styled((git["problem"], "red")), soft_wrap=True)
    if names and any(record.preflight.state in ("missing", "blocked") for record in records):
        raise typer.Exit(1)


def _git() -> dict[str, str | None]:
    """The agents can be checked without git."""
    try:
        return {"version": installed_git().version, "problem": None}
    except OldGitError:
        raise
    except ArenaError as error:
        return {"version": None, "problem": str(error)}


def _row(record: VariantRecord) -> dict[str, object]:
    identity = {"agent": record.agent, "adapter": record.lock.adapter, "tier": record.tier}
    return identity | record.preflight.model_dump(mode="json")


def _print(records: Sequence[VariantRecord], sandbox_note: str) -> None:
    table = Table(box=None, pad_edge=False)
    for heading in ("Agent", "State", "Version"):
        table.add_column(heading, overflow="fold")
    table.add_column("Notes", overflow="fold", ratio=1)
    table.expand = True
    for record in sorted(records, key=lambda each: each.preflight.state == "missing"):
        preflight = record.preflight
        state = styled((preflight.state, _COLOURS[preflight.state]))
        table.add_row(
            styled(record.agent), state, styled(preflight.version or ""), styled(preflight.message)
        )
        if preflight.next_step:
            table.add_row("", "", "", styled((preflight.next_step, "cyan")))
        if preflight.state == "unverified":
            probe = f"`arena doctor --agents {record.agent} --probe-auth` tries it now."
            table.add_row("", "", "", styled((f"{probe} That costs a few tokens.", "cyan")))
    console = make_console()
    with console.capture() as laid_out:
        console.print(table)
    print(inert_text(laid_out.get()), end="")
    console.print(styled(sandbox_note), new_line_start=True, soft_wrap=True)
