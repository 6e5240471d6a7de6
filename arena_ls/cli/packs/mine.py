"""`arena mine`"""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import typer

from arena_ls.cli import options as shared
from arena_ls.cli.jobs import observed, runner_options
from arena_ls.cli.packs.init_taskpack import Force, SetupTimeout, TestCommand, run_command
from arena_ls.errors import ArenaError, CancelledError
from arena_ls.reports.terminal.text import QUIET, Piece, Screen, header, make_console
from arena_ls.repository.location import locate
from arena_ls.runner.events import Event, Observer, Stage
from arena_ls.scaffold.detection import check_test_command
from arena_ls.scaffold.mining.building import BuildResult, build_packs
from arena_ls.scaffold.mining.candidates import DEFAULT_DEPTH, Candidate, candidates, is_shallow
from arena_ls.text.phrases import counted, shortened

_SHOWN = 20
_BAR_WIDTH = 12


def command(
    build: Annotated[
        int | None,
        typer.Option("--build", metavar="N", min=1, help="Make and prove packs from the best N."),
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
    force: Force = False,
    repo: shared.Repo = None,
    config: shared.Config = None,
    sandbox: shared.SandboxOption = None,
    allow_eval: shared.AllowEval = False,
    allow: shared.Allow = None,
    as_json: shared.JsonOption = False,
) -> None:
    """Rank the commits that would make good packs, and build the best of them."""
    home = locate(None, repo=repo).home
    options = runner_options(repo, config, sandbox, allow_eval, allow)
    folder = output or home / "taskpacks"
    if test_command is not None:
        check_test_command(test_command, options)
    if build and folder.is_file():
        raise ArenaError(f"{folder} is a file. With --output, name a folder for the packs.")
    found = candidates(home, depth=depth)
    chosen = found[: build or 0]
    outcomes: list[BuildResult] = []
    # After Ctrl-C, the packs that were made are still reported.
    with observed() as plain, suppress(CancelledError):
        observer = _with_bar(plain, outcomes, len(chosen))
        for outcome in build_packs(
            home,
            chosen,
            folder,
            options,
            observer,
            test_command=test_command,
            setup_timeout_ms=setup_timeout,
            force=force,
        ):
            outcomes.append(outcome)
    is_cancelled = len(outcomes) < len(chosen)
    if is_cancelled and not outcomes:
        raise CancelledError
    screen = Screen(make_console())
    if as_json:
        listing = {"candidates": list(map(_candidate_json, found))}
        shared.print_json({**listing, "tried": list(map(_outcome_json, outcomes))})
    elif outcomes:
        _print_yield(screen, len(found), outcomes, run_command(folder, home, "noop,reference"))
    else:
        _print_candidates(screen, found, shallow=is_shallow(home))
    has_pack = any(each.made or each.reason == "exists" for each in outcomes)
    raise typer.Exit(2 if is_cancelled else 1 if build and not has_pack else 0)


def _with_bar(observer: Observer, outcomes: Sequence[BuildResult], total: int) -> Observer:
    """Puts a bar before each stage. It follows `outcomes` as that grows."""

    def tell(event: Event) -> None:
        if isinstance(event, Stage):
            done, proven = len(outcomes), sum(each.made is not None for each in outcomes)
            bar = ("#" * (_BAR_WIDTH * done // total)).ljust(_BAR_WIDTH, "-")
            event = Stage(f"[{bar}] {done}/{total} tried, {proven} proven. {event.message}")
        observer.tell(event)

    return Observer(tell, observer.cancellation)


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
        screen.say(("Nothing was run. To make one pack, or to try the best five:", QUIET), indent=0)
        screen.unbroken(f"arena init-taskpack --from-commit {found[0].commit[:7]}")
        screen.unbroken("arena mine --build 5")
    else:
        screen.say("No candidates: no commit changes both code and tests.", indent=0)
    if shallow:
        screen.say(
            "This clone is shallow; `git fetch --unshallow` gives more.", mark="caveat", indent=0
        )


def _print_yield(screen: Screen, found: int, outcomes: Sequence[BuildResult], run: str) -> None:
    for outcome in outcomes:
        screen.heading(outcome.candidate.commit[:7], outcome.candidate.subject)
        if outcome.made:
            screen.unbroken(screen.mark("passed"), f" {outcome.made.path}")
            screen.say(outcome.message, indent=4)
            for warning in outcome.made.warnings:
                screen.say(warning, mark="caveat")
        else:
            cause, _, details = outcome.message.partition("\n")
            screen.say(cause, mark="failed")
            screen.quote(details, indent=4, most=4, keep_end=True)
    reasons = Counter(each.reason for each in outcomes if each.reason)
    proven = len(outcomes) - reasons.total()
    failures = ", ".join(f"{count} {reason}" for reason, count in reasons.most_common())
    screen.heading(
        f"{counted(found, 'candidate')}, {len(outcomes)} tried, {proven} proven", failures
    )
    if proven:
        screen.say(("Review the prompts, which are drafts. Then try the packs:", QUIET), indent=0)
        screen.unbroken(run)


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
    return {
        "commit": outcome.candidate.commit,
        "proven": made is not None,
        "path": str(made.path) if made else None,
        "reason": outcome.reason,
        "message": outcome.message,
        "warnings": made.warnings if made else [],
    }
