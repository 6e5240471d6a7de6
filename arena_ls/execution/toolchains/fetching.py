"""Installing a version into our cache."""

import os
import shutil

from arena_ls.ecosystems.versions import Versions


def can_fetch(versions: Versions) -> bool:
    """Whether there is a way to try."""
    return versions.uv_fetches or bool(versions.conda_packages and _conda())


def _conda() -> str | None:
    names = (os.environ.get("MAMBA_EXE"), "micromamba", "mamba", os.environ.get("CONDA_EXE"))
    return next(filter(None, (shutil.which(name) for name in (*names, "conda") if name)), None)
