"""Findings as source excerpts, as JSON and as GitHub annotations."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from rich.cells import cell_len

from arena_ls.authoring.rules.secrets import SECRET_IN_ENV
from arena_ls.pack.findings import Finding
from arena_ls.reports.terminal.text import QUIET, Piece, Screen, make_console, plain
from arena_ls.text.lines import LineIndex
from arena_ls.text.phrases import counted

_STYLES = {"error": "bold red", "warning": "bold yellow", "info": "bold blue"}
_GITHUB_LEVELS = {"error": "error", "warning": "warning", "info": "notice"}
_CONTEXT = 60
"""How much of a long line is shown before a finding, of the finding, and after it."""


class CheckedFile(NamedTuple):
    path: Path
    text: str
    findings: list[Finding]


def as_json(checked: Sequence[CheckedFile]) -> dict[str, Any]:
    return {
        "diagnostics": [diagnostic for file in checked for diagnostic in _diagnostics(file)],
        "files": [str(file.path) for file in checked],
    }


def print_annotations(checked: Sequence[CheckedFile]) -> None:
    for file in checked:
        # GitHub places an annotation only by a path from the checkout's root.
        path, here = file.path.absolute(), Path.cwd()
        name = (path.relative_to(here) if path.is_relative_to(here) else path).as_posix()
        for found in _diagnostics(file):
            place = f"line={found['line']},endLine={found['endLine']}"
            if found["line"] == found["endLine"]:
                place += f",col={found['column']},endColumn={found['endColumn']}"
            file_name = _escaped(name).replace(":", "%3A").replace(",", "%2C")
            level, message = _GITHUB_LEVELS[found["severity"]], _escaped(found["message"])
            print(f"::{level} file={file_name},{place},title={found['code']}::{message}")
    print(_summary(checked))


def print_excerpts(checked: Sequence[CheckedFile]) -> None:
    screen = Screen(make_console())
    for file in checked:
        print_findings(screen, file)
    screen.unbroken(_summary(checked), indent=0)


def print_findings(screen: Screen, file: CheckedFile) -> None:
    lines = LineIndex(_without_secrets(file))
    for finding in file.findings:
        screen.unbroken(*finding_line(file, finding), indent=0)
        _print_excerpt(screen, lines, finding)


def finding_line(file: CheckedFile, finding: Finding) -> list[Piece]:
    line, column = LineIndex(file.text).position(finding.start)
    return [
        (f"{file.path}:{line + 1}:{column + 1}: ", "bold"),
        (f"{finding.severity}[{finding.code}]", _STYLES[finding.severity]),
        f": {finding.message}",
    ]


def _print_excerpt(screen: Screen, lines: LineIndex, finding: Finding) -> None:
    line, column = lines.position(finding.start)
    style = _STYLES[finding.severity]
    source, end = lines.line_text(line), column + finding.end - finding.start
    before, marked = source[:column], source[column:end]
    before = plain(before if len(before) <= _CONTEXT else "..." + before[-_CONTEXT:])
    rest = source[column : column + 2 * _CONTEXT] + (
        "..." if source[column + 2 * _CONTEXT :] else ""
    )
    carets = "^" * max(cell_len(plain(marked[: 2 * _CONTEXT])), 1)
    number = str(line + 1).rjust(3)
    margin = " " * len(number)
    screen.unbroken((f"{number} | ", QUIET), before, rest, indent=0)
    screen.unbroken((f"{margin} | ", QUIET), " " * cell_len(before), (carets, style), indent=0)
    for fix in finding.fixes:
        screen.unbroken((f"{margin} = quick fix in the editor: {fix.title}", QUIET), indent=0)
    screen.gap()


def _without_secrets(file: CheckedFile) -> str:
    """An excerpt must not copy a secret into a CI log."""
    text = file.text
    for code, _, _, start, end, _ in file.findings:
        if code == SECRET_IN_ENV.code:
            hidden = "".join(char if char in "\r\n" else "*" for char in text[start:end])
            text = text[:start] + hidden + text[end:]
    return text


def _diagnostics(file: CheckedFile) -> Iterator[dict[str, Any]]:
    lines = LineIndex(file.text)
    for finding in file.findings:
        line, column = lines.position(finding.start)
        end_line, end_column = lines.position(finding.end)
        yield {
            "file": str(file.path),
            "line": line + 1,
            "column": column + 1,
            "endLine": end_line + 1,
            "endColumn": end_column + 1,
            "severity": finding.severity,
            "code": finding.code,
            "message": finding.message,
        }


def _summary(checked: Sequence[CheckedFile]) -> str:
    counts = Counter(finding.severity for file in checked for finding in file.findings)
    found = [counted(counts["error"], "error") if counts["error"] else "no errors"]
    if counts["warning"]:
        found.append(counted(counts["warning"], "warning"))
    if counts["info"]:
        found.append(counted(counts["info"], "note"))
    return f"Checked {counted(len(checked), 'file')}: {', '.join(found)}."


def _escaped(text: str) -> str:
    return plain(text).replace("%", "%25")
