"""The packs that a workspace has run, and on which repository. Their runs may be anywhere."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path

from arena_ls.results.store.atomic import write_atomically
from arena_ls.system.folders import cache_folder


def known_packs(workspace: Path | None) -> dict[Path, Path | None]:
    """Each pack, with the repository that its last command named. What is gone is left out."""
    try:
        stored = json.loads(_file(workspace).read_bytes())
        packs = {Path(pack): Path(repo) if repo else None for pack, repo in stored.items()}
        return {pack: repo for pack, repo in packs.items() if (repo or pack).exists()}
    except (OSError, ValueError, TypeError, AttributeError):
        return {}


def remember_pack(workspace: Path | None, pack: Path, repo: Path | None) -> None:
    packs = known_packs(workspace) | {pack: repo}
    stored = {str(pack): repo and str(repo) for pack, repo in packs.items()}
    # A cache that cannot be written must not stop a run.
    with suppress(OSError):
        write_atomically(_file(workspace), json.dumps(stored).encode())


def _file(workspace: Path | None) -> Path:
    name = hashlib.sha256(bytes(workspace) if workspace else b"").hexdigest()[:32]
    return cache_folder() / "workspaces" / f"{name}.json"
