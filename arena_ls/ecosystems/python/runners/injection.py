"""Puts our recording code where the project's Python imports it."""

import json
import os
import secrets
from pathlib import Path

from arena_ls.ecosystems.testing.runner import PlannedRun

_SOURCE = Path(__file__).with_name("injected")


def new_package(run: PlannedRun, *modules: str) -> tuple[str, dict[str, bytes]]:
    """The name and the files of a package of these modules. No project has such a name."""
    name = f"arena_report_{secrets.token_hex(4)}"
    settings = {
        "checkout": run.checkout,
        "own": run.own_folders,
        "workspace": os.path.realpath(run.paths.files.root),
        "folder": os.path.realpath(run.paths.folder),
    }
    files = {
        f"{name}/{module}.py": (_SOURCE / f"{module}.py").read_bytes()
        for module in ("__init__", "recording", *modules)
    }
    return name, {**files, f"{name}/settings.json": json.dumps(settings).encode()}


def import_path(run: PlannedRun) -> str:
    return os.pathsep.join(filter(None, [run.environment.get("PYTHONPATH"), str(run.private)]))
