"""Who a command runs as, so that it can write to the workspace and we can remove what it wrote."""

import os
import stat
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from arena_ls.execution.backends.container.engine import Engine
from arena_ls.system import users
from arena_ls.system.resources import own_ids


@dataclass(frozen=True)
class User:
    uid: int
    gid: int
    name: str = ""
    """As the image or the devcontainer gives it. A name brings the user's other groups too."""


ROOT, NOBODY = User(0, 0), User(users.NOBODY, users.NOBODY)


def ourselves(engine: Engine) -> User:
    """The owner of our files, as a container sees it."""
    return ROOT if engine.rootless else User(*own_ids())


def acting_user(engine: Engine, wanted: User) -> User:
    """Docker cannot map ids, so there the image's user gives way to the owner of the workspace."""
    owner = ourselves(engine)
    can_write = wanted.uid in (0, owner.uid) or engine.kind == "podman" or not engine.local
    return wanted if can_write else owner


def is_owner(engine: Engine, user: User) -> bool:
    """Whether the workspace is sure to look like this user's own, which git insists on."""
    is_mapped = engine.kind == "podman" and user.uid != 0
    return engine.local and (is_mapped or user.uid == ourselves(engine).uid)


def user_options(engine: Engine, user: User) -> list[str]:
    """Podman is told that this user is us, as with `--userns=keep-id`, which root cannot use."""
    options = [f"--user={user.name or f'{user.uid}:{user.gid}'}"]
    owner = ourselves(engine)
    if engine.kind == "podman" and user.uid not in (0, owner.uid):
        options += [f"--uidmap={each}" for each in _id_ranges(user.uid, owner.uid, engine.ids)]
        options += [f"--gidmap={each}" for each in _id_ranges(user.gid, owner.gid, engine.ids)]
    else:
        # Any other default would leave the workspace to a user that the container does not have.
        options.append("--userns=host")
    return options


def foreign_paths(folders: Iterable[Path]) -> list[Path]:
    """The topmost entries that another user owns, and so we may be unable to read or remove."""
    uid, found, pending = own_ids()[0], [], list(map(os.fspath, folders))
    while pending:
        path = pending.pop()
        try:
            status = os.lstat(path)
            if status.st_uid != uid:
                found.append(Path(path))
            elif stat.S_ISDIR(status.st_mode):
                with os.scandir(path) as entries:
                    pending += [entry.path for entry in entries]
        except PermissionError:
            found.append(Path(path))
        except OSError:
            continue
    return found


def _id_ranges(inner: int, outer: int, count: int) -> list[str]:
    """Ranges of `container:host:size` that make `inner` the host's `outer`, and move few others.

    The container's own `outer`, usually root, becomes the host's last id. Were the two simply
    exchanged, Podman would take the user's files in the image for root's.
    """
    last = count - 1
    moved = {inner: outer}
    if inner != outer:
        moved[outer] = last
        moved |= {last: inner} if inner < last else {}
    ranges, start = [(*pair, 1) for pair in moved.items()], 0
    for end in sorted({*moved.values(), count}):
        ranges.append((start, start, end - start))
        start = end + 1
    return [":".join(map(str, each)) for each in sorted(ranges) if each[2] > 0]
