"""Python projects, installed with uv as they were at their commit."""

from collections.abc import Iterator
from dataclasses import replace

from arena_ls.ecosystems.manifests import table
from arena_ls.ecosystems.protocols import FileTree, Machine
from arena_ls.ecosystems.python.probes import installed_packages, package_name
from arena_ls.ecosystems.python.projects.eras import versions_for, will_do
from arena_ls.ecosystems.python.projects.installs import (
    InstallCommands,
    environment,
    is_versioned_by_git,
    with_pip,
)
from arena_ls.ecosystems.python.projects.manifest import PythonManifest
from arena_ls.ecosystems.python.projects.suites import needed_tools, suites
from arena_ls.ecosystems.recipe import Check, Recipe, SetupStep, lint


def recipes(tree: FileTree, host: Machine) -> list[Recipe]:
    manifest = PythonManifest(tree)
    checks = suites(tree, manifest)
    tests, other_tests = next(iter(checks), None), checks[1:]
    versions = versions_for(tree, manifest, host)
    best, *nearby = [{"python": version} for version in versions] or [{}]

    dated = list(_dated(tree, manifest, tests))
    found = [replace(recipe, toolchain=best) for recipe in dated]
    found += [replace(next(_dated(tree, manifest, each)), toolchain=best) for each in other_tests]
    found += [replace(recipe, toolchain=each) for each in nearby for recipe in dated]
    # Some indexes give no upload times, and uv then finds nothing as of any date.
    last = (nearby or [best])[0]
    undated = [replace(each, toolchain=last) for each in _undated(tree, manifest, tests)]
    # Our own uv stands in for a missing one, except in an image for another system than ours.
    if host.output_of(["uv", "--version"]):
        found += undated
    else:
        found = [replace(each, setup=with_pip(each.setup)) for each in undated]

    needed = {*needed_tools(tree, manifest, tests), *map(package_name, manifest.everything)}
    if "pytest-cov" not in needed_tools(tree, manifest, tests):
        needed -= {"pytest-cov", "coverage"}
    installed = installed_packages(host)
    if installed is not None and (needed <= installed or tests is None):
        as_it_is = Recipe((), None, _uninstalled(tree, tests), offline=True)
        # A pack that leans on this machine's packages would not work on the next one.
        is_plain = (
            needed <= {"pytest"} and not is_versioned_by_git(tree) and not tree.has("uv.lock")
        )
        is_first = tests is None or (is_plain and will_do(tree, manifest, host))
        found.insert(0 if is_first else len(found), as_it_is)
    distinct = [recipe for at, recipe in enumerate(found) if recipe not in found[:at]]
    linter = _linter(tree, manifest)
    return [_with_linter(replace(recipe, lint=linter), host) for recipe in distinct]


def _dated(tree: FileTree, manifest: PythonManifest, tests: Check | None) -> Iterator[Recipe]:
    installs = _installs(tree, manifest, tests)
    if locked := installs.from_uv_lock():
        yield Recipe(locked, None, tests)
    for pinned in (True, False):
        if manifest.is_installable:
            yield Recipe(installs.from_index(editable=True, dated=True, pinned=pinned), None, tests)
        setup = installs.from_index(editable=False, dated=True, pinned=pinned)
        yield Recipe(setup, None, _uninstalled(tree, tests))


def _undated(tree: FileTree, manifest: PythonManifest, tests: Check | None) -> Iterator[Recipe]:
    installs = _installs(tree, manifest, tests)
    if manifest.is_installable:
        yield Recipe(installs.from_index(editable=True, dated=False, pinned=True), None, tests)
    setup = installs.from_index(editable=False, dated=False, pinned=True)
    yield Recipe(setup, None, _uninstalled(tree, tests))


def _installs(tree: FileTree, manifest: PythonManifest, tests: Check | None) -> InstallCommands:
    declared = set(map(package_name, manifest.everything))
    tools = [name for name in needed_tools(tree, manifest, tests) if name not in declared]
    return InstallCommands(tree, manifest, tools)


def _uninstalled(tree: FileTree, tests: Check | None) -> Check | None:
    if tests is None:
        return None
    if any(path.startswith("src/") and path.endswith(".py") for path in tree.paths):
        return replace(tests, env={**tests.env, "PYTHONPATH": "src"})
    # Python puts a script's own folder on the import path, and not the current one.
    is_below = "/" in tests.command.split()[1]
    return replace(tests, env={**tests.env, "PYTHONPATH": "."}) if is_below else tests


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
    install = f"uv pip install {program}"
    create = [] if recipe.setup else [environment(folder)]
    if create and recipe.tests and recipe.tests.runner == "pytest":
        install += " pytest"
    return replace(recipe, lint_setup=[*create, SetupStep(f"Install {program}", install, folder)])
