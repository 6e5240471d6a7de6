"""How much room a disk has left, and how much of it some folders have taken."""

import errno
import os
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

STORAGE_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EROFS)
_PROBE_BYTES = 256 << 10


class Space(NamedTuple):
    """A disk can run out of either. Zero files also stands for a disk that sets no limit."""

    size: int = 0
    files: int = 0


def room_at(folder: Path) -> Space:
    if sys.platform == "win32":
        return Space(shutil.disk_usage(folder).free)
    status = os.statvfs(folder)
    return Space(status.f_bavail * status.f_frsize, status.f_favail)


def taken_since(since_ns: int, folders: Iterable[Path], device: int) -> Space:
    """What has been written under these folders, on one disk. Programs may still be writing."""
    seen: dict[int, int] = {}
    pending = [os.fspath(folder) for folder in folders]
    while pending:
        path = pending.pop()
        with suppress(OSError):
            status = os.lstat(path)
            if status.st_dev != device:
                continue
            if max(status.st_ctime_ns, status.st_mtime_ns) > since_ns:
                seen[status.st_ino] = _size_on_disk(status)
            if stat.S_ISDIR(status.st_mode):
                with os.scandir(path) as entries:
                    pending += [entry.path for entry in entries]
    return Space(sum(seen.values()), len(seen))


def check_writable(folder: Path) -> None:
    """Raises the disk's own error. Only a write also shows a quota or a read-only disk."""
    with tempfile.TemporaryFile(dir=folder) as probe:
        probe.write(os.urandom(_PROBE_BYTES))


def is_storage_fault(error: BaseException) -> bool:
    return getattr(error, "errno", None) in STORAGE_FAULTS


def _size_on_disk(status: os.stat_result) -> int:
    if sys.platform == "win32":
        return status.st_size
    return status.st_blocks * 512
