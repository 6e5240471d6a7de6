"""The user's own folders, which no repository can reach into."""

import os
from pathlib import Path

import platformdirs

_APP = "arena-ls"


def config_folder() -> Path:
    return _under_arena_home("config") or platformdirs.user_config_path(_APP, appauthor=False)


def cache_folder() -> Path:
    return _under_arena_home("cache") or platformdirs.user_cache_path(_APP, appauthor=False)


def _under_arena_home(name: str) -> Path | None:
    home = os.environ.get("ARENA_HOME")
    return Path(home).absolute() / name if home else None


def packages_folder() -> Path:
    return cache_folder() / "packages"


def baselines_folder() -> Path:
    return cache_folder() / "baselines"
