"""Runs as one document, in any format."""

import json
from collections.abc import Sequence
from typing import Literal

from arena_ls.errors import ArenaError
from arena_ls.reports.exports.atif import trajectories
from arena_ls.reports.exports.junit import junit
from arena_ls.reports.exports.markdown import markdown
from arena_ls.reports.exports.spreadsheet import spreadsheet
from arena_ls.reports.html.run_page import run_page
from arena_ls.results.store.runs import StoredRun

ExportFormat = Literal["html", "markdown", "junit", "csv", "atif"]
SUFFIXES: dict[ExportFormat, str] = {
    "html": ".html",
    "markdown": ".md",
    "junit": ".xml",
    "csv": ".csv",
    "atif": ".jsonl",
}


def document(runs: Sequence[StoredRun], chosen: ExportFormat) -> str:
    if chosen == "csv":
        return spreadsheet(*runs)
    stored = only_run(runs)
    if chosen == "atif":
        return "".join(f"{json.dumps(each)}\n" for each in trajectories(stored).values())
    if chosen == "html":
        return run_page(stored)
    return markdown(stored) if chosen == "markdown" else junit(stored)


def only_run(runs: Sequence[StoredRun]) -> StoredRun:
    if len(runs) != 1:
        raise ArenaError(f"Only CSV holds {len(runs)} runs. Choose that format, or one run.")
    return runs[0]


def file_name(runs: Sequence[StoredRun], chosen: ExportFormat) -> str:
    return (runs[0].folder.name if len(runs) == 1 else "runs") + SUFFIXES[chosen]
