"""Where package managers write, so that no trial can leave anything for the next."""

from collections.abc import Mapping
from pathlib import Path

EVERYWHERE = {
    # An edit to a hard-linked file would reach the store, and every later install from it.
    "UV_LINK_MODE": "copy",
    "npm_config_package_import_method": "clone-or-copy",
    "pnpm_config_package_import_method": "clone-or-copy",
    # An environment elsewhere would be no part of the prepared state.
    "POETRY_VIRTUALENVS_IN_PROJECT": "true",
    "PIPENV_VENV_IN_PROJECT": "1",
}


def sandboxed_caches(temp: Path, host: Mapping[str, str]) -> dict[str, str]:
    cache = temp / ".cache"
    return {"XDG_CACHE_HOME": str(cache), "npm_config_cache": str(cache / "npm")}
