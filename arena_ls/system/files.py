"""Removing files and telling that they changed, on each system."""

# These run for every file of a workspace, where pathlib would cost more than the calls.
# ruff: noqa: PTH100, PTH101, PTH104, PTH108, PTH118, PTH123

import errno
import os
import stat
import sys
import time
from collections.abc import Callable

from arena_ls.system.platform import WINDOWS

_FICLONE = 0x40049409
_LEADS_AWAY = 0x20000000
_PAUSES = (0.01, 0.05, 0.1, 0.25, 0.5, 1, 2)


def remove_tree(path: "str | os.PathLike[str]") -> None:
    """Removes a file, link or folder of any depth, whatever its modes. It may be absent."""
    top = _verbatim(os.fspath(path)) if WINDOWS else os.fspath(path)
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
        _patiently(os.rmdir, folder)


def replace_file(draft: "os.PathLike[str]", target: "os.PathLike[str]") -> None:
    """Renames one file over another, which somebody may be reading."""
    _patiently(os.replace, draft, target)


def change_stamp(status: os.stat_result) -> tuple[int, ...]:
    """What differs once a file has changed. Only on Windows can a program put it all back."""
    if WINDOWS:
        # Its ctime is the creation time. A folder's listing has no inode numbers, and does not
        # make an .exe executable as `stat` does.
        return status.st_mode & ~0o111, status.st_size, status.st_mtime_ns
    return status.st_mode, status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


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


def is_private_folder(path: "str | os.PathLike[str]") -> bool:
    """Whether this is a real folder of ours that nobody else can write to."""
    if sys.platform == "win32":
        return True
    status = os.lstat(path)
    is_ours = status.st_uid == os.geteuid()
    return stat.S_ISDIR(status.st_mode) and is_ours and not status.st_mode & 0o022


def _is_real_folder(status: os.stat_result) -> bool:
    """A Windows junction looks like a folder, but leads elsewhere. OneDrive's folders do not."""
    return stat.S_ISDIR(status.st_mode) and not getattr(status, "st_reparse_tag", 0) & _LEADS_AWAY


def _unlink(path: str) -> None:
    try:
        os.unlink(path)
    except PermissionError:
        if not WINDOWS:
            raise
        os.chmod(path, stat.S_IWRITE)
        _patiently(os.unlink, path)


def _patiently(change: Callable[..., None], *paths: "str | os.PathLike[str]") -> None:
    """Windows refuses while a reader, a virus scanner or a dying process has the file open."""
    for pause in _PAUSES if WINDOWS else ():
        try:
            return change(*paths)
        except OSError as error:
            # A deleted file stays in its folder until it is closed.
            if error.errno not in (errno.EACCES, errno.ENOTEMPTY):
                raise
        time.sleep(pause)
    return change(*paths)


def _verbatim(path: str) -> str:
    """The form in which Windows takes more than 260 characters, and a file called `nul`."""
    if os.sep != "\\" or path.startswith("\\\\?\\"):
        return path
    folder, name = os.path.split(os.path.normpath(path))
    whole = os.path.join(os.path.abspath(folder), name)
    return "\\\\?\\" + ("UNC" + whole[1:] if whole.startswith("\\\\") else whole)
