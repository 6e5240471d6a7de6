"""`arena export`."""

import json
import os
import stat
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

import typer

from arena_ls.cli import options as shared
from arena_ls.cli.jobs import observed, runner_options
from arena_ls.errors import ArenaError, printable
from arena_ls.integrations.harbor.task import export_harbor
from arena_ls.pack.bundled import pack_path
from arena_ls.pack.load import load_pack
from arena_ls.reports.exports.atif import trajectories
from arena_ls.reports.exports.documents import SUFFIXES, ExportFormat, document, file_name, only_run
from arena_ls.reports.view.redaction import RedactedRun
from arena_ls.repository.location import locate
from arena_ls.results.store.atomic import write_atomically
from arena_ls.results.store.runs import StoredRun, find_run, list_runs, runs_folder
from arena_ls.text.ci_commands import inert_json, inert_markup, inert_text
from arena_ls.text.phrases import counted

_Format = ExportFormat | Literal["harbor"]
_INERT = {"html": inert_markup, "junit": inert_markup, "atif": inert_json}
_FORMATS: list[_Format] = [*SUFFIXES, "harbor"]


def command(
    subjects: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[RUN...|PACK]",
            help="A run's folder, its id, or `latest` (the default). CSV takes several. "
            "For harbor, a pack.",
        ),
    ] = None,
    format_name: Annotated[
        str | None,
        typer.Option(
            "--format",
            metavar="FORMAT",
            help=f"{', '.join(_FORMATS)}. Default: by the output's suffix, else markdown.",
        ),
    ] = None,
    output: Annotated[
        str | None,
        typer.Option("--output", "-o", metavar="PATH", help="A file or folder. Default: stdout."),
    ] = None,
    redact: Annotated[
        bool,
        typer.Option("--redact", help="Leave out hidden tests, judges' output, diffs and traces."),
    ] = False,
    all_runs: Annotated[
        bool, typer.Option("--all-runs", help="For CSV: every stored run.")
    ] = False,
    task: Annotated[str | None, typer.Option(metavar="PACK", help="For harbor: the pack.")] = None,
    force: Annotated[
        bool, typer.Option("--force", help="For harbor: replace an earlier export.")
    ] = False,
    repo: shared.Repo = None,
    config: shared.Config = None,
    allow_eval: shared.AllowEval = False,
    allow: shared.Allow = None,
) -> None:
    """Write a run as HTML, Markdown, JUnit XML, CSV or ATIF, or a pack as a Harbor task."""
    output = None if output == "-" else output
    subjects = subjects or []
    chosen = _format(format_name, output, is_many=all_runs or len(subjects) > 1)
    if chosen == "harbor":
        if redact or all_runs:
            raise ArenaError("--redact and --all-runs are for runs. A Harbor task needs its tests.")
        names = {name for name in (*subjects, task) if name}
        if len(names) != 1 or not output:
            raise ArenaError(
                "Name one pack and a folder: arena export --format harbor PACK --output DIR"
            )
        pack_file = load_pack(pack_path(names.pop()))
        options = runner_options(repo, config, None, allow_eval, allow)
        with observed() as observer:
            written = export_harbor(pack_file, Path(output), options, observer, force=force)
        _print_status(f"Wrote the Harbor task {written}")
        return
    if task:
        raise ArenaError("--task goes with --format harbor. The other formats take a run.")
    runs = _runs(subjects, runs_folder(locate(None, repo=repo).home), all_runs=all_runs)
    if redact:
        runs = [RedactedRun(stored.folder) for stored in runs]
    if chosen == "atif" and output and _export_traces(only_run(runs), output):
        return
    file = Path(output) if output else None
    if output and _is_folder(output):
        file = Path(output, file_name(runs, chosen))
    _write(runs, document(runs, chosen), chosen, file)


def _format(name: str | None, output: str | None, *, is_many: bool) -> _Format:
    if name is None:
        by_suffix: dict[str, _Format] = {".htm": "html", ".json": "atif"}
        by_suffix |= {suffix: known for known, suffix in SUFFIXES.items()}
        return by_suffix.get(Path(output or "").suffix.lower(), "csv" if is_many else "markdown")
    wanted = {"md": "markdown"}.get(name.lower(), name.lower())
    for known in _FORMATS:
        if known == wanted:
            return known
    hint = " For JSON, use `arena show --json`." if wanted == "json" else ""
    raise ArenaError(f"There is no format {name}. Choose from: {', '.join(_FORMATS)}.{hint}")


def _runs(names: Sequence[str], folder: Path, *, all_runs: bool) -> list[StoredRun]:
    if not all_runs:
        return list(dict.fromkeys(find_run(name, folder) for name in names or ["latest"]))
    if names:
        raise ArenaError("Name some runs or give --all-runs, and not both.")
    return [StoredRun(run) for run in reversed(list_runs(folder))] or [find_run("latest", folder)]


def _export_traces(stored: StoredRun, output: str) -> bool:
    """Writes a file for each trial, if the output is a folder."""
    suffix = Path(output).suffix.lower()
    if _is_folder(output) or not (suffix or Path(output).exists()):
        each_trial = trajectories(stored)
        for name, trajectory in each_trial.items():
            text = json.dumps(trajectory, indent=2)
            write_atomically(Path(output, f"{name}.json"), f"{text}\n".encode())
        _print_status(f"Wrote {counted(len(each_trial), 'trajectory', 'trajectories')} to {output}")
        return True
    if suffix == ".json" and (trials := len(trajectories(stored))) > 1:
        raise ArenaError(
            f"An ATIF file holds one trial, and the run has {trials}. "
            "Name a folder in --output, or a .jsonl file for one trial a line."
        )
    return False


def _is_folder(output: str) -> bool:
    return output.endswith(("/", os.sep)) or Path(output).is_dir()


def _write(runs: Sequence[StoredRun], text: str, chosen: str, file: Path | None) -> None:
    """Always in UTF-8, which the documents declare, whatever the console's encoding."""
    content = text.encode()
    # What is not a file may be a CI job's log.
    streamed = _INERT.get(chosen, inert_text)(text).encode()
    if file is None:
        is_file = stat.S_ISREG(os.fstat(sys.stdout.fileno()).st_mode)
        sys.stdout.buffer.write(content if is_file else streamed)
        sys.stdout.buffer.flush()
        return
    target = file.resolve()
    is_report = target.suffix in (".html", ".md", ".xml", ".csv")
    is_inside = any(target.is_relative_to(stored.folder) for stored in runs)
    if is_inside and target.exists() and not is_report:
        raise ArenaError(f"{file} is part of the run's own record. Choose another --output.")
    try:
        if file.exists() and not file.is_file():
            # A pipe or a device is written to, never replaced.
            file.write_bytes(streamed)
        else:
            write_atomically(target, content)
    except OSError as error:
        raise ArenaError(
            f"Cannot write {file}: {error.strerror}. Choose another --output."
        ) from None
    _print_status(f"Wrote {file}")


def _print_status(message: str) -> None:
    print(printable(message), file=sys.stderr)
