"""Temporary folders outside the repository, which a later run removes if this one is killed."""

import getpass
import os
import re
import secrets
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from arena_ls.errors import ArenaError
from arena_ls.system.files import is_private_folder, remove_tree
from arena_ls.system.platform import WINDOWS

_LOCK = "owner.lock"
_SHORT = "short"
_SECONDS_TO_TAKE_LOCK = 60


def scratch_root() -> Path:
    """Holds every workspace and frozen task of this user, so that a sandbox can hide them all."""
    return _own_folder_in(Path(tempfile.gettempdir()))


def meeting_place() -> Path:
    """One folder for all of this user's processes on this machine, whatever their TMPDIR."""
    if not WINDOWS and os.access("/tmp", os.W_OK):
        return _own_folder_in(Path("/tmp"))
    return scratch_root()


def _own_folder_in(parent: Path) -> Path:
    try:
        user = re.sub(r"\W", "_", getpass.getuser())
    except (KeyError, OSError):
        user = "user"
    root = parent.resolve() / f"arena-ls-{user}"
    root.mkdir(mode=0o700, exist_ok=True)
    if not is_private_folder(root):
        raise ArenaError(f"{root} is not yours alone. Remove it, or set TMPDIR to another folder.")
    return root


@contextmanager
def scratch_folder() -> Iterator[Path]:
    holder = Path(tempfile.mkdtemp(prefix="", dir=scratch_root()))
    try:
        with FileLock(holder / _LOCK, thread_local=False):
            folder = holder / "in-use"
            folder.mkdir()
            try:
                yield folder
            finally:
                _empty(holder)
    finally:
        with suppress(OSError):
            remove_tree(holder)


def short_folder(scratch: Path) -> Path:
    """A private folder that goes with that scratch folder, and is on the same disk.

    The path of a Unix socket has about 100 bytes at most, of which this leaves all that it can.
    """
    places = [Path(tempfile.gettempdir()).resolve()]
    with suppress(OSError):
        if not WINDOWS and Path("/tmp").stat().st_dev == scratch.stat().st_dev:
            places.append(Path("/tmp").resolve())
    for place in sorted(places, key=lambda place: len(str(place))):
        for _ in range(100):
            folder = place / secrets.token_hex(2)
            with suppress(OSError):
                folder.mkdir(mode=0o700)
                (scratch.parent / _SHORT).write_bytes(bytes(folder))
                return folder
    (scratch / "tmp").mkdir()
    return scratch / "tmp"


def remove_abandoned_scratch() -> int:
    """Removes the folders whose process is gone, and says how many there were."""
    removed = 0
    for holder in scratch_root().iterdir():
        # Another process may be removing the same folder.
        with suppress(OSError, Timeout):
            just_made = time.time() - holder.stat().st_mtime < _SECONDS_TO_TAKE_LOCK
            if just_made and not (holder / "in-use").exists():
                continue
            with FileLock(holder / _LOCK, timeout=0):
                _empty(holder)
            remove_tree(holder)
            removed += 1
    return removed


def _empty(holder: Path) -> None:
    with suppress(FileNotFoundError):
        short = Path(os.fsdecode((holder / _SHORT).read_bytes()))
        # A full disk can have cut the name short.
        if re.fullmatch("[0-9a-f]{4}", short.name):
            remove_tree(short)
        (holder / _SHORT).unlink()
    remove_tree(holder / "in-use")
