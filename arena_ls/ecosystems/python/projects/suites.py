"""The commands that run a project's tests."""

import posixpath
import re
import shlex
from collections.abc import Iterator

from arena_ls.ecosystems.files import is_named_as_test
from arena_ls.ecosystems.manifests import table
from arena_ls.ecosystems.protocols import FileTree
from arena_ls.ecosystems.python.probes import package_name
from arena_ls.ecosystems.python.projects.manifest import PythonManifest, ci_settings
from arena_ls.ecosystems.python.runners.unittest_runner import runner_in_script
from arena_ls.ecosystems.recipe import Check, suite

_PLUGIN_OPTIONS = {
    r"--cov\b": "pytest-cov",
    r"-n\b|-nauto|--numprocesses": "pytest-xdist",
    r"--timeout\b": "pytest-timeout",
}
_COLLECTED = re.compile(r"(^|/)(test_[^/]*|[^/]*_test)\.py$")
_SCRIPT = re.compile(r"([\w-]+/)?(run_?tests?|manage)\.py")
_DJANGO_COMMAND = re.compile(
    r"(?m)(?:([\w./-]*manage\.py)|django-admin(?:\.py)?\S*|-m django) test\b([^\n;&|#]*)"
)
_DJANGO_SETTINGS = re.compile(r"(tests?\w*/(\w+/)?settings|(\w+/)?tests?_?settings)\.py")
_PYTEST_SETTINGS = ("pytest.ini", "pyproject.toml", "setup.cfg", "tox.ini")
_MOST_FILES_READ = 40


def suites(tree: FileTree, manifest: PythonManifest) -> list[Check]:
    """The project's own runner first."""
    files = [path for path in tree.paths if path.endswith(".py") and is_named_as_test(path)]
    # With `python_files`, the tests may have any names.
    if not files and not any("python_files" in tree.text(name) for name in _PYTEST_SETTINGS):
        return []
    declared = set(map(package_name, manifest.everything))
    pytest = _pytest(tree, manifest, files, declared)
    sources = [tree.text(path) for path in files[:_MOST_FILES_READ]]
    uses_pytest = "pytest" in declared or _is_set_up_for_pytest(tree, sources)
    if "pytest-django" in declared:
        return [pytest]
    own = [*_django(tree, manifest, declared), *_scripts(tree)][:1]
    if own:
        is_django = own[0].runner == "django" and not _is_set_up_for_pytest(tree, sources)
        return [pytest, *own] if uses_pytest and not is_django else [*own, pytest]
    return [pytest] if uses_pytest else [*_discovery(tree, files, sources), pytest]


def needed_tools(tree: FileTree, manifest: PythonManifest, tests: Check | None) -> list[str]:
    if tests is None or tests.runner != "pytest":
        return ["django"] if tests and tests.runner == "django" else []
    options = _pytest_options(tree, manifest)
    return ["pytest", *(name for sign, name in _PLUGIN_OPTIONS.items() if re.search(sign, options))]


def _is_set_up_for_pytest(tree: FileTree, sources: list[str]) -> bool:
    settings = "".join(map(tree.text, ("pyproject.toml", "setup.cfg", "tox.ini")))
    return (
        any(path.endswith(("conftest.py", "pytest.ini")) for path in tree.paths)
        or bool(re.search(r"(?m)^\[(tool[.:])?pytest", settings))
        or any(re.search(r"(?m)^(import pytest|from pytest|def test_)", each) for each in sources)
    )


def _pytest_options(tree: FileTree, manifest: PythonManifest) -> str:
    settings = table(manifest.pyproject, "tool", "pytest")
    found = [str(each.get("addopts", "")) for each in (settings, table(settings, "ini_options"))]
    for name in ("pytest.ini", "tox.ini", "setup.cfg"):
        found += re.findall(r"(?m)^addopts\s*=(.*(?:\n[ \t].*)*)", tree.text(name))
    return " ".join(found)


def _pytest(
    tree: FileTree, manifest: PythonManifest, files: list[str], declared: set[str]
) -> Check:
    options = _pytest_options(tree, manifest)
    words = ["python", "-m", "pytest"]
    # Every test must run whatever the others do, and measuring is no part of the task.
    words += (
        ["--maxfail=0"] if re.search(r"(?<![\w-])-\w*x\b|--exitfirst|--maxfail", options) else []
    )
    words += ["--no-cov"] if re.search(r"--cov\b", options) else []
    words += ["--benchmark-disable"] if "pytest-benchmark" in declared else []
    words += [] if any(map(_COLLECTED.search, files)) else files
    return suite(shlex.join(words), tree.folder, "pytest", _settings_variable(manifest))


def _settings_variable(manifest: PythonManifest) -> dict[str, str]:
    settings = manifest.tox.django_settings
    return {"DJANGO_SETTINGS_MODULE": settings} if settings else {}


def _django(tree: FileTree, manifest: PythonManifest, declared: set[str]) -> Iterator[Check]:
    """As tox, the Makefile or CI runs it; else by its scripts; else with its test settings."""
    variables = _settings_variable(manifest)
    for text in (manifest.tox.commands, tree.text("Makefile"), *ci_settings(tree)):
        for script, rest in _DJANGO_COMMAND.findall(text.replace("{toxinidir}", ".")):
            rest = re.sub(r"\{posargs:?([^}]*)\}", r"\1", rest).replace(
                "--settings ", "--settings="
            )
            words = re.findall(r"(?<!\S)(--settings=[\w.]+|[a-z_][\w./]*)(?!\S)", rest)
            # Any other word may be the value of an option that is left out.
            words = [word for word in words if word[0] == "-" or _is_module(tree, word)]
            has_settings = variables or any(word.startswith("--settings") for word in words)
            if tree.has(script) if script else has_settings:
                start = [posixpath.normpath(script)] if script else ["-m", "django"]
                command = shlex.join(["python", *start, "test", "--noinput", *words])
                yield suite(command, tree.folder, "django", variables)
    yield from (each for each in _scripts(tree) if each.runner == "django")
    for path in filter(_DJANGO_SETTINGS.fullmatch, tree.paths if "django" in declared else ()):
        module = path.removesuffix(".py").replace("/", ".")
        yield suite(f"python -m django test --noinput --settings={module}", tree.folder, "django")


def _is_module(tree: FileTree, label: str) -> bool:
    path = label.replace(".", "/").rstrip("/")
    return any(f"/{path}/" in f"/{each.removesuffix('.py')}/" for each in tree.paths)


def _scripts(tree: FileTree) -> Iterator[Check]:
    paths = [path for path in tree.paths if _SCRIPT.fullmatch(path)]
    for path in sorted(paths, key=lambda path: (path.endswith("manage.py"), path.count("/"))):
        if not path.startswith(("example", "demo")) and (
            runner := runner_in_script(tree.text(path))
        ):
            folder = posixpath.dirname(path)
            words = ["test", "--noinput", *filter(None, [folder])] if "manage" in path else []
            yield suite(shlex.join(["python", path, *words]), tree.folder, runner)


def _discovery(tree: FileTree, files: list[str], sources: list[str]) -> Iterator[Check]:
    """Only if discovery would find every test file."""
    start = posixpath.commonpath([posixpath.dirname(path) for path in files])
    is_found = all(posixpath.basename(path).startswith("test") for path in files)
    is_found &= all(_is_package(tree, posixpath.dirname(path), start) for path in files)
    if is_found and any("unittest" in source for source in sources):
        words = ["discover", "-s", start] if start else ["discover"]
        words += ["-t", "."] if start and _is_package(tree, start, "") else []
        yield suite(shlex.join(["python", "-m", "unittest", *words]), tree.folder, "unittest")


def _is_package(tree: FileTree, folder: str, top: str) -> bool:
    return folder == top or (
        tree.has(f"{folder}/__init__.py") and _is_package(tree, posixpath.dirname(folder), top)
    )
