"""`arena improve`"""

from enum import StrEnum
from typing import Annotated

import typer

from arena_ls.cli import options as shared
from arena_ls.cli.jobs import observed, runner_options
from arena_ls.pack.bundled import pack_path
from arena_ls.pack.load import load_pack
from arena_ls.reports.terminal.improvement import print_improvement
from arena_ls.reports.terminal.text import Screen, make_console
from arena_ls.runner.assistant import Assistant
from arena_ls.runner.consent import involved
from arena_ls.runner.events import Notice
from arena_ls.runner.trial.guards import places_of
from arena_ls.scaffold.improvement.improving import improve
from arena_ls.scaffold.improvement.planning import GOES, plan_improvement


class GoChoice(StrEnum):
    prompt = "prompt"
    tests = "tests"
    attempt = "attempt"


def command(
    pack: shared.PackArgument,
    assist: Annotated[str, typer.Option("--assist", metavar="AGENT", help="The agent to pay.")],
    only: Annotated[
        list[GoChoice] | None, typer.Option("--only", help="Just this go. May be repeated.")
    ] = None,
    rewrite_prompt: Annotated[
        bool, typer.Option("--rewrite-prompt", help="Also replace a prompt that is no draft.")
    ] = False,
    max_mutants: Annotated[
        int | None,
        typer.Option(
            min=0, help="The most mutants to try first. Default: those of the last proof."
        ),
    ] = None,
    max_cost: Annotated[
        float | None,
        typer.Option("--max-cost", min=0, metavar="USD", help="Start no go once this is spent."),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Say what would run and be spent, and stop.")
    ] = False,
    repo: shared.Repo = None,
    config: shared.Config = None,
    sandbox: shared.SandboxOption = None,
    allow_eval: shared.AllowEval = False,
    allow: shared.Allow = None,
    as_json: shared.JsonOption = False,
) -> None:
    """Have an agent draft a prompt and hidden tests, keep what passes the checks, and try it."""
    pack_file = load_pack(pack_path(pack))
    options = runner_options(repo, config, sandbox, allow_eval, allow)
    settings = options.settings(places_of(pack_file, options).home)
    assistant = Assistant(assist, settings, max_cost)
    plan = plan_improvement(
        pack_file,
        assist,
        options,
        only=[go for go in GOES if go in (only or ())],
        rewrite_prompt=rewrite_prompt,
        max_cost_usd=max_cost,
    )
    said = [plan.summary, *(f"{note} --rewrite-prompt replaces it." for note in plan.notes)]
    screen = Screen(make_console())
    if dry_run and as_json:
        return shared.print_json(plan)
    if dry_run:
        for line in [*said, *involved([pack_file], [assist], options)]:
            screen.say(line, indent=0)
        return None
    with observed() as observer:
        for line in [*said, *assistant.disclosure]:
            observer.tell(Notice(line))
        improvement = improve(
            pack_file, assistant, plan.goes, options, observer, most_mutants=max_mutants
        )
    if as_json:
        shared.print_json(improvement)
    else:
        print_improvement(screen, improvement)
    if improvement.cancelled:
        raise typer.Exit(2)
    raise typer.Exit(0 if improvement.proven and not improvement.problems else 1)
