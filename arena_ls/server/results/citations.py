"""Turns a failed judge's evidence into places that an editor can open. It reads the disk."""

import hashlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from arena_ls.authoring.run_feedback.results import Citation
from arena_ls.results.records.evidence import Evidence, JudgeResult, SuspiciousLine
from arena_ls.results.store.atomic import write_atomically
from arena_ls.results.store.runs import opened_files_folder
from arena_ls.text.decoding import decode
from arena_ls.text.lines import LineIndex

_MOST_CITED = 30
_MOST_BYTES = 8 << 20
_MOST_DETAIL_LINES = 40

FindFile = Callable[[str], Path | None]


def cite(who: str, result: JudgeResult, find_file: FindFile) -> list[Citation]:
    """`find_file` gives the judged version of a file, by its path from the workspace root."""
    if result.verdict not in ("failed", "error"):
        return []
    citations = []
    for evidence in result.evidence[:_MOST_CITED]:
        message = f"{who}: {evidence.message}"
        try:
            citations += _citations(message, evidence, find_file)
        except (OSError, ValueError):
            citations.append(Citation(message))
    if (more := len(result.evidence) - _MOST_CITED) > 0:
        citations.append(Citation(f"{who}: {more} more, which the report lists."))
    return citations


def cite_suspicions(who: str, lines: Sequence[SuspiciousLine], find: FindFile) -> list[Citation]:
    citations = []
    for each in lines:
        message = f"{who}: {each.reason}"
        evidence = Evidence(kind="file", message=message, path=each.path, line=each.line)
        with suppress(OSError, ValueError):
            citations += _citations(message, evidence, find)
    return citations


def _citations(message: str, evidence: Evidence, find_file: FindFile) -> list[Citation]:
    detail = evidence.detail.strip("\n")
    file = find_file(evidence.path) if evidence.path else None
    if file is None:
        return [Citation(message, _saved(evidence) if detail else None)]
    if detail and (evidence.kind == "diff" or detail.count("\n") >= _MOST_DETAIL_LINES):
        return [_in(file, message, evidence), Citation(f"{message} (in full)", _saved(evidence))]
    return [_in(file, message, evidence)._replace(detail="" if detail in message else detail)]


def _in(file: Path, message: str, evidence: Evidence) -> Citation:
    with file.open("rb") as opened:
        lines = LineIndex(decode(opened.read(_MOST_BYTES)))
    line = max(0, min(evidence.line or 1, len(lines)) - 1)
    text = lines.line_text(line)
    column = evidence.column - 1 if evidence.column else len(text) - len(text.lstrip())
    return Citation(message, file, line, max(0, column), text, in_work=True)


def _saved(evidence: Evidence) -> Path:
    """Output and diffs are too long for a message, so they get a file of their own."""
    content = evidence.detail.encode(errors="replace")
    name = "changes.diff" if evidence.kind == "diff" else "output.txt"
    file = opened_files_folder() / "evidence" / hashlib.sha256(content).hexdigest()[:16] / name
    if not file.is_file():
        write_atomically(file, content)
    return file
