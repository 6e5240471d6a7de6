"""`tests/`: the frozen task with a copy of the code that judges it, so that it needs no install."""

import shutil
import sys
from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import arena_ls
from arena_ls.integrations.harbor.rendering import write_template
from arena_ls.integrations.harbor.toolchains import Toolchains
from arena_ls.integrations.harbor.verifier import SETTINGS_FILE, TASK_FOLDER, VerifierSettings
from arena_ls.pack.bundled import SCHEMAS
from arena_ls.pack.schema import PACK_SCHEMA_FILE
from arena_ls.repository.task import Task

_PACKAGES = (
    *("text", "system", "ecosystems", "pack", "settings", "repository", "execution"),
    *("results", "judges", "agents", "runner"),
)
_MODULES = (
    "__init__.py",
    "errors.py",
    "remedies.py",
    "integrations/__init__.py",
    "integrations/harbor/__init__.py",
    "integrations/harbor/verifier.py",
    "integrations/harbor/work.py",
)
_DEPENDENCIES = {
    "filelock": "filelock",
    "h11": "h11",
    "jsonschema": "jsonschema",
    "platformdirs": "platformdirs",
    "psutil": "psutil",
    "pydantic": "pydantic",
    "pytest": "pytest",
    "PyYAML": "yaml",
    "referencing": "referencing",
    "regress": "regress",
    "tomli-w": "tomli_w",
    "unidiff": "unidiff",
    "uv": "uv",
    "webencodings": "webencodings",
}
"""What judging imports: each distribution with its module."""
_IMAGE = {"sys_platform": "linux", "platform_system": "Linux", "os_name": "posix", "extra": ""}


def write_verifier(
    task: Task, settings: VerifierSettings, toolchains: Toolchains, folder: Path
) -> None:
    write_template("verifier.Dockerfile", folder / "Dockerfile", toolchains=toolchains)
    write_template(
        "test.sh", folder / "test.sh", modules=list(_DEPENDENCIES.values()), python=sys.executable
    )
    (folder / SETTINGS_FILE).write_bytes(settings.model_dump_json(indent=2).encode())
    pins = "".join(f"{name}=={version}\n" for name, version in _pins(list(_DEPENDENCIES)))
    (folder / "requirements.txt").write_bytes(pins.encode())
    _copy_task(task, folder / TASK_FOLDER)
    _copy_code(folder)


def _copy_task(task: Task, folder: Path) -> None:
    task.copy_to(folder)
    # The verifier is in a container already.
    changes = {"pack_path": task.pack_file.path.name, "container": None}
    manifest = task.manifest.model_copy(update=changes)
    replace(task, folder=folder, manifest=manifest).save()


def _copy_code(folder: Path) -> None:
    source, copy = Path(arena_ls.__file__).parent, folder / "arena_ls"
    unused = shutil.ignore_patterns("__pycache__", "cluster.py", "worker.py")
    for package in _PACKAGES:
        shutil.copytree(source / package, copy / package, ignore=unused)
    files = {source / module: copy / module for module in _MODULES}
    files[SCHEMAS / PACK_SCHEMA_FILE] = folder / "schemas" / PACK_SCHEMA_FILE
    for original, target in files.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(original, target)


def _pins(names: Sequence[str]) -> list[tuple[str, str]]:
    """The versions installed here, of these and of all that they need on Linux."""
    versions: dict[str, str] = {}
    pending = list(names)
    while pending:
        if (name := canonicalize_name(pending.pop())) in versions:
            continue
        try:
            installed = distribution(name)
        except PackageNotFoundError:
            # A Linux-only package that this system lacks: pip chooses its version.
            continue
        versions[name] = installed.version
        needs = map(Requirement, installed.requires or ())
        pending += [need.name for need in needs if not need.marker or need.marker.evaluate(_IMAGE)]
    return sorted(versions.items())
