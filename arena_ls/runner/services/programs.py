"""Servers that are installed, but not on PATH."""

import re
import shutil
from dataclasses import replace
from pathlib import Path

from arena_ls.ecosystems.servers import POSTGRESQL_INSTALLATIONS, POSTGRESQL_PROGRAMS
from arena_ls.execution.toolchains.selection import Selection


def with_servers(selection: Selection) -> Selection:
    """A pack can then say `postgres`, whichever version each machine of the team has."""
    parent, glob = POSTGRESQL_INSTALLATIONS
    folders = [each for each in parent.glob(glob) if (each / POSTGRESQL_PROGRAMS[0]).is_file()]
    if not folders or shutil.which(POSTGRESQL_PROGRAMS[0]):
        return selection
    newest = max(folders, key=_numbers_in)
    commands = {name: [str(newest / name)] for name in POSTGRESQL_PROGRAMS}
    return replace(
        selection,
        commands={**commands, **selection.commands},
        programs=[*selection.programs, *(newest / name for name in POSTGRESQL_PROGRAMS)],
    )


def _numbers_in(folder: Path) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", str(folder))]
