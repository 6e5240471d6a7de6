"""Python projects, tested with pytest."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import replace

from arena_ls.ecosystems.files import is_named_as_test
from arena_ls.ecosystems.manifests import table
from arena_ls.ecosystems.protocols import FileTree, Machine
from arena_ls.ecosystems.python.manifest import PythonManifest
from arena_ls.ecosystems.python.probes import installed_packages, package_name
from arena_ls.ecosystems.recipe import Check, Recipe, SetupStep, lint, suite

_PLUGIN_OPTIONS = {
    r"--cov\b": "pytest-cov",
    r"-n\b|-nauto|--numprocesses": "pytest-xdist",
    r"--timeout\b": "pytest-timeout",
}
# The workspace has no tags, from which these build tools would take the version.
_PRETENDED_VERSIONS = {
    r"setuptools[-_]scm|hatch-vcs|flit[-_]scm": "SETUPTOOLS_SCM_PRETEND_VERSION",
    r"pdm-backend": "PDM_BUILD_SCM_VERSION",
    r"poetry[-_]dynamic[-_]versioning": "POETRY_DYNAMIC_VERSIONING_BYPASS",
    r"uv-dynamic-versioning": "UV_DYNAMIC_VERSIONING_BYPASS",
    r"\bpbr\b": "PBR_VERSION",
}
_COLLECTED = re.compile(r"(^|/)(test_[^/]*|[^/]*_test)\.py$")


def recipes(tree: FileTree, host: Machine) -> list[Recipe]:
    manifest = PythonManifest(tree)
    options = _pytest_options(tree, manifest)
    plugins = [name for sign, name in _PLUGIN_OPTIONS.items() if re.search(sign, options)]
    declared = set(map(package_name, manifest.everything))
    tests, linter = _tests(tree, options, declared), _linter(tree, manifest)
    tools = [name for name in ("pytest", *plugins) if name not in declared]
    needed = {"pytest", *plugins, *declared}
    if "pytest-cov" not in plugins:
        needed -= {"pytest-cov", "coverage"}

    uninstalled = tests and replace(tests, env=_import_path(tree))
    found = [Recipe(setup, None, tests, linter) for setup in _installs(tree, manifest, host, tools)]
    requirements = [*manifest.runtime, *manifest.extras.get(manifest.test_extra or "", [])]
    found.append(Recipe(_pip(tree, manifest, requirements, tools), None, uninstalled, linter))
    installed = installed_packages(host)
    if installed is not None and (needed <= installed or tests is None):
        as_it_is = Recipe((), None, uninstalled, linter, offline=True)
        # A pack that leans on this machine's packages would not work on the next one.
        is_plain = needed == {"pytest"} and not _pretended_version(tree)
        found.insert(0 if is_plain or tests is None else len(found), as_it_is)
    return [_with_linter(recipe, host) for recipe in found]


def _installs(
    tree: FileTree, manifest: PythonManifest, host: Machine, tools: list[str]
) -> Iterator[list[SetupStep]]:
    version = _pretended_version(tree)
    locked = next((above for above in tree.upwards() if above.has("uv.lock")), None)
    if locked and host.has("uv"):
        words = ["uv", "sync", "--frozen"]
        words += ["--extra", manifest.test_extra] if manifest.test_extra else []
        words += ["--group", manifest.test_group] if manifest.test_group else []
        # In a workspace, uv would put the environment beside the lock file, off the judge's PATH.
        place = {} if locked.folder in ("", tree.folder) else _environment_here(tree, locked)
        steps = [SetupStep("Install the project", shlex.join(words), tree.folder, version | place)]
        if missing := [name for name in tools if f'name = "{name}"' not in locked.text("uv.lock")]:
            steps.append(
                SetupStep("Install pytest", f"uv pip install {' '.join(missing)}", tree.folder)
            )
        yield steps
    if manifest.is_installable:
        target = f".[{manifest.test_extra}]" if manifest.test_extra else "."
        create, install = _pip(tree, manifest, ["-e", target], tools)
        yield [create, replace(install, label="Install the project", env=version)]


def _environment_here(tree: FileTree, locked: FileTree) -> dict[str, str]:
    return {"UV_PROJECT_ENVIRONMENT": f"{tree.folder.removeprefix(f'{locked.folder}/')}/.venv"}


def _pip(
    tree: FileTree, manifest: PythonManifest, first: list[str], tools: list[str]
) -> list[SetupStep]:
    files = [word for path in manifest.requirement_files for word in ("-r", path)]
    words = ["python", "-m", "pip", "install", *first, *files, *manifest.for_tests, *tools]
    return [
        SetupStep("Make an environment", "python -m venv .venv", tree.folder),
        SetupStep("Install what the tests need", shlex.join(words), tree.folder),
    ]


def _pretended_version(tree: FileTree) -> dict[str, str]:
    text = tree.text("pyproject.toml") + tree.text("setup.py")
    return {name: "999.0.0" for sign, name in _PRETENDED_VERSIONS.items() if re.search(sign, text)}


def _import_path(tree: FileTree) -> dict[str, str]:
    has_src = any(path.startswith("src/") and path.endswith(".py") for path in tree.paths)
    return {"PYTHONPATH": "src"} if has_src else {}


def _pytest_options(tree: FileTree, manifest: PythonManifest) -> str:
    settings = table(manifest.pyproject, "tool", "pytest")
    found = [str(each.get("addopts", "")) for each in (settings, table(settings, "ini_options"))]
    for name in ("pytest.ini", "tox.ini", "setup.cfg"):
        found += re.findall(r"(?m)^addopts\s*=(.*(?:\n[ \t].*)*)", tree.text(name))
    return " ".join(found)


def _tests(tree: FileTree, options: str, declared: set[str]) -> Check | None:
    files = [path for path in tree.paths if path.endswith(".py") and is_named_as_test(path)]
    if not files:
        return None
    words = ["python", "-m", "pytest"]
    # Every test must run whatever the others do, and measuring is no part of the task.
    words += (
        ["--maxfail=0"] if re.search(r"(?<![\w-])-\w*x\b|--exitfirst|--maxfail", options) else []
    )
    words += ["--no-cov"] if re.search(r"--cov\b", options) else []
    words += ["--benchmark-disable"] if "pytest-benchmark" in declared else []
    words += [] if any(map(_COLLECTED.search, files)) else files
    return suite(shlex.join(words), tree.folder, "pytest")


def _linter(tree: FileTree, manifest: PythonManifest) -> Check | None:
    if "ruff" in table(manifest.pyproject, "tool") or tree.has("ruff.toml", ".ruff.toml"):
        return lint("ruff check --no-fix .", tree.folder, reports=True)
    if tree.has(".flake8") or "[flake8]" in tree.text("setup.cfg") + tree.text("tox.ini"):
        return lint("flake8 --extend-exclude .venv,.arena", tree.folder)
    return None


def _with_linter(recipe: Recipe, host: Machine) -> Recipe:
    """Adds the step that installs the linter, unless the machine has it."""
    if recipe.lint is None or host.has(program := recipe.lint.command.split()[0]):
        return recipe
    folder = recipe.lint.cwd
    uses_uv = any(step.command.startswith("uv ") for step in recipe.setup)
    install = f"{'uv' if uses_uv else 'python -m'} pip install {program}"
    create = (
        [] if recipe.setup else [SetupStep("Make an environment", "python -m venv .venv", folder)]
    )
    if create and recipe.tests:
        install += " pytest"
    return replace(recipe, lint_setup=[*create, SetupStep(f"Install {program}", install, folder)])
