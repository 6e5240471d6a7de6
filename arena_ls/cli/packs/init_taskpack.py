"""`arena init-taskpack`"""

import shlex
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from arena_ls.cli import options as shared
from arena_ls.cli.jobs import observed, runner_options
from arena_ls.errors import ArenaError
from arena_ls.pack.containers.source import ContainerSource
from arena_ls.reports.terminal.improvement import print_improvement
from arena_ls.reports.terminal.text import QUIET, Screen, make_console
from arena_ls.repository.location import locate
from arena_ls.repository.snapshots.container_files import USUAL_PLACES
from arena_ls.runner.events import Notice
from arena_ls.runner.trial.pool import TestbedPool
from arena_ls.scaffold.commits.assistance import Assistance
from arena_ls.scaffold.commits.from_commit import pack_from_commit
from arena_ls.scaffold.container import chosen_container, devcontainers
from arena_ls.scaffold.from_goal import pack_from_goal
from arena_ls.scaffold.templates import TEMPLATES, pack_from_template
from arena_ls.scaffold.writing import Scaffolded
from arena_ls.text.phrases import some_of

TestCommand = Annotated[
    str | None,
    typer.Option("--test-command", metavar="CMD", help="Run the tests with this, not a guess."),
]
SetupTimeout = Annotated[
    int | None,
    typer.Option(
        "--setup-timeout", min=1, metavar="MS", help="For each setup step. Default: 5 minutes."
    ),
]
Assist = Annotated[
    str | None,
    typer.Option(
        "--assist",
        metavar="AGENT",
        help="Pay this agent to improve each pack, and for a setup if a commit does not build.",
    ),
]
SetupOnly = Annotated[
    bool, typer.Option("--setup-only", help="With --assist: ask only for setups.")
]
MaxCost = Annotated[
    float | None,
    typer.Option(
        "--max-cost", min=0, metavar="USD", help="With --assist: stop once this much is spent."
    ),
]
Devcontainer = Annotated[
    bool, typer.Option("--devcontainer", help="Run in the repository's devcontainer.")
]
DevcontainerFile = Annotated[
    str | None,
    typer.Option(
        "--devcontainer-file", metavar="PATH", help="Run in this one, from the repository's root."
    ),
]
Dockerfile = Annotated[
    str | None,
    typer.Option(
        "--dockerfile", metavar="PATH", help="Run in what this builds, from the repository's root."
    ),
]
Image = Annotated[str | None, typer.Option("--image", metavar="NAME", help="Run in this image.")]
Force = Annotated[bool, typer.Option("--force", help="Replace a pack that exists.")]


def command(
    from_commit: Annotated[
        str | None,
        typer.Option("--from-commit", metavar="REV", help="A commit that changed code and tests."),
    ] = None,
    goal: Annotated[
        str | None, typer.Option("--goal", metavar="TEXT", help="What the agent is to do.")
    ] = None,
    expect: Annotated[
        list[str] | None,
        typer.Option(
            "--expect", metavar="GLOB", help="With --goal: where the changes belong. Takes a list."
        ),
    ] = None,
    template: Annotated[
        str | None, typer.Option("--template", metavar="NAME", help=f"{', '.join(TEMPLATES)}.")
    ] = None,
    output: Annotated[
        Path, typer.Option("--output", metavar="FILE", help="The pack to write.")
    ] = Path("task.taskpack.yaml"),
    test_command: TestCommand = None,
    setup_timeout: SetupTimeout = None,
    devcontainer: Devcontainer = False,
    devcontainer_file: DevcontainerFile = None,
    dockerfile: Dockerfile = None,
    image: Image = None,
    assist: Assist = None,
    setup_only: SetupOnly = False,
    max_cost: MaxCost = None,
    force: Force = False,
    repo: shared.Repo = None,
    config: shared.Config = None,
    sandbox: shared.SandboxOption = None,
    allow_eval: shared.AllowEval = False,
    allow: shared.Allow = None,
    as_json: shared.JsonOption = False,
) -> None:
    """Make a pack from a commit, a goal or a template."""
    if [from_commit, goal, template].count(None) != 2:
        raise ArenaError(
            "Give exactly one of --from-commit REV, --goal TEXT and --template NAME "
            f"({', '.join(TEMPLATES)})."
        )
    if expect and goal is None:
        raise ArenaError("--expect goes with --goal. Otherwise, edit expectedChangedPaths.")
    if setup_timeout and from_commit is None:
        raise ArenaError("--setup-timeout goes with --from-commit. Otherwise, set `timeoutMs`.")
    if (devcontainer or devcontainer_file or dockerfile or image) and from_commit is None:
        raise ArenaError("A container goes with --from-commit. Otherwise, set `container`.")
    if assist is not None and from_commit is None:
        raise ArenaError("--assist goes with --from-commit.")
    if assist is None and (setup_only or max_cost is not None):
        raise ArenaError("--max-cost and --setup-only go with --assist.")
    options = runner_options(repo, config, sandbox, allow_eval, allow)
    home = locate(None, repo=repo).home
    container = container_option(home, devcontainer, devcontainer_file, dockerfile, image)
    assistance = (
        None
        if assist is None
        else Assistance(assist, home, options, max_cost, setup_only=setup_only)
    )
    if from_commit is not None:
        with observed() as observer, closing(TestbedPool()) as pool:
            for line in [*assistance.announcement, *assistance.forecast] if assistance else ():
                observer.tell(Notice(line))
            made = pack_from_commit(
                home,
                from_commit,
                output,
                options,
                observer,
                test_command=test_command,
                setup_timeout_ms=setup_timeout,
                force=force,
                assistance=assistance,
                pool=pool,
                container=container,
            )
            made = assistance.improve(made, options, observer, pool) if assistance else made
    elif goal is not None:
        made = pack_from_goal(
            home,
            goal,
            expect or [],
            output,
            test_command=test_command,
            force=force,
            options=options,
        )
    else:
        made = pack_from_template(
            home, template or "", output, test_command=test_command, force=force, options=options
        )
    if as_json:
        proven = from_commit is not None
        facts: dict[str, object] = {"proven": proven, "warnings": made.warnings}
        if assistance:
            facts["assist"] = {"questions": assistance.questions, "costUsd": assistance.cost.usd}
            facts["improvement"] = made.improvement and made.improvement.model_dump(mode="json")
        shared.print_json({"path": str(made.path), **facts})
    else:
        _report(made, home, is_drafted=from_commit is not None)


def container_option(
    home: Path, usual: bool, devcontainer: str | None, dockerfile: str | None, image: str | None
) -> ContainerSource | None:
    if usual and devcontainer is None:
        found = devcontainers(home)
        if not found:
            raise ArenaError(f"{home} has no {' or '.join(USUAL_PLACES)}, or git ignores it.")
        if found[1:] and found[0] not in USUAL_PLACES:
            raise ArenaError(f"Give --devcontainer-file one of these: {some_of(found, 10)}.")
        devcontainer = found[0]
    return chosen_container(home, image=image, dockerfile=dockerfile, devcontainer=devcontainer)


def run_command(task: Path, home: Path, agents: str) -> str:
    """What runs the pack from here."""
    place = [] if locate(task).home == home else ["--repo", str(home)]
    return shlex.join(["arena", "run", *place, "--task", str(task), "--agents", agents])


def _report(made: Scaffolded, home: Path, *, is_drafted: bool) -> None:
    screen = Screen(make_console())
    screen.unbroken(screen.mark("passed"), " Wrote ", (str(made.path), "bold"), indent=0)
    if made.summary:
        screen.say(made.summary)
    for warning in made.warnings:
        screen.say(warning, mark="caveat")
    if made.improvement:
        print_improvement(screen, made.improvement)
    screen.gap()
    step = "Review the prompt, which is a draft. Then" if is_drafted else "Then"
    screen.say((f"{step} try the pack with scripted agents:", QUIET), indent=0)
    agents = "noop,reference" if is_drafted else "demo-fast,demo-thorough"
    screen.unbroken(run_command(made.path, home, agents))
