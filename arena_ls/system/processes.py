"""Starting a command so that all of its processes can be found and ended.

The keeper imports this module for every command, without site-packages. Imports are inside the
functions because at the top they would slow every command's start.
"""

# Importing pathlib would double the cost of the keeper.
# ruff: noqa: PTH115, PTH123, PTH208

import _thread
import errno
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MARK = "ARENA_COMMAND"
_PR_SET_CHILD_SUBREAPER = 36
_KILL_ON_JOB_CLOSE = 0x2000


def detached() -> "dict[str, Any]":
    """Popen's options for a child that Ctrl-C does not reach, and that opens no window."""
    if sys.platform == "win32":
        import subprocess

        return {"creationflags": subprocess.CREATE_NO_WINDOW}
    return {"start_new_session": True}


def detached_with(descriptor: int) -> "tuple[dict[str, Any], int]":
    """For a child that also inherits this descriptor, with the number by which it can open it."""
    if sys.platform == "win32":
        import msvcrt
        import subprocess

        handle = msvcrt.get_osfhandle(descriptor)
        os.set_handle_inheritable(handle, True)
        startup = subprocess.STARTUPINFO(lpAttributeList={"handle_list": [handle]})
        return {**detached(), "startupinfo": startup}, handle
    return {**detached(), "pass_fds": [descriptor]}, descriptor


def open_inherited(number: int) -> int:
    if sys.platform == "win32":
        import msvcrt

        return msvcrt.open_osfhandle(number, os.O_WRONLY)
    return number


def kill_group(leader: int) -> None:
    """The last resort once a keeper is gone. On Windows the job object ended them already."""
    if sys.platform != "win32":
        try:
            os.killpg(leader, 9)
        except OSError:
            return


class ProcessTree:
    """One command and every process that comes from it, as its keeper sees them.

    Linux hands orphans to the keeper. Windows ends a job's processes when the keeper exits.
    Elsewhere they have to be searched for.
    """

    def __init__(self, argv: list[str], environment: dict[str, str]) -> None:
        self.pid: int
        self._adopts: bool = sys.platform == "linux" and _adopt_orphans()
        if sys.platform == "win32":
            import subprocess

            _join_new_job()
            self._process = subprocess.Popen(argv, env=environment, stdin=0, stdout=1, stderr=2)
            self.pid = self._process.pid
        elif self._adopts:
            self.pid = _spawn(argv, environment)
        else:
            from arena_ls.system.process_search import ProcessSearch

            mark = os.urandom(8).hex()
            self.pid = _spawn(argv, environment | {_MARK: mark})
            self._search = ProcessSearch(self.pid, _MARK, mark)
            _thread.start_new_thread(self._search.follow, ())

    def wait(self) -> int:
        """Blocks until the command itself ends. A signal gives 128 plus its number."""
        if sys.platform == "win32":
            return self._process.wait()
        while True:
            pid, status = os.wait()
            if pid == self.pid:
                code = os.waitstatus_to_exitcode(status)
                return code if code >= 0 else 128 - code

    def signal(self, number: int, *, spare_first: bool = False) -> None:
        if sys.platform == "win32":
            self._process.kill()
            return
        for pid in self._members():
            if not (spare_first and pid == self.pid):
                try:
                    os.kill(pid, number)
                except OSError:
                    continue

    def is_gone(self) -> bool:
        """Reaps dead children. Call it only after `wait` has returned."""
        if sys.platform == "win32":
            return True
        if not self._adopts:
            return not self._members()
        try:
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
        except ChildProcessError:
            return True
        return False

    def _members(self) -> list[int]:
        if sys.platform == "win32":
            return [self.pid]
        return _descendants() if self._adopts else self._search.members()


def _spawn(argv: list[str], environment: dict[str, str]) -> int:
    if sys.platform == "win32":
        raise NotImplementedError
    # Python ignores SIGPIPE and SIGXFSZ, and a background job SIGINT; a command expects none of it.
    defaults = (1, 2, 3, 13, 15, 25)
    try:
        return os.posix_spawn(argv[0], argv, environment, setpgroup=0, setsigdef=defaults)
    except OSError as error:
        if error.errno != errno.ENOEXEC:
            raise
    # A script with no #! line goes to the shell, as it does in the sandbox.
    return _spawn(["/bin/sh", *argv], environment)


def _adopt_orphans() -> bool:
    try:
        import ctypes

        # A /proc that belongs to another PID namespace would name the wrong processes.
        is_our_proc = os.readlink("/proc/self") == str(os.getpid())
        return is_our_proc and not ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    except (ImportError, OSError):
        return False


def _descendants() -> list[int]:
    children: dict[int, list[int]] = {}
    for name in filter(str.isdigit, os.listdir("/proc")):
        try:
            with open(f"/proc/{name}/stat", "rb") as file:
                parent = int(file.read().rpartition(b")")[2].split()[1])
        except (OSError, IndexError):
            continue
        children.setdefault(parent, []).append(int(name))
    family = [os.getpid()]
    for pid in family:
        family += children.pop(pid, [])
    return family[1:]


def _join_new_job() -> None:
    """The job's one handle closes when this process ends, however it ends."""
    if sys.platform == "win32":
        import ctypes

        kernel = ctypes.WinDLL("kernel32", use_last_error=True)
        kernel.CreateJobObjectW.restype = ctypes.c_void_p
        job = ctypes.c_void_p(kernel.CreateJobObjectW(None, None))
        # JOBOBJECT_EXTENDED_LIMIT_INFORMATION, whose flags follow two 64-bit times.
        limits = (ctypes.c_uint32 * (36 if sys.maxsize > 2**32 else 28))()
        limits[4] = _KILL_ON_JOB_CLOSE
        if not (
            kernel.SetInformationJobObject(job, 9, limits, ctypes.sizeof(limits))
            and kernel.AssignProcessToJobObject(job, ctypes.c_void_p(-1))
        ):
            raise ctypes.WinError(ctypes.get_last_error())
