"""Finds places in the workspace in stack traces and compiler output."""

import re
from collections.abc import Iterator
from pathlib import Path

from arena_ls.judges.files.reading import is_file, relative_path
from arena_ls.results.records.evidence import Evidence

MAX_ERRORS = 10

_PLACE = re.compile(
    r'File "([^"\n]{1,400})", line (\d{1,9})'
    r"|(?:\(|\bat )((?:file:)?(?:/|[A-Za-z]:\\)[^\n():]{1,400}):(\d{1,9})"
    r"|(?<![\w./\\:@+-])((?:[A-Za-z]:\\|file://)?[\w./\\@+%-]{1,400}\.\w{1,8})(?::\[?|\()(\d{1,9})"
)
_INSTALLED = {"node_modules", "site-packages", ".venv"}


def places(text: str, root: Path, base: Path) -> Iterator[tuple[str, int]]:
    """Each file of the project that the text names with a line, in order."""
    for found in _PLACE.finditer(text[:20_000]):
        name, line = (group for group in found.groups() if group)
        path = relative_path(root, name, base)
        if path and _INSTALLED.isdisjoint(path.split("/")) and is_file(root / path):
            yield path, int(line)


def compiler_errors(output: str, root: Path, base: Path) -> list[Evidence]:
    errors: dict[tuple[str, int], Evidence] = {}
    for text in output.splitlines():
        for path, line in places(text, root, base):
            item = Evidence(kind="file", message=text, path=path, line=line)
            errors.setdefault((path, line), item)
    return list(errors.values())[:MAX_ERRORS]
