"""Asks a known linter for JSON, and reads a lint report of unknown or stated format."""

from collections.abc import Sequence
from pathlib import Path

from arena_ls.judges.commands.invocations import recognise
from arena_ls.judges.commands.report_paths import ReportPaths
from arena_ls.judges.commands.report_sources import only_document
from arena_ls.judges.linters import biome, eslint, ruff, sarif
from arena_ls.judges.linters.findings import LintReport
from arena_ls.pack.judges import LintFormat

_READERS = {
    "eslint": (eslint.is_report, eslint.parse),
    "ruff": (ruff.is_report, ruff.parse),
    "biome": (biome.is_report, biome.parse),
    "sarif": (sarif.is_report, sarif.parse),
}
_FORMAT_OPTIONS = {
    "eslint": ("--format", "-f"),
    "ruff": ("--output-format",),
    "biome": ("--reporter",),
}


def asking_for_json(argv: Sequence[str], wanted: LintFormat, folder: Path) -> list[str] | None:
    """The command with its linter's flag for JSON. None if it has a format, or is unknown."""
    call = recognise(argv, folder, list(_FORMAT_OPTIONS))
    if call is None or wanted not in ("auto", call.tool) or call.has(*_FORMAT_OPTIONS[call.tool]):
        return None
    if call.has("-o", "--output-file") or (call.tool == "ruff" and not call.has("check")):
        return None
    return call.appending(f"{_FORMAT_OPTIONS[call.tool][0]}=json")


def parse_report(text: str, wanted: LintFormat, report_paths: ReportPaths) -> LintReport | None:
    readers = [reader for name, reader in _READERS.items() if wanted in ("auto", name)]
    document = only_document(text, lambda found: any(fits(found) for fits, _ in readers))
    return next((parse(document, report_paths) for fits, parse in readers if fits(document)), None)
