"""The installed tools that a task's judges would use."""

import json
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote, urlparse

from arena_ls.errors import ArenaError
from arena_ls.execution.launcher import Launcher
from arena_ls.execution.process.command import Command
from arena_ls.runner.trial.testbed import Testbed

_PYTHON_PROGRAMS = {"python", "pytest", "coverage"}
_PRINT_IMPORT_PATH = "import json, sys; print(json.dumps([sys.executable, *sys.path[1:]]))"


def checked_python(testbed: Testbed) -> list[Path]:
    """The workspace's interpreter and where it imports from, if the judges run Python."""
    invocations = testbed.protection.invocations
    folders = _python_folders(testbed.launcher, invocations.programs)
    # Under pytest a flat project may be found in the workspace first, and our plugin can tell.
    watched = "pytest" in invocations.programs and not any(
        script.endswith(".py") for script in invocations.scripts
    )
    if checkout := testbed.guards.user_checkout:
        _refuse_editable_checkout(folders, checkout, watched=watched)
    return folders


def _python_folders(launcher: Launcher, programs: Collection[str]) -> list[Path]:
    if _PYTHON_PROGRAMS.isdisjoint(programs):
        return []
    probe = launcher.run(Command(["python", "-I", "-c", _PRINT_IMPORT_PATH], timeout_ms=60_000))
    try:
        return [Path(folder) for folder in json.loads(probe.stdout)]
    except (ValueError, TypeError):
        return []


def _refuse_editable_checkout(folders: Collection[Path], checkout: Path, *, watched: bool) -> None:
    """Tests would import the user's copy of the code, whatever the agent did to its own."""
    for target in _editable_targets(folders):
        if target.is_relative_to(checkout) and not (watched and target == checkout):
            raise ArenaError(
                f"The `python` on PATH imports this project from your checkout ({target}), so the "
                "judges would not see the agent's work. Give the workspace its own environment:\n"
                "  setupCommands:\n"
                "    - {label: Make an environment, command: python -m venv .venv}\n"
                "    - {label: Install, command: python -m pip install -e . pytest}"
            )


def tool_stamps(
    launcher: Launcher, programs: Collection[str], python: Collection[Path]
) -> list[tuple[str, int]]:
    """Changes when a program or a Python package outside the workspace is installed or removed."""
    found = filter(None, map(launcher.which, sorted(programs)))
    stamps = []
    for path in (*found, *python):
        with suppress(OSError):
            if not path.is_relative_to(launcher.root):
                stamps.append((str(path), path.stat().st_mtime_ns))
    return stamps


def _editable_targets(folders: Collection[Path]) -> Iterator[Path]:
    for folder in folders:
        for listing in folder.glob("*.pth") if folder.is_dir() else ():
            with suppress(OSError):
                for line in listing.read_text(encoding="utf-8", errors="replace").splitlines():
                    if Path(line).is_absolute():
                        yield Path(line).resolve()
        for origin in folder.glob("*.dist-info/direct_url.json") if folder.is_dir() else ():
            with suppress(OSError, ValueError, KeyError):
                source = json.loads(origin.read_bytes())
                if source["dir_info"]["editable"]:
                    yield Path(unquote(urlparse(source["url"]).path)).resolve()
