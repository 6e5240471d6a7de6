"""A judge's `reportFile`, which must be fresh."""

from pathlib import Path

from arena_ls.ecosystems.reports.junit import is_build_report
from arena_ls.judges.evaluation import FailedError
from arena_ls.judges.files.reading import (
    PathKind,
    is_file,
    locate,
    read_bytes,
    read_if_there,
    what_is_at,
)


def clear_report(root: Path, path: str) -> None:
    """Removes a stale or planted report, and makes the folder that the new one goes in."""
    place = locate(root, Path(path).parent.as_posix()) / Path(path).name
    try:
        if place.is_symlink() or what_is_at(place) != PathKind.DIRECTORY:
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
    if found == PathKind.NOTHING:
        return []
    names = _junit_files(root, path) if found == PathKind.DIRECTORY else [path]
    return [read_bytes(root, name) for name in names]


def _junit_files(root: Path, folder: str) -> list[str]:
    place = locate(root, folder)
    found = (file.relative_to(place).as_posix() for file in place.rglob("*.xml") if is_file(file))
    names = sorted(
        f"{folder}/{name}" for name in found if "/" not in name or is_build_report(folder, name)
    )
    return [name for name in names if "<testsuite" in read_if_there(root, name)]
