"""Where a report comes from: a `reportFile` that must be fresh, or output that must be clear."""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from arena_ls.judges.evaluation import FailedError
from arena_ls.judges.files.reading import is_file, locate, read_bytes, read_if_there, what_is_at

_LINE_OF_JSON = re.compile(r"^[ \t\ufeff]*([\[{])(?=\s*[\]\[{}\"])", re.MULTILINE)
_MAX_FALSE_STARTS = 2000


class ReportError(Exception):
    """What was found where a report should be, to follow "but" in a message."""


def clear_report(root: Path, path: str) -> None:
    """Removes a stale or planted report, and makes the folder that the new one goes in."""
    place = locate(root, Path(path).parent.as_posix()) / Path(path).name
    try:
        if place.is_symlink() or what_is_at(place) != "a directory":
            place.parent.mkdir(parents=True, exist_ok=True)
            place.unlink(missing_ok=True)
        else:
            for name in _junit_files(root, path):
                (root / name).unlink()
    except (PermissionError, FileExistsError, NotADirectoryError) as error:
        raise FailedError(f"Expected to clear the report {path}, but: {error.strerror}.") from None


def read_reports(root: Path, path: str) -> list[bytes]:
    """The file, or the JUnit files in the folder, as Maven and Gradle write them."""
    found = what_is_at(locate(root, path))
    if found == "nothing":
        return []
    names = _junit_files(root, path) if found == "a directory" else [path]
    return [read_bytes(root, name) for name in names]


def only_document(text: str, is_report: Callable[[Any], bool]) -> Any | None:
    """The one JSON report in the text. Of two, either could have come from the code under test."""
    reports = [document for document in _documents(text) if is_report(document)]
    if len(reports) > 1:
        raise ReportError(f"the output holds {len(reports)} reports, and none can be trusted")
    return reports[0] if reports else None


def json_lines(text: str) -> Iterator[dict[str, Any]]:
    for line in text.split("\n"):
        if line.startswith("{"):
            try:
                yield json.loads(line)
            except (ValueError, RecursionError):
                continue


def _documents(text: str) -> Iterator[Any]:
    decode = json.JSONDecoder().raw_decode
    at = false_starts = 0
    while found := _LINE_OF_JSON.search(text, at):
        try:
            document, at = decode(text, found.start(1))
        except (ValueError, RecursionError):
            at, false_starts = found.end(), false_starts + 1
            if false_starts > _MAX_FALSE_STARTS:
                raise ReportError("the output is too cluttered to find one in") from None
        else:
            yield document


def _junit_files(root: Path, folder: str) -> list[str]:
    place = locate(root, folder)
    names = sorted(f"{folder}/{file.name}" for file in place.glob("*.xml") if is_file(file))
    return [name for name in names if "<testsuite" in read_if_there(root, name)]
