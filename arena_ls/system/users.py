"""How root runs a program that refuses to run as root."""

import os
import shutil
import sys
from pathlib import Path

NOBODY = 65534

# Without the secure bit, access(2) would answer as if the capability were not there.
_STEP_DOWN = (
    *(f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups", "--securebits=+no_setuid_fixup"),
    *("--inh-caps=+dac_override", "--ambient-caps=+dac_override", "--"),
)


def as_nobody() -> list[str] | None:
    """A prefix for a command, which keeps root's access to files: ours are all private."""
    program = shutil.which("setpriv")
    return [str(Path(program).absolute()), *_STEP_DOWN] if program else None


def give_to_nobody(top: Path) -> None:
    """Leaves alone what is theirs already, so that its change time stays."""
    if sys.platform != "win32":
        for folder, folders, files in os.walk(top):
            for path in (Path(folder, name) for name in ("", *folders, *files)):
                if path.lstat().st_uid != NOBODY:
                    os.lchown(path, NOBODY, NOBODY)
