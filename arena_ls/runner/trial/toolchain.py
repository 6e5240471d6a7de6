"""The installed tools that a task's judges would use."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from arena_ls.ecosystems.registry import TOOLCHAINS
from arena_ls.ecosystems.toolchain import Judging
from arena_ls.execution.backends.container.paths import inside
from arena_ls.execution.launcher import Launcher
from arena_ls.execution.process.command import Command
from arena_ls.runner.trial.testbed import Testbed


def probe_output(launcher: Launcher, argv: Sequence[str]) -> str:
    return launcher.run(Command(list(argv), timeout_ms=60_000)).stdout


def checked_import_folders(testbed: Testbed) -> list[Path]:
    """Where the judges import from. Raises ArenaError if they would not see the agent's work."""
    if testbed.container:
        # Its folders are not this machine's, and it cannot see the user's checkout.
        return []
    finders = (each.import_folders for each in TOOLCHAINS if each.import_folders)
    return [folder for find in finders for folder in find(_judging(testbed))]


def copies_in_image(testbed: Testbed) -> list[str]:
    """The project's own code as the image has it, which no patch changes and no setup renews."""
    finders = (each.copies_elsewhere for each in TOOLCHAINS if each.copies_elsewhere)
    found = (
        [path for find in finders for path in find(_judging(testbed))] if testbed.container else []
    )
    renewed, root = set(testbed.installed_outside), inside(testbed.workspace.root)
    return [path for path in found if path not in renewed and not path.startswith(f"{root}/")]


def _judging(testbed: Testbed) -> Judging:
    invocations = testbed.protection.invocations
    return Judging(
        invocations.programs,
        invocations.scripts,
        testbed.guards.user_checkout,
        partial(probe_output, testbed.launcher),
    )


def tool_stamps(
    launcher: Launcher, programs: Collection[str], import_folders: Collection[Path]
) -> list[tuple[str, int]]:
    """Changes when a program or a package outside the workspace is installed or removed."""
    if launcher.image_name:
        return []
    found = filter(None, map(launcher.which, sorted(programs)))
    stamps = []
    for path in (*found, *launcher.toolchain.programs, *import_folders):
        with suppress(OSError):
            if not path.is_relative_to(launcher.root):
                stamps.append((str(path), path.stat().st_mtime_ns))
    return stamps
