"""Which repository a pack is about, and where it is published."""

import re
from dataclasses import dataclass
from pathlib import Path

from arena_ls.errors import ArenaError
from arena_ls.pack.bundled import is_bundled
from arena_ls.remedies import Remedy
from arena_ls.repository.git import GitError, read_git, start_reading

DEMO_MARKER = ".arena-demo"
"""The file at the top of a copy of the demo. That is no git repository, since VS Code would ask
whether to trust one."""
_URL = re.compile(r"(?:[\w+.-]+://)(?:.*@)?(?P<host>[^/]*)(?P<path>[^?#]*).*")
_LIKE_SCP = re.compile(r"(?:[^/]*@)?(?P<host>[^/:\\]{2,}):(?P<path>.*)")


_BUILTIN = "builtin://"


@dataclass(frozen=True)
class Places:
    source: Path
    """What gets snapshotted."""
    home: Path
    """Where `arena.toml` and `.arena/` are. It differs from `source` for a `builtin://` pack."""


def locate(
    pack_path: Path | None,
    repo_source: str = "user",
    *,
    repo: Path | None = None,
    cwd: Path | None = None,
) -> Places:
    current = (cwd or Path.cwd()).resolve()
    if repo is not None:
        home = (current / repo).resolve()
        if not home.is_dir():
            raise ArenaError(
                f"The repository {repo} is not a folder.", remedy=Remedy("choose-repository")
            )
    elif pack_path is None or is_bundled(pack_path):
        home = _nearest_root(current) or current
    else:
        home = _nearest_root(pack_path.resolve().parent) or current
    if pack_path is None or not repo_source.startswith(_BUILTIN):
        return Places(home, home)
    source = pack_path.resolve().parent.parent / "repos" / repo_source.removeprefix(_BUILTIN)
    if not source.is_dir():
        raise ArenaError(
            f"The repository {repo_source} does not exist: there is no folder {source}. "
            "Put it there, or remove repoSource to use your own repository."
        )
    return Places(source, home)


def top_level(folder: Path) -> Path | None:
    """The root of the git work tree that holds the folder."""
    root = _nearest_root(folder)
    return root if root and (root / ".git").exists() else None


def uses_own_python(source: Path) -> bool:
    """The bundled repositories, and the demo's copy of one, need nothing of the user's."""
    return is_bundled(source) or (source.parent.parent / DEMO_MARKER).exists()


def _nearest_root(folder: Path) -> Path | None:
    """The demo is a root of its own, even below a home folder that is in git."""
    above = (folder, *folder.parents)
    return next((f for f in above if (f / ".git").exists() or (f / DEMO_MARKER).exists()), None)


def resolve_commit(repository: Path, revision: str) -> str:
    """The full hash of a commit that a pack names."""
    if top_level(repository) is None:
        raise ArenaError(
            f"The commit {revision} cannot be read: {repository} is not in a git repository.",
            remedy=Remedy("choose-repository"),
        )
    try:
        found = read_git(
            repository, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}"
        )
    except GitError as error:
        if "single revision" not in error.cause:
            raise
        raise ArenaError(
            f"There is no commit {revision} in {repository}. Check the hash; "
            "a shallow clone needs `git fetch --unshallow`."
        ) from None
    return found.decode().strip()


def remote_addresses(checkout: Path) -> list[str]:
    """Each as `host/path`, or as a path if it is on this machine. None has a login or a port."""
    reading = start_reading(checkout, "config", "--null", "--get-regexp", r"^remote\..*\.url$")
    entries = reading.communicate()[0].decode(errors="replace").split("\0")
    addresses = (_address(entry.partition("\n")[2].strip()) for entry in entries)
    return list(dict.fromkeys(filter(None, addresses)))


def _address(url: str) -> str:
    # What follows a remote helper's name may be any command line.
    if re.match(r"\w+::", url):
        return ""
    if found := _URL.fullmatch(url) or _LIKE_SCP.fullmatch(url):
        host = re.sub(r":\d*$", "", found["host"]).lower()
        url = f"{host}/{found['path'].lstrip('/')}"
    return url.rstrip("/").removesuffix(".git").rstrip("/")
