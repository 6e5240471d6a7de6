"""`arena mine`"""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from arena_ls.cli import options as shared
from arena_ls.cli.jobs import observed, runner_options
from arena_ls.cli.packs.init_taskpack import (
    Assist,
    Devcontainer,
    DevcontainerFile,
    Dockerfile,
    Force,
    Image,
    MaxCost,
    SetupOnly,
    SetupTimeout,
    TestCommand,
    container_option,
    run_command,
)
from arena_ls.errors import ArenaError
from arena_ls.reports.terminal.improvement import print_improvement
from arena_ls.reports.terminal.text import QUIET, Piece, Screen, header, make_console
from arena_ls.repository.history import log
from arena_ls.repository.location import locate
from arena_ls.results import wording
from arena_ls.results.records.strength import Strength
from arena_ls.runner.events import Notice
from arena_ls.scaffold.commits.assistance import Assistance
from arena_ls.scaffold.detection import check_test_command
from arena_ls.scaffold.mining.building import (
    DEFAULT_FOLDER,
    DEFAULT_MUTANTS,
    MiningRequest,
    build_packs,
)
from arena_ls.scaffold.mining.candidates import DEFAULT_DEPTH, Candidate, candidates, is_shallow
from arena_ls.scaffold.mining.results import BuildResult, MiningResult
from arena_ls.text.phrases import counted, shortened

_SHOWN = 20
_SHALLOW = "This clone is shallow; `git fetch --unshallow` gives more."


def command(
    build: Annotated[
        int | None,
        typer.Option("--build", metavar="N", min=1, help="Make N new proven packs, best first."),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", metavar="DIR", help="Default: taskpacks in the repository."),
    ] = None,
    depth: Annotated[
        int, typer.Option("--depth", metavar="N", min=1, help="How many commits to look through.")
    ] = DEFAULT_DEPTH,
    test_command: TestCommand = None,
    setup_timeout: SetupTimeout = None,
    max_concurrency: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Commits at once. Default: 1 per core, up to 4."),
    ] = None,
    max_mutants: Annotated[
        int, typer.Option(min=0, metavar="N", help="Mutants to try on each pack, to rank them.")
    ] = DEFAULT_MUTANTS,
    retry: Annotated[
        bool, typer.Option("--retry", help="Also try the commits that were refused earlier.")
    ] = False,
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
    """Rank the commits that would make good packs, and build the best of them."""
    if max_cost is not None and assist is None:
        raise ArenaError("--max-cost goes with --assist. Without it, mining pays no agent.")
    if setup_only and assist is None:
        raise ArenaError("--setup-only goes with --assist.")
    if not build and (assist is not None or retry):
        raise ArenaError("--assist and --retry go with --build N.")
    home = locate(None, repo=repo).home
    options = runner_options(repo, config, sandbox, allow_eval, allow)
    container = container_option(home, devcontainer, devcontainer_file, dockerfile, image)
    if not build:
        if test_command is not None:
            check_test_command(test_command, options)
        _list(home, depth, as_json=as_json)
        return
    folder = output or home / DEFAULT_FOLDER
    if folder.is_file():
        raise ArenaError(f"{folder} is a file. With --output, name a folder for the packs.")
    assistance = (
        None
        if assist is None
        else Assistance(assist, home, options, max_cost, setup_only=setup_only)
    )
    request = MiningRequest(
        home,
        folder,
        build,
        options,
        depth=depth,
        max_concurrency=max_concurrency,
        test_command=test_command,
        setup_timeout_ms=setup_timeout,
        most_mutants=max_mutants,
        force=force,
        retry=retry,
        assistant=assist,
        assistance=assistance,
        container=container,
    )
    with observed() as observer:
        for line in [*assistance.announcement, *assistance.forecast] if assistance else ():
            observer.tell(Notice(line))
        result = build_packs(request, observer)
    if as_json:
        shared.print_json(_result_json(result, assistance))
    elif result.candidates:
        _print_result(Screen(make_console()), result, request)
    else:
        _print_candidates(Screen(make_console()), [], shallow=is_shallow(home))
    has_pack = result.packs or any(each.reason != "refused-earlier" for each in result.skipped)
    raise typer.Exit(2 if result.ending == "cancelled" else 0 if has_pack else 1)


def _list(home: Path, depth: int, *, as_json: bool) -> None:
    found = candidates(home, depth=depth)
    if as_json:
        shared.print_json({"candidates": list(map(_candidate_json, found)), "tried": []})
    else:
        _print_candidates(Screen(make_console()), found, shallow=is_shallow(home))


def _print_candidates(screen: Screen, found: Sequence[Candidate], *, shallow: bool) -> None:
    if found:
        rows: list[list[Piece]] = [
            [
                each.commit[:7],
                (each.date, QUIET),
                f"{each.source_lines:,} in {len(each.sources)}",
                f"{each.test_lines:,} in {len(each.tests)}",
                shortened(each.subject, max(screen.width - 44, 20)),
            ]
            for each in found[:_SHOWN]
        ]
        screen.table(
            [header("commit", "date", "source", "tests", "subject"), *rows], "<<>><", indent=0
        )
        screen.gap()
        more = f"; these are the best {_SHOWN}" if found[_SHOWN:] else ""
        screen.say(f"{counted(len(found), 'candidate')}{more}. Sizes are lines in files.", indent=0)
        screen.say(("Nothing was run. To make one pack, or five:", QUIET), indent=0)
        screen.unbroken(f"arena init-taskpack --from-commit {found[0].commit[:7]}")
        screen.unbroken("arena mine --build 5")
    else:
        screen.say("No candidates: no commit changes both code and tests.", indent=0)
    if shallow:
        screen.say(_SHALLOW, mark="caveat", indent=0)


def _print_result(screen: Screen, result: MiningResult, request: MiningRequest) -> None:
    for outcome in result.ranked:
        screen.heading(outcome.candidate.commit[:7], outcome.candidate.subject)
        if outcome.made:
            screen.unbroken(screen.mark("passed"), f" {outcome.made.path}")
            screen.say(outcome.message, indent=4)
            for warning in outcome.made.warnings:
                screen.say(warning, mark="caveat")
            if outcome.made.improvement:
                print_improvement(screen, outcome.made.improvement)
        else:
            cause, _, details = outcome.message.partition("\n")
            screen.say(cause, mark="failed")
            screen.quote(details, indent=4, most=12)
    if result.packs:
        screen.gap()
        screen.say(("Review the prompts, which are drafts. Then try the packs:", QUIET), indent=0)
        screen.unbroken(run_command(request.folder, request.repo, "noop,reference"))
    screen.heading(result.headline)
    for line in result.reasons:
        screen.say(line)
    if any(each.reason == "refused-earlier" for each in result.skipped):
        screen.say(("If you have mended the cause, --retry tries the refused again.", QUIET))
    if assistance := request.assistance:
        asked = counted(assistance.questions, "question")
        screen.say(f"{request.assistant}: {asked}, cost {wording.cost(assistance.cost)}.")
    if result.shortfall:
        screen.say(" ".join([result.shortfall, *_ways_on(result, request)]), mark="caveat")


def _ways_on(result: MiningResult, request: MiningRequest) -> list[str]:
    if result.ending != "no-more-candidates":
        return [f"To go on, repeat the command with --build {result.missing}."]
    ways = {
        "A higher --depth looks further back.": bool(
            log(request.repo, "-1", f"--skip={request.depth}")
        ),
        _SHALLOW: is_shallow(request.repo),
    }
    return [way for way, helps in ways.items() if helps]


def _result_json(result: MiningResult, assistance: Assistance | None) -> dict[str, Any]:
    # Programs look in `tried` for the packs that exist.
    listed = [*result.tried, *(each for each in result.skipped if each.reason == "exists")]
    listed.sort(key=lambda each: result.candidates.index(each.candidate))
    document: dict[str, Any] = {
        "candidates": list(map(_candidate_json, result.candidates)),
        "tried": list(map(_outcome_json, listed)),
        "skipped": [_outcome_json(each) for each in result.skipped if each.reason != "exists"],
        "packs": [str(made.path) for made in result.packs],
        "ending": result.ending,
    }
    if assistance:
        document["assist"] = {"questions": assistance.questions, "costUsd": assistance.cost.usd}
    return document


def _candidate_json(candidate: Candidate) -> dict[str, Any]:
    return {
        "commit": candidate.commit,
        "subject": candidate.subject,
        "date": candidate.date,
        "sourceFiles": candidate.sources,
        "testFiles": candidate.tests,
        "sourceLines": candidate.source_lines,
        "testLines": candidate.test_lines,
    }


def _outcome_json(outcome: BuildResult) -> dict[str, Any]:
    made = outcome.made
    improvement = made.improvement if made else None
    return {
        "commit": outcome.candidate.commit,
        "proven": made is not None,
        "path": str(made.path) if made else None,
        "reason": outcome.reason,
        "message": outcome.message,
        "warnings": made.warnings if made else [],
        "strength": outcome.strength and _strength_json(outcome.strength),
        "improvement": improvement and improvement.model_dump(mode="json", exclude={"diff"}),
    }


def _strength_json(strength: Strength) -> dict[str, Any]:
    """Without the survivors' patches, which would give the answer away if this were saved."""
    survivors = [s.model_dump(include={"id", "path", "line", "change"}) for s in strength.survivors]
    return {"mutants": strength.mutants, "possible": strength.possible, "survivors": survivors}
