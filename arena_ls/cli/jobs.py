"""Running one of the runner's jobs in a terminal: progress, Ctrl-C and the exit status."""

import signal
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import typer
from rich.console import Console

from arena_ls.cli.options import SandboxChoice, print_json
from arena_ls.errors import ArenaError
from arena_ls.pack.bundled import pack_path
from arena_ls.pack.load import find_packs, load_pack
from arena_ls.pack.model import PackFile
from arena_ls.reports.terminal.progress import live_progress
from arena_ls.reports.terminal.run import print_run
from arena_ls.repository.location import locate
from arena_ls.results.records.run import SUCCESSES, Run
from arena_ls.results.store.runs import StoredRun, find_run, runs_folder
from arena_ls.runner.events import Observer
from arena_ls.runner.request import Options
from arena_ls.system.platform import termination_signals


def runner_options(
    repo: Path | None,
    config: Path | None,
    sandbox: SandboxChoice | None,
    allow_eval: bool,
    allow: Sequence[str] | None,
) -> Options:
    return Options(
        repo=repo,
        config=config and config.absolute(),
        sandbox=sandbox.value if sandbox else None,
        allow_eval=allow_eval,
        allow=allow or (),
    )


def load_packs(names: Sequence[str]) -> list[PackFile]:
    """The packs that files, folders and `core:<id>` names stand for, each once."""
    paths: dict[Path, Path] = {}
    for path in map(pack_path, names):
        found = find_packs(path) if path.is_dir() else [path]
        if not found:
            raise ArenaError(f"There is no pack in {path}. Name packs *.taskpack.yaml.")
        paths |= {each.resolve(): each for each in found}
    return [load_pack(path) for path in paths.values()]


def stored_run(name: str, repo: Path | None, output: Path | None) -> StoredRun:
    return find_run(name, runs_folder(locate(None, repo=repo).home, output))


@contextmanager
def observed(*, brief: bool = False) -> Iterator[Observer]:
    """Shows progress on stderr. Ctrl-C stops the job cleanly, and a second one at once."""
    with live_progress(Console(stderr=True), brief=brief) as tell:
        observer = Observer(tell)

        def cancel(number: int, frame: object) -> None:
            observer.cancellation.set()
            signal.signal(number, signal.SIG_DFL)

        def interrupt(number: int, frame: object) -> None:
            observer.cancellation.interrupt()
            signal.signal(number, signal.SIG_DFL)

        handlers = {each: signal.signal(each, interrupt) for each in termination_signals()}
        handlers[signal.SIGINT] = signal.signal(signal.SIGINT, cancel)
        try:
            yield observer
        finally:
            for number, handler in handlers.items():
                signal.signal(number, handler)


def report_run(stored: StoredRun, *, as_json: bool) -> None:
    run = stored.load()
    if as_json:
        print_json(run)
    else:
        print_run(Console(), run, stored)
    raise typer.Exit(_exit_status(run))


def _exit_status(run: Run) -> int:
    if run.decision and run.decision.baseline is not None:
        return {None: 3, run.decision.baseline: 1}.get(run.decision.choice, 0)
    outcomes = {trial.outcome for trial in run.trials}
    if run.state != "complete" or outcomes & {"unscored", "cancelled"}:
        return 2
    return 0 if outcomes <= SUCCESSES else 1
