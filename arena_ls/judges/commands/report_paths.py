"""Where a tool ran."""

from dataclasses import dataclass
from pathlib import Path

from arena_ls.judges.commands.traces import places
from arena_ls.judges.files.reading import relative_path


@dataclass(frozen=True)
class ReportPaths:
    """Makes sense of the paths in a report: `folder` is the tool's working directory."""

    root: Path
    folder: Path

    def path(self, reported: str | None) -> str | None:
        return relative_path(self.root, reported, self.folder) if reported else None

    def line_in(self, file: str | None, trace: str) -> int | None:
        """The first line of the file that the trace names."""
        found = places(trace, self.root, self.folder)
        return next((line for path, line in found if path == file), None)
