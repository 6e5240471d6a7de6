"""The ways to install a project with uv."""

import re
import shlex
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta

from arena_ls.ecosystems.protocols import FileTree
from arena_ls.ecosystems.python.probes import package_name
from arena_ls.ecosystems.python.projects.locks import pins
from arena_ls.ecosystems.python.projects.manifest import PythonManifest
from arena_ls.ecosystems.recipe import SetupStep

# These build tools take the version from a tag, which a clone may lack.
_PRETENDED_VERSIONS = {
    r"setuptools[-_]scm|hatch-vcs|flit[-_]scm": "SETUPTOOLS_SCM_PRETEND_VERSION",
    r"pdm-backend": "PDM_BUILD_SCM_VERSION",
    r"poetry[-_]dynamic[-_]versioning": "POETRY_DYNAMIC_VERSIONING_BYPASS",
    r"uv-dynamic-versioning": "UV_DYNAMIC_VERSIONING_BYPASS",
    r"\bpbr\b": "PBR_VERSION",
}
_EDITABLE_SINCE = "2023-01-01T00:00:00Z"
"""Earlier back ends cannot make editable installs for uv, and later ones refuse old projects."""
_BACK_ENDS = ("poetry-core", "flit-core")
# With `python`, the one on PATH wins over a .python-version and over uv's own.
_PYTHON = ("--python", "python")


@dataclass(frozen=True)
class InstallCommands:
    tree: FileTree
    manifest: PythonManifest
    tools: list[str]
    """What the test command needs, and the project does not declare."""

    def from_uv_lock(self) -> list[SetupStep] | None:
        tree, manifest = self.tree, self.manifest
        locked = next((above for above in tree.upwards() if above.has("uv.lock")), None)
        if locked is None:
            return None
        extras = manifest.test_extras
        if not extras and not manifest.test_group and "dev" in manifest.extras:
            extras = ["dev"]
        extras = list(dict.fromkeys([*extras, *manifest.imported_extras]))
        words = ["uv", "sync", "--frozen", *_PYTHON, *_each("--extra", extras)]
        words += ["--group", manifest.test_group] if manifest.test_group else []
        variables = _pretended_version(tree)
        if locked.folder not in ("", tree.folder):
            # In a workspace, uv would put the environment beside the lock file, off the PATH.
            inner = tree.folder.removeprefix(f"{locked.folder}/")
            variables["UV_PROJECT_ENVIRONMENT"] = f"{inner}/.venv"
        steps = [SetupStep("Install the project", shlex.join(words), tree.folder, variables)]
        wanted = [*self.tools, *manifest.for_tests]
        text = locked.text("uv.lock")
        if missing := [each for each in wanted if f'name = "{package_name(each)}"' not in text]:
            command = shlex.join(["uv", "pip", "install", *self._date_options(), *missing])
            steps.append(SetupStep("Install what the tests need", command, tree.folder))
        return steps

    def from_index(self, *, editable: bool, dated: bool, pinned: bool) -> list[SetupStep]:
        manifest = self.manifest
        wanted = [*manifest.for_tests, *self.tools]
        if not editable:
            wanted = [*manifest.runtime, *wanted]
        if manifest.needed(manifest.listed) == manifest.listed:
            files = list(_each("-r", manifest.requirement_files))
        else:
            files, wanted = [], [*wanted, *manifest.needed(manifest.listed)]
        if pinned:
            locked = pins(self.tree, [*manifest.everything, *self.tools])
            names = set(map(package_name, locked))
            wanted = [e for e in wanted if "[" in e or package_name(e) not in names] + locked
        options = self._date_options() if dated else []
        if options and self._date() < "2024":
            # Every environment of the time had it, so projects use pkg_resources and do not say.
            wanted.append("setuptools")
        words = [*(["-e", "."] if editable else []), *files, *dict.fromkeys(wanted)]
        if not words:
            return [environment(self.tree.folder)]
        install = SetupStep(
            "Install the project" if editable else "Install what the tests need",
            shlex.join(["uv", "pip", "install", *options, *words]),
            self.tree.folder,
            _pretended_version(self.tree) if editable else {},
        )
        return [environment(self.tree.folder), install]

    def _date(self) -> str:
        """The midnight after the commit, so that the commits of one day share an installation."""
        date = self.tree.date
        return f"{date + timedelta(days=1):%Y-%m-%d}T00:00:00Z" if date else ""

    def _date_options(self) -> list[str]:
        if not (date := self._date()):
            return []
        text = self.tree.text("pyproject.toml").replace("_", "-")
        exempt = ["setuptools", "wheel", *(name for name in _BACK_ENDS if name in text)]
        later = [f"{name}={_EDITABLE_SINCE}" for name in exempt if date < _EDITABLE_SINCE]
        return ["--exclude-newer", date, *_each("--exclude-newer-package", later)]


def environment(folder: str) -> SetupStep:
    # Setup runs again, over its own result, when a patch changes the dependencies.
    command = shlex.join(["uv", "venv", "--allow-existing", "--no-project", *_PYTHON])
    return SetupStep("Make an environment", command, folder)


def with_pip(steps: Sequence[SetupStep]) -> list[SetupStep]:
    """The steps of an install that has no date and no `uv.lock`, for a machine without uv."""
    return [
        replace(step, command="python -m venv .venv")
        if step == environment(step.cwd)
        else replace(step, command=f"python -m {step.command.removeprefix('uv ')}")
        for step in steps
    ]


def is_versioned_by_git(tree: FileTree) -> bool:
    return bool(_version_variables(tree))


def _pretended_version(tree: FileTree) -> dict[str, str]:
    return {} if tree.has_version_tag else _version_variables(tree)


def _version_variables(tree: FileTree) -> dict[str, str]:
    text = tree.text("pyproject.toml") + tree.text("setup.py") + tree.text("setup.cfg")
    return {name: "999.0.0" for sign, name in _PRETENDED_VERSIONS.items() if re.search(sign, text)}


def _each(option: str, values: Iterable[str]) -> Iterator[str]:
    return (word for value in values for word in (option, value))
