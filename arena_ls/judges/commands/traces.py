"""A compiler's errors, as evidence."""

from pathlib import Path

from arena_ls.ecosystems.reports.paths import ReportPaths
from arena_ls.judges.files.reading import UntrustedFiles
from arena_ls.results.records.evidence import Evidence

MAX_ERRORS = 10


def compiler_errors(output: str, root: Path, base: Path) -> list[Evidence]:
    paths = ReportPaths(UntrustedFiles(root), base)
    errors: dict[tuple[str, int], Evidence] = {}
    for text in output.splitlines():
        for path, line in paths.places(text):
            item = Evidence(kind="file", message=text, path=path, line=line)
            errors.setdefault((path, line), item)
    return list(errors.values())[:MAX_ERRORS]
