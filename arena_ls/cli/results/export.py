"""`arena export`."""

import json
import os
import stat
import sys
from pathlib import Path
from typing import Annotated

import typer

from arena_ls.cli import options as shared
from arena_ls.cli.jobs import observed, runner_options
from arena_ls.errors import ArenaError, printable
from arena_ls.integrations.harbor.task import export_harbor
from arena_ls.pack.bundled import pack_path
from arena_ls.pack.load import load_pack
from arena_ls.reports.exports.atif import trajectory
from arena_ls.reports.exports.junit import junit
from arena_ls.reports.exports.markdown import markdown
from arena_ls.reports.exports.spreadsheet import spreadsheet
from arena_ls.reports.html.run_page import run_page
from arena_ls.repository.location import locate
from arena_ls.results.store.atomic import write_atomically
from arena_ls.results.store.runs import StoredRun, find_run, runs_folder
from arena_ls.text.ci_commands import inert_json, inert_markup, inert_text
from arena_ls.text.phrases import counted

_SUFFIXES = {"html": ".html", "markdown": ".md", "junit": ".xml", "csv": ".csv", "atif": ".jsonl"}
_INERT = {"html": inert_markup, "junit": inert_markup, "atif": inert_json}
_FORMATS = [*_SUFFIXES, "harbor"]


def command(
    subject: Annotated[
        str | None,
        typer.Argument(
            metavar="[RUN|PACK]",
            help="A run's folder, its id, or `latest` (the default). For harbor, a pack.",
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
    chosen = _format(format_name, output)
    if chosen == "harbor":
        names = {name for name in (subject, task) if name}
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
    stored = find_run(subject or "latest", runs_folder(locate(None, repo=repo).home))
    if chosen == "atif":
        _export_traces(stored, output)
    elif output and _is_folder(output):
        _write(
            stored,
            _document(stored, chosen),
            chosen,
            Path(output, stored.folder.name + _SUFFIXES[chosen]),
        )
    else:
        _write(stored, _document(stored, chosen), chosen, Path(output) if output else None)


def _format(name: str | None, output: str | None) -> str:
    if name is None:
        suffix = Path(output or "").suffix.lower()
        by_suffix = {known: name for name, known in _SUFFIXES.items()}
        return (by_suffix | {".htm": "html", ".json": "atif"}).get(suffix, "markdown")
    chosen = {"md": "markdown"}.get(name.lower(), name.lower())
    if chosen not in _FORMATS:
        hint = " For JSON, use `arena show --json`." if chosen == "json" else ""
        raise ArenaError(f"There is no format {name}. Choose from: {', '.join(_FORMATS)}.{hint}")
    return chosen


def _document(stored: StoredRun, chosen: str) -> str:
    if chosen == "html":
        return run_page(stored)
    return {"markdown": markdown, "junit": junit, "csv": spreadsheet}[chosen](stored)


def _export_traces(stored: StoredRun, output: str | None) -> None:
    run = stored.load()
    trials = [trial for trial in run.trials if trial.duration_ms is not None]
    if not trials:
        raise ArenaError(f"No agent started in {run.run_id}, so it has no trace. See `arena show`.")
    suffix = Path(output or "").suffix.lower()
    if output and (_is_folder(output) or not (suffix or Path(output).exists())):
        for trial in trials:
            name = ".".join(stored.trial_folder(trial).parts[-3:])
            text = json.dumps(trajectory(stored, run, trial), indent=2)
            write_atomically(Path(output, f"{name}.json"), f"{text}\n".encode())
        _print_status(f"Wrote {counted(len(trials), 'trajectory', 'trajectories')} to {output}")
        return
    if suffix == ".json" and len(trials) > 1:
        raise ArenaError(
            f"An ATIF file holds one trial, and the run has {len(trials)}. "
            "Name a folder in --output, or a .jsonl file for one trial a line."
        )
    lines = "".join(f"{json.dumps(trajectory(stored, run, trial))}\n" for trial in trials)
    _write(stored, lines, "atif", Path(output) if output else None)


def _is_folder(output: str) -> bool:
    return output.endswith(("/", os.sep)) or Path(output).is_dir()


def _write(stored: StoredRun, text: str, chosen: str, file: Path | None) -> None:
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
    if target.is_relative_to(stored.folder) and target.exists() and not is_report:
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
