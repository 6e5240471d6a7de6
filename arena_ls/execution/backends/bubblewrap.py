"""Runs commands inside bubblewrap, where that works."""

import shutil
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from arena_ls.execution.backends.bubblewrap_mounts import mount_arguments
from arena_ls.execution.backends.host import HostBackend
from arena_ls.execution.backends.protocol import Backend, Launch, Network
from arena_ls.execution.network.errors import NoNetworkError
from arena_ls.execution.network.namespace import NamespaceNetwork, hold_namespace
from arena_ls.execution.process.command import Completed
from arena_ls.execution.process.keeper import STATUS_DESCRIPTOR
from arena_ls.execution.process.supervision import CommandPrefix, not_started, supervise
from arena_ls.system import platform
from arena_ls.system.users import NOBODY

_BOUNDARY = (
    *("--unshare-user", "--unshare-pid", "--unshare-ipc", "--unshare-uts"),
    *("--die-with-parent", "--new-session", "--cap-drop", "ALL"),
    *("--ro-bind", "/", "/", "--dev", "/dev"),
)
_OWN_PROC = ("--proc", "/proc")
# Root needs this one capability to nest an agent's own sandbox. It cannot undo a mount.
_ROOT_NESTING = ("--cap-add", "CAP_SETFCAP")
# The kernel checks /proc/sys by user id, so root could write there without any capability.
_ROOT_PROC = ("--ro-bind", "/proc/sys", "/proc/sys")
# Inside, root's files are then this user's.
_ROOT_AS_NOBODY = ("--uid", str(NOBODY), "--gid", str(NOBODY))
# Bubblewrap makes the network, since AppArmor may let no other program make a namespace. Not with
# --die-with-parent, which would tie the network to the thread that opened it.
_NEW_NETWORK = (
    *("--unshare-user", "--unshare-net", "--cap-add", "CAP_NET_ADMIN"),
    *("--dev-bind", "/", "/", "--"),
)
_LOADER = ("LD_", "GCONV_PATH", "GLIBC_TUNABLES")


@dataclass(frozen=True)
class BubblewrapBackend:
    boundary: Sequence[str]
    """The program, and the options that every command shares."""
    note = "Commands run inside bubblewrap."
    isolates = True

    def run(self, launch: Launch) -> Completed:
        try:
            mounts = mount_arguments(launch.mounts)
            joining = _joining(launch.network) if launch.network else []
        except OSError as error:
            return not_started(f"Cannot start {launch.command.argv[0]}: {error}.")
        except NoNetworkError as error:
            return not_started(error.problem)
        # Bubblewrap itself starts outside, so it must not load a library of the pack's choosing.
        environment = launch.environment
        late = {name: value for name, value in environment.items() if name.startswith(_LOADER)}
        steps_down = launch.command.unprivileged and platform.is_superuser()
        arguments = [
            *joining,
            *self.boundary,
            *(_ROOT_AS_NOBODY if steps_down else ()),
            *(word for name, value in late.items() for word in ("--setenv", name, value)),
            *mounts,
            *(() if launch.command.network or joining else ("--unshare-net",)),
            *("--json-status-fd", STATUS_DESCRIPTOR, "--chdir", str(launch.cwd), "--"),
        ]
        return supervise(
            launch.command,
            launch.argv,
            launch.cwd,
            {name: value for name, value in environment.items() if name not in late},
            wrapper=CommandPrefix(arguments, _failed_to_start),
            on_line=launch.on_line,
            should_stop=launch.should_stop,
        )

    @contextmanager
    def open_network(self) -> Iterator[Network]:
        with hold_namespace([self.boundary[0], *_NEW_NETWORK]) as network:
            if problem := _problem_with([*_joining(network), *self.boundary]):
                raise NoNetworkError(
                    "refused", f"The sandbox cannot join a private network here ({problem})."
                )
            yield network


def find_bubblewrap() -> Backend:
    """Where bubblewrap cannot be used, the host, with a note that says why."""
    if not platform.LINUX:
        return HostBackend("The sandbox needs bubblewrap, which runs only on Linux.")
    if program := shutil.which("bwrap"):
        return _try_bubblewrap(str(Path(program).absolute()))
    return HostBackend("The sandbox needs bubblewrap (bwrap), which is not installed.")


def _joining(network: Network) -> list[str]:
    """Bubblewrap cannot join a network. It starts inside, and gives up every right over it."""
    assert isinstance(network, NamespaceNetwork)
    if not (program := shutil.which("nsenter")):
        raise NoNetworkError(
            "refused", "A private network needs nsenter, from util-linux, which is not installed."
        )
    return [str(Path(program).absolute()), *network.nsenter_options(), "--"]


def _failed_to_start(status: bytes, stderr: str) -> bool:
    # Bubblewrap reports an exit code only for a command that it managed to start.
    return b'"exit-code"' not in status and stderr.startswith(("bwrap:", "nsenter:"))


@cache
def _try_bubblewrap(program: str) -> Backend:
    is_root = platform.is_superuser()
    boundary = (program, *_BOUNDARY, *(_ROOT_NESTING if is_root else ()))
    # Inside another sandbox a new /proc may be refused. The outer one then stays in view, and
    # the user namespace keeps its processes' files and environments out of reach.
    outer_proc = ("--bind", "/proc", "/proc")
    for proc in (_OWN_PROC, outer_proc):
        candidate = (*boundary, *proc, *(_ROOT_PROC if is_root else ()))
        if (problem := _problem_with(candidate)) is None:
            return BubblewrapBackend(candidate)
    return HostBackend(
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
