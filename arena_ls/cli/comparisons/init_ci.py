"""`arena init-ci`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from arena_ls.cli import options as shared
from arena_ls.cli.comparisons import question
from arena_ls.cli.comparisons.network import AllowHost, NetworkOption
from arena_ls.cli.jobs import load_packs, runner_options
from arena_ls.errors import ArenaError, printable
from arena_ls.integrations.github import workflow
from arena_ls.pack.bundled import CORE_PREFIX
from arena_ls.repository.location import top_level
from arena_ls.results.store.atomic import write_atomically
from arena_ls.runner.comparison.compare import check_request
from arena_ls.runner.consent import container_of
from arena_ls.runner.request import Comparison
from arena_ls.runner.trial.guards import places_of
from arena_ls.settings.project import load_settings


class Trigger(StrEnum):
    pull_request = "pull-request"
    weekly = "weekly"


def command(
    task: Annotated[
        list[str],
        typer.Option(metavar="PACK", help="A pack, a folder of packs or core:<id>. Repeatable."),
    ],
    agents: Annotated[list[str], typer.Option(metavar="A,B", help="As for `arena run`.")],
    repeat: question.Repeat = None,
    until_decided: question.UntilDecided = False,
    baseline: question.Baseline = None,
    margin: question.Margin = None,
    max_cost: Annotated[
        float | None,
        typer.Option(min=0, metavar="USD", help="Start no trial once this much has been spent."),
    ] = None,
    on: Annotated[
        list[Trigger] | None, typer.Option(help="What starts it, besides a click. Repeatable.")
    ] = None,
    install: Annotated[
        str | None,
        typer.Option(
            metavar="SOURCE",
            help="Where pip gets arena-ls. Default: the git address that this copy came from, "
            f"else the repository variable {workflow.SOURCE_VARIABLE}.",
        ),
    ] = None,
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Default: .github/workflows/arena.yml.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")] = False,
    repo: shared.Repo = None,
    config: shared.Config = None,
    network: NetworkOption = None,
    allow_host: AllowHost = None,
    allow_eval: shared.AllowEval = False,
    allow: shared.Allow = None,
) -> None:
    """Write a GitHub workflow that runs a comparison and publishes its reports."""
    if install is not None:
        workflow.check_source(install)
    options = runner_options(repo, config, None, allow_eval, allow)
    names = shared.agent_names(agents)
    packs = load_packs(task)
    request = Comparison(
        packs,
        names,
        options,
        until_decided=until_decided,
        baseline=baseline,
        margin=margin,
        network=network.value if network else "open",
        allowed_hosts=allow_host or (),
    )
    check_request(request)
    seal = request.guarded_options.seal
    home = places_of(packs[0], options).home
    root = top_level(home) or home
    file = output or root / ".github" / "workflows" / "arena.yml"
    if file.is_dir():
        raise ArenaError(f"{file} is a folder. Name the workflow's file in --output.")
    if (file.exists() or file.is_symlink()) and not force:
        raise ArenaError(f"{file} exists. Replace it with --force, or choose another --output.")

    given = [
        *(("--task", n if n.startswith(CORE_PREFIX) else _inside(root, Path(n))) for n in task),
        ("--agents", ",".join(names)),
        ("--repeat", repeat),
        ("--baseline", baseline),
        ("--margin", margin),
        ("--max-cost", max_cost),
        ("--repo", None if home == root else _inside(root, home)),
        ("--config", config and _inside(root, config)),
        ("--network", network and network.value),
        *(("--allow-host", host) for host in (seal.hosts if seal else ())),
        *(("--allow", program) for program in allow or ()),
    ]
    arguments: list[tuple[str, str | None]] = [(o, str(v)) for o, v in given if v is not None]
    arguments += [("--until-decided", None)] if until_decided else []
    arguments += [("--allow-eval", None)] if allow_eval else []
    needs = workflow.needs_of(names, load_settings(home, options.config))
    workflow.add_images(needs, filter(None, (container_of(each, options) for each in packs)))
    needs.by_hand += workflow.service_needs(each.pack for each in packs)
    source = install or workflow.installed_source()
    submodules = (root / ".gitmodules").is_file()
    text = workflow.workflow(
        arguments, needs, source=source, triggers=on or (), submodules=submodules
    )
    write_atomically(file, text.encode())
    _print_next_steps(file, source, needs)


def _inside(root: Path, path: Path) -> str:
    try:
        return path.resolve().relative_to(root).as_posix()
    except ValueError:
        raise ArenaError(
            f"{path} is outside the repository {root}, so CI would not have it. Move it there."
        ) from None


def _print_next_steps(file: Path, source: str | None, needs: workflow.Needs) -> None:
    steps = [f"Add the repository secret {name}." for name in needs.secrets] + needs.by_hand
    if not source:
        steps.insert(
            0,
            f"Set the repository variable {workflow.SOURCE_VARIABLE} to the git address of "
            "arena-ls, which is not on PyPI.",
        )
    steps.append("Commit the workflow and the packs, and start it under Actions > arena.")
    print(printable("\n".join([f"Wrote {file}. Next:", *(f"  - {step}" for step in steps)])))
