"""Bubblewrap: whether it works here, and the command line that puts a command inside it."""

import shutil
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from arena_ls.errors import ArenaError
from arena_ls.execution.process.keeper import STATUS_DESCRIPTOR
from arena_ls.remedies import Remedy
from arena_ls.settings.user import SandboxMode, sandbox_mode
from arena_ls.system import platform

_BOUNDARY = (
    *("--unshare-user", "--unshare-pid", "--unshare-ipc", "--unshare-uts"),
    *("--die-with-parent", "--new-session", "--cap-drop", "ALL"),
    *("--ro-bind", "/", "/", "--dev", "/dev"),
)
_OWN_PROC = ("--proc", "/proc")
# Root needs this one capability to nest an agent's own sandbox. It cannot undo a mount.
_ROOT_NESTING = ("--cap-add", "CAP_SETFCAP")
# The kernel's settings go by user id, so root could change them with no capability at all.
_ROOT_PROC = ("--ro-bind", "/proc/sys", "/proc/sys")
_LOADER = ("LD_", "GCONV_PATH", "GLIBC_TUNABLES")


@dataclass(frozen=True)
class Sandbox:
    note: str
    """One sentence for the user: what guards the commands, or why nothing does."""
    boundary: Sequence[str] = ()
    """Bubblewrap and the options that every command shares."""

    @property
    def active(self) -> bool:
        return bool(self.boundary)

    def wrap(
        self, mounts: Sequence[str], cwd: Path, environment: Mapping[str, str], *, network: bool
    ) -> tuple[list[str], dict[str, str]]:
        """What to put before a command's own arguments, and the environment to start that with."""
        # Bubblewrap itself starts outside, so it must not load a library of the pack's choosing.
        late = {name: value for name, value in environment.items() if name.startswith(_LOADER)}
        wrapper = [
            *self.boundary,
            *(word for name, value in late.items() for word in ("--setenv", name, value)),
            *mounts,
            *(() if network else ("--unshare-net",)),
            *("--json-status-fd", STATUS_DESCRIPTOR, "--chdir", str(cwd), "--"),
        ]
        return wrapper, {name: value for name, value in environment.items() if name not in late}


def choose_sandbox(mode: SandboxMode | None = None) -> Sandbox:
    """None leaves the mode to the user's own settings."""
    mode = mode or sandbox_mode()
    if mode == "off":
        return Sandbox("The sandbox is switched off.")
    if not platform.LINUX:
        sandbox = Sandbox("The sandbox needs bubblewrap, which runs only on Linux.")
    elif program := shutil.which("bwrap"):
        sandbox = _try_bubblewrap(str(Path(program).absolute()))
    else:
        sandbox = Sandbox("The sandbox needs bubblewrap (bwrap), which is not installed.")
    if mode == "require" and not sandbox.active:
        raise ArenaError(sandbox.note or "", remedy=Remedy("relax-sandbox"))
    return sandbox


@cache
def _try_bubblewrap(program: str) -> Sandbox:
    is_root = platform.is_superuser()
    boundary = (program, *_BOUNDARY, *(_ROOT_NESTING if is_root else ()))
    # Inside another sandbox a new /proc may be refused. The outer one then stays in view, and
    # the user namespace keeps its processes' files and environments out of reach.
    outer_proc = ("--bind", "/proc", "/proc")
    for proc in (_OWN_PROC, outer_proc):
        candidate = (*boundary, *proc, *(_ROOT_PROC if is_root else ()))
        if (problem := _problem_with(candidate)) is None:
            return Sandbox("Commands run inside bubblewrap.", candidate)
    return Sandbox(
        f"Bubblewrap does not work here ({problem}). It needs unprivileged user namespaces, "
        "which containers and AppArmor often forbid."
    )


def _problem_with(boundary: Sequence[str]) -> str | None:
    try:
        result = subprocess.run(
            [*boundary, "--unshare-net", "--", "/bin/sh", "-c", ":"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=60,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return getattr(error, "strerror", None) or "it does not answer"
    if result.returncode == 0:
        return None
    return result.stderr.strip().partition("\n")[0] or f"exit status {result.returncode}"
