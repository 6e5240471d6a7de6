"""Asks a known linter for JSON, and reads a lint report of unknown or stated format."""

from collections.abc import Sequence

from arena_ls.ecosystems.commands.recognition import recognise
from arena_ls.ecosystems.reports import sarif
from arena_ls.ecosystems.reports.documents import only_document
from arena_ls.ecosystems.reports.findings import Linter, LintReport
from arena_ls.ecosystems.reports.paths import ReportPaths
from arena_ls.ecosystems.testing.catalog import all_tools


def asking_for_json(argv: Sequence[str], wanted: str, paths: ReportPaths) -> list[str] | None:
    """The command with its linter's flag for JSON. None if it has a format, or is unknown."""
    linters = {linter.name: linter for linter in _linters()}
    call = recognise(argv, paths.read_here, linters)
    if call is None or wanted not in ("auto", call.tool):
        return None
    linter = linters[call.tool]
    if call.has(*linter.format_options, "-o", "--output-file"):
        return None
    if linter.subcommand and not call.has(linter.subcommand):
        return None
    return call.appending(f"{linter.format_options[0]}=json")


def parse_lint_report(text: str, wanted: str, paths: ReportPaths) -> LintReport | None:
    known = {linter.name: (linter.is_report, linter.parse) for linter in _linters()}
    known["sarif"] = (sarif.is_report, sarif.parse)
    readers = [reader for name, reader in known.items() if wanted in ("auto", name)]
    document = only_document(text, lambda found: any(fits(found) for fits, _ in readers))
    return next((parse(document, paths) for fits, parse in readers if fits(document)), None)


def example_commands() -> str:
    return ", ".join(f"`{linter.example}`" for linter in _linters())


def _linters() -> list[Linter]:
    return [linter for tools in all_tools() for linter in tools.linters]
