"""Everything that differs between Linux, macOS and Windows.

The keeper imports this module for every command, without site-packages. Imports are inside the
functions because at the top they would slow every command's start.
"""

# Importing pathlib would double the cost of the keeper.
# ruff: noqa: PTH101, PTH104, PTH106, PTH108, PTH113, PTH115, PTH118, PTH123, PTH208

import errno
import os
import stat
import sys

WINDOWS = sys.platform == "win32"
LINUX = sys.platform == "linux"

VENV_BIN = "Scripts" if WINDOWS else "bin"
SYSTEM_VARIABLES = (
    ("APPDATA", "LOCALAPPDATA", "PROGRAMDATA", "PROGRAMFILES", "SYSTEMDRIVE") if WINDOWS else ()
)
"""Host variables beyond the format's, without which this system's tools do not start."""

_MARK = "ARENA_COMMAND"
_PR_SET_CHILD_SUBREAPER = 36
_FICLONE = 0x40049409
_KILL_ON_JOB_CLOSE = 0x2000


def remove_tree(path: "str | os.PathLike[str]") -> None:
    """Removes a file, link or folder of any depth, whatever its modes. It may be absent."""
    top = os.fspath(path)
    try:
        if not _is_real_folder(os.lstat(top)):
            _unlink(top)
            return
    except (FileNotFoundError, NotADirectoryError):
        return
    folders, hoisted = [top], []
    for folder in folders:
        os.chmod(folder, stat.S_IRWXU)
        with os.scandir(folder) as listing:
            entries = list(listing)
        for entry in entries:
            if not entry.is_dir(follow_symlinks=False) or not _is_real_folder(os.lstat(entry)):
                _unlink(entry.path)
            elif len(folder) < len(top) + 200:
                folders.append(entry.path)
            else:
                # A tree can be deeper than the longest path that the system accepts.
                hoisted.append(os.path.join(top, os.urandom(8).hex()))
                os.chmod(entry.path, stat.S_IRWXU)
                os.rename(entry.path, hoisted[-1])
                folders.append(hoisted[-1])
    for folder in reversed(folders):
        os.rmdir(folder)


def change_stamp(status: os.stat_result) -> tuple[int, ...]:
    """What differs once a file has changed. Only on Windows can a program put it all back."""
    stamp = (status.st_mode, status.st_size, status.st_mtime_ns)
    # On Windows ctime is the creation time, and a folder's listing has no inode numbers.
    return stamp if WINDOWS else (*stamp, status.st_ctime_ns, status.st_ino)


def free_space(folder: "str | os.PathLike[str]") -> tuple[int, int]:
    """The bytes and the files that a disk can still take. Windows has no count of files."""
    if sys.platform == "win32":
        import shutil

        return shutil.disk_usage(folder).free, 0
    status = os.statvfs(folder)
    return status.f_bavail * status.f_frsize, status.f_favail


def records_reads(spare_file: "str | os.PathLike[str]") -> bool:
    """Whether, on this file system, a new file cannot be read or copied without a trace."""
    if sys.platform != "linux":
        return False
    import fcntl

    with open(spare_file, "w+b", buffering=0) as file, open(f"{spare_file}.clone", "wb") as clone:
        file.write(b"probe")
        os.utime(spare_file, (0, 1))
        os.pread(file.fileno(), 1, 0)
        try:
            fcntl.ioctl(clone, _FICLONE, file.fileno())
        except OSError:
            # With whole seconds, a read could have the same time as the checkout.
            return os.fstat(file.fileno()).st_atime_ns % 10**9 != 0
        # A clone has a file's content without reading it.
        return False


def size_on_disk(status: os.stat_result) -> int:
    return status.st_size if sys.platform == "win32" else status.st_blocks * 512


def is_private_folder(path: "str | os.PathLike[str]") -> bool:
    """Whether this is a real folder of ours that nobody else can write to."""
    if sys.platform == "win32":
        return True
    status = os.lstat(path)
    is_ours = status.st_uid == os.geteuid()
    return stat.S_ISDIR(status.st_mode) and is_ours and not status.st_mode & 0o022


def termination_signals() -> list[int]:
    """What a shutdown or a closing terminal sends, less what `nohup` has us ignore."""
    import signal

    if sys.platform == "win32":
        numbers = [signal.SIGTERM, signal.SIGBREAK]
    else:
        numbers = [signal.SIGTERM, signal.SIGHUP]
    return [number for number in numbers if signal.getsignal(number) != signal.SIG_IGN]


def is_superuser() -> bool:
    return sys.platform != "win32" and os.geteuid() == 0


def program_in(folder: str, name: str) -> str | None:
    """Unlike `shutil.which` on Windows, this never looks in our own current directory."""
    suffixes = [""]
    if WINDOWS:
        known = os.environ.get("PATHEXT", ".COM;.EXE;.BAT;.CMD").lower().split(";")
        suffixes = suffixes if name.lower().endswith(tuple(filter(None, known))) else known
    paths = (os.path.join(folder, name + suffix) for suffix in suffixes)
    return next((path for path in paths if os.path.isfile(path) and os.access(path, os.X_OK)), None)


def shim(name: str, argv: list[str]) -> tuple[str, str]:
    """The file name and the text of a script that hands its arguments on to `argv`."""
    if WINDOWS:
        return f"{name}.cmd", "@" + " ".join(f'"{word}"' for word in argv) + " %*\n"
    import shlex

    return name, f'#!/bin/sh\nexec {shlex.join(argv)} "$@"\n'


def argument_problem(argv: list[str]) -> str | None:
    """Windows hands a batch file's arguments to cmd.exe, which would act on some characters."""
    is_batch = WINDOWS and argv[0].lower().endswith((".cmd", ".bat"))
    if is_batch and any(set(word) & set('%"\r\n&|<>^') for word in argv[1:]):
        return f'An argument to {argv[0]} cannot hold a line break or any of % " & | < > ^.'
    return None


def detached_with(descriptor: int) -> tuple[dict[str, object], int]:
    """Popen's options for a child that Ctrl-C does not reach and that inherits this descriptor,
    and the number by which the child can open it."""
    if sys.platform == "win32":
        import msvcrt
        import subprocess

        handle = msvcrt.get_osfhandle(descriptor)
        os.set_handle_inheritable(handle, True)
        startup = subprocess.STARTUPINFO(lpAttributeList={"handle_list": [handle]})
        return {"startupinfo": startup, "creationflags": subprocess.CREATE_NO_WINDOW}, handle
    return {"start_new_session": True, "pass_fds": [descriptor]}, descriptor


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
    Elsewhere a process is known by its group, or by a mark in its environment.
    """

    def __init__(self, argv: list[str], environment: dict[str, str]) -> None:
        self._mark = os.urandom(8).hex()
        self._adopts = LINUX and _adopt_orphans()
        if sys.platform == "win32":
            import subprocess

            _join_new_job()
            self._process = subprocess.Popen(argv, env=environment, stdin=0, stdout=1, stderr=2)
            self.pid = self._process.pid
        else:
            marks = {} if self._adopts else {_MARK: self._mark}
            self.pid = _spawn(argv, environment | marks)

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
        return _descendants() if self._adopts else _marked(self.pid, self._mark)


def _is_real_folder(status: os.stat_result) -> bool:
    """A Windows junction looks like a folder, but leads elsewhere."""
    return stat.S_ISDIR(status.st_mode) and not getattr(status, "st_reparse_tag", 0)


def _unlink(path: str) -> None:
    try:
        os.unlink(path)
    except PermissionError:
        if not WINDOWS:
            raise
        os.chmod(path, stat.S_IWRITE)
        os.unlink(path)


def _spawn(argv: list[str], environment: dict[str, str]) -> int:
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


def _marked(group: int, mark: str) -> list[int]:
    import psutil

    members = []
    for process in psutil.process_iter():
        try:
            if process.status() != psutil.STATUS_ZOMBIE and (
                os.getpgid(process.pid) == group or process.environ().get(_MARK) == mark
            ):
                members.append(process.pid)
        except (OSError, psutil.Error):
            continue
    return members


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
