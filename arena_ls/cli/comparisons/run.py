"""`arena run`"""

from collections.abc import Mapping
from typing import Annotated, get_args

import typer

from arena_ls.cli import options as shared
from arena_ls.cli.comparisons import question
from arena_ls.cli.comparisons.dry_run import print_new_run, print_rest
from arena_ls.cli.comparisons.network import AllowHost, NetworkOption
from arena_ls.cli.jobs import load_packs, observed, report_run, runner_options, stored_run
from arena_ls.cli.warnings import print_warnings
from arena_ls.errors import ArenaError
from arena_ls.execution.network.hosts import Allowlist
from arena_ls.results.design import UNTIL_DECIDED
from arena_ls.results.records.run import Run, ScoreMode
from arena_ls.runner.comparison.compare import compare
from arena_ls.runner.request import Comparison, Extension
from arena_ls.runner.stored.extending import continued
from arena_ls.runner.stored.replay import resume as resume_run
from arena_ls.runner.trial.guards import places_of

_MODES = get_args(ScoreMode)


def command(
    task: Annotated[
        list[str] | None,
        typer.Option(metavar="PACK", help="A pack, a folder of packs or core:<id>. Repeatable."),
    ] = None,
    agents: Annotated[
        list[str] | None,
        typer.Option(metavar="A,B", help="Built-in agents, variants from arena.toml, codex:MODEL."),
    ] = None,
    repeat: question.Repeat = None,
    until_decided: question.UntilDecided = False,
    baseline: question.Baseline = None,
    margin: question.Margin = None,
    retries: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="More attempts for a trial that failed.")
    ] = None,
    score_mode: Annotated[
        str | None, typer.Option(metavar="MODE", help=f"{', '.join(_MODES)}. Default: the first.")
    ] = None,
    max_concurrency: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Trials at once. Default: 1 per worker.")
    ] = None,
    agent_timeout: Annotated[
        int | None, typer.Option(min=1, metavar="MS", help="Default: 15 minutes.")
    ] = None,
    max_cost: Annotated[
        float | None,
        typer.Option(min=0, metavar="USD", help="Start no trial once this much has been spent."),
    ] = None,
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run the trials on a Dask scheduler.")
    ] = None,
    resume: Annotated[
        str | None, typer.Option(metavar="RUN", help="Run only what this run is missing.")
    ] = None,
    extend: Annotated[
        str | None,
        typer.Option(
            metavar="RUN", help="Add trials to a finished run. --repeat is the new total."
        ),
    ] = None,
    redo_unscored: Annotated[
        bool,
        typer.Option("--redo-unscored", help="With --resume: also what an outage or limit lost."),
    ] = False,
    dry_run: Annotated[
        bool,
        typer.Option(
            "--dry-run", help="Show what would run, its likely cost and what it can decide."
        ),
    ] = False,
    repo: shared.Repo = None,
    config: shared.Config = None,
    output: shared.OutputOption = None,
    sandbox: shared.SandboxOption = None,
    network: NetworkOption = None,
    allow_host: AllowHost = None,
    allow_eval: shared.AllowEval = False,
    allow: shared.Allow = None,
    as_json: shared.JsonOption = False,
) -> None:
    """Compare agents on one or more packs."""
    if score_mode not in (None, *_MODES):
        raise ArenaError(f"There is no score mode {score_mode}. Choose from: {', '.join(_MODES)}.")
    options = runner_options(repo, config, sandbox, allow_eval, allow)
    packs = load_packs(task or [])
    names = shared.agent_names(agents or [])
    given = {
        "repeat": repeat,
        "retries": retries,
        "score_mode": score_mode,
        "max_concurrency": max_concurrency,
        "agent_timeout_ms": agent_timeout,
        "max_cost_usd": max_cost,
        "cluster": cluster,
        "until_decided": until_decided or None,
        "baseline": baseline,
        "margin": margin,
        "network": network and network.value,
        "allowed_hosts": Allowlist.of(allow_host).hosts if allow_host else None,
    }
    settings = {name: value for name, value in given.items() if value is not None}
    if resume is not None and extend is not None:
        raise ArenaError("--resume finishes a run and --extend adds to one. Give only one of them.")
    if (earlier := extend if resume is None else resume) is not None:
        extension = None
        if extend is not None:
            if repeat is None:
                raise ArenaError("--extend needs --repeat N, the new total of trials per variant.")
            extension = Extension(repeat, until_decided)
        home = places_of(packs[0], options).home if packs else repo
        stored = stored_run(earlier, home, output)
        run = stored.load()
        changes = _settings_for_going_on(run, names, settings, extending=extension is not None)
        if dry_run:
            run = continued(stored, run, changes, extension)
            print_rest(stored, run, options, redo_unscored=redo_unscored, as_json=as_json)
            return
        with observed(brief=True) as observer:
            resume_run(
                stored,
                packs,
                changes,
                options,
                observer,
                redo_unscored=redo_unscored,
                extension=extension,
            )
    elif redo_unscored:
        raise ArenaError("--redo-unscored goes with --resume RUN.")
    elif not packs:
        raise ArenaError("Name a pack with --task, such as --task core:failing-test-fix.")
    elif not names:
        raise ArenaError("Name the agents with --agents, such as --agents demo-fast,demo-thorough.")
    else:
        request = Comparison(packs, names, options, output, **settings)  # type: ignore[arg-type]
        print_warnings(packs, options)
        if dry_run:
            print_new_run(request, as_json=as_json)
            return
        with observed(brief=True) as observer:
            stored = compare(request, observer)
    report_run(stored, as_json=as_json)


def _settings_for_going_on(
    run: Run, agents: list[str], given: Mapping[str, object], *, extending: bool
) -> dict[str, object]:
    """The spending limit and the cluster may change; all else would make another experiment."""
    theirs = [variant.agent for variant in run.variants]
    if agents and sorted(agents) != sorted(theirs):
        raise ArenaError(f"The run's variants are {','.join(theirs)}. Leave out --agents.")
    free = ("max_cost_usd", "cluster")
    extended = ("repeat", "until_decided")
    stored = dict(run.settings) | {
        "until_decided": run.design.stopping_rule == UNTIL_DECIDED,
        "baseline": run.design.baseline,
        "margin": run.design.margin,
    }
    for name, value in given.items():
        if name in free or (extending and name in extended) or value == stored[name]:
            continue
        way_out = "add to it with --extend" if name in extended else "start a new run"
        was = "not set" if stored[name] is None else stored[name]
        problem = f"The run's {name.replace('_', ' ')} is {was}, and cannot change to {value}"
        if name == "allowed_hosts":
            hosts = ", ".join(run.settings.allowed_hosts) or "none"
            problem = f"The run's allowed hosts are {hosts}, and cannot change"
        if name == "until_decided":
            problem = "The run has a fixed size, and cannot change to --until-decided"
        raise ArenaError(
            f"{problem} on {'extending' if extending else 'resuming'}. "
            f"Leave the option out, or {way_out}."
        )
    return {name: given[name] for name in free if name in given}
