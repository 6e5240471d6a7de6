"""What a Python project and its tests depend on, read from its manifests without running them."""

import ast
import re
import warnings
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

from arena_ls.ecosystems.manifests import strings, table
from arena_ls.ecosystems.protocols import FileTree
from arena_ls.ecosystems.python.probes import package_name
from arena_ls.ecosystems.python.projects.requirements import (
    imported_by_tests,
    ini,
    lines,
    required_by,
    without_other_tools,
)
from arena_ls.ecosystems.python.projects.tox import ToxEnvironment

_FOR_TESTS = ("test", "tests", "testing", "pytest")
_FOR_DEVELOPMENT = ("dev", "develop", "development")
_REQUIREMENT_FILES = (
    *("requirements-{}", "requirements_{}", "requirements/{}"),
    *(
        "{}-requirements",
        "{}_requirements",
        "{}/requirements",
        "requirements.{}",
        "requirements/requirements-{}",
    ),
)
_PIP_INSTALL = re.compile(r"(?m)\bpip3? install ([^;&|#$\n]*)$")


class PythonManifest:
    def __init__(self, tree: FileTree) -> None:
        self._tree = tree
        self.pyproject = tree.toml("pyproject.toml")
        self._project = table(self.pyproject, "project")
        self._poetry = table(self.pyproject, "tool", "poetry")
        self._setup_cfg = ini(tree.text("setup.cfg"))
        self._setup_py = _setup_arguments(tree.text("setup.py"))
        self.tox = ToxEnvironment(tree)

    @property
    def requires_python(self) -> str:
        stated = (
            self._project.get("requires-python"),
            table(self._setup_cfg, "options").get("python_requires"),
            self._setup_py.get("python_requires"),
            _specifier(_squeezed(table(self._poetry, "dependencies").get("python"))),
        )
        return next((each for each in stated if each and isinstance(each, str)), "")

    @property
    def is_installable(self) -> bool:
        tool = table(self.pyproject, "tool")
        if False in (self._poetry.get("package-mode"), table(tool, "uv").get("package")):
            return False
        return self._tree.has("setup.py") or "build-system" in self.pyproject

    @property
    def runtime(self) -> list[str]:
        return [
            *strings(self._project.get("dependencies")),
            *_from_poetry(table(self._poetry, "dependencies")),
            *lines(table(self._setup_cfg, "options").get("install_requires", "")),
            *strings(self._setup_py.get("install_requires")),
            *table(self._tree.toml("Pipfile"), "packages"),
            *strings(table(self.pyproject, "tool", "flit", "metadata").get("requires")),
        ]

    @property
    def extras(self) -> dict[str, list[str]]:
        configured = table(self._setup_cfg, "options.extras_require")
        declared = table(self._setup_py, "extras_require")
        declared |= table(self.pyproject, "tool", "flit", "metadata", "requires-extra")
        declared |= table(self._project, "optional-dependencies")
        return {
            **{name: lines(text) for name, text in configured.items()},
            **{name: strings(items) for name, items in declared.items()},
        }

    @property
    def test_extra(self) -> str | None:
        return _first(self.extras, _FOR_TESTS)

    @property
    def test_group(self) -> str | None:
        return _first(table(self.pyproject, "dependency-groups"), _FOR_TESTS)

    @property
    def test_extras(self) -> list[str]:
        """With those that tox or Hatch installs for the tests."""
        named = [self.test_extra, *self.tox.extras, *strings(self._hatch_tests.get("features"))]
        return [name for name in dict.fromkeys(named) if name and name in self.extras]

    @cached_property
    def for_tests(self) -> list[str]:
        """All that the tests need beyond the project, less its other tools."""
        groups = table(self._poetry, "group")
        tool = table(self.pyproject, "tool")
        pdm = table(tool, "pdm", "dev-dependencies")
        hatch = self._hatch_tests
        specific: list[Iterable[str]] = [
            self._group(self.test_group or ""),
            (each for name in self.test_extras for each in self.extras[name]),
            (each for path in self._test_files() for each in required_by(self._tree, path)),
            _from_poetry(table(groups, _first(groups, _FOR_TESTS) or "", "dependencies")),
            strings(pdm.get(_first(pdm, _FOR_TESTS) or "")),
            strings(self._setup_py.get("tests_require")),
            lines(table(self._setup_cfg, "options").get("tests_require", "")),
            strings(hatch.get("dependencies")) + strings(hatch.get("extra-dependencies")),
        ]
        general: list[Iterable[str]] = [
            self._group("dev"),
            self.extras.get(_first(self.extras, _FOR_DEVELOPMENT) or "", []),
            _from_poetry(table(groups, "dev", "dependencies")),
            _from_poetry(table(self._poetry, "dev-dependencies")),
            strings(pdm.get("dev")) + strings(table(tool, "uv").get("dev-dependencies")),
            strings(table(tool, "rye").get("dev-dependencies")),
            table(self._tree.toml("Pipfile"), "dev-packages"),
            (each for path in self._development_files() for each in required_by(self._tree, path)),
            strings(table(tool, "hatch", "envs", "default").get("dependencies")),
        ]
        places = [each for each in map(self.needed, specific) if each]
        tox, wider = self.needed(self.tox.requirements), list(map(self.needed, general))
        ci = self.needed(self._from_ci())
        places = places or [*filter(None, wider if tox else [*wider, ci])][:1]
        # What the tests import is installed wherever the project names it.
        others = [*wider, *self.extras.values(), self._poetry_extras(), ci]
        imported = [[e for e in each if package_name(e) in self._imported] for each in others]
        # Two places may disagree about a version, so the first that names a package decides.
        found: list[str] = []
        for place in (*places, tox, *imported):
            named = set(map(package_name, found))
            found += [each for each in place if package_name(each) not in named]
        return list(dict.fromkeys(found))

    @property
    def imported_extras(self) -> list[str]:
        """For each package that the tests import, the smallest extra that has it."""
        smallest: dict[str, str] = {}
        for name, listed in sorted(self.extras.items(), key=lambda extra: -len(extra[1])):
            smallest |= dict.fromkeys(map(package_name, listed), name)
        return sorted({name for package, name in smallest.items() if package in self._imported})

    def needed(self, requirements: Iterable[str]) -> list[str]:
        return without_other_tools(requirements, self._imported)

    @cached_property
    def _imported(self) -> set[str]:
        places = (self._project, self._poetry, self._setup_py, table(self._setup_cfg, "metadata"))
        # Its own release from the index could hold the answer.
        return imported_by_tests(self._tree) - {package_name(str(e.get("name"))) for e in places}

    def _poetry_extras(self) -> list[str]:
        declared = table(self._poetry, "dependencies")
        optional = {name: each for name, each in declared.items() if table(each).get("optional")}
        return [*_from_poetry({n: each | {"optional": False} for n, each in optional.items()})]

    @property
    def requirement_files(self) -> list[str]:
        base = ("requirements.txt", "requirements/base.txt")
        return [path for path in base if lines(self._tree.text(path), options=True)][:1]

    @property
    def listed(self) -> list[str]:
        return [each for path in self.requirement_files for each in required_by(self._tree, path)]

    @property
    def everything(self) -> list[str]:
        """All that the tests need, as far as it can be read."""
        return [*self.runtime, *self.for_tests, *self.listed]

    @property
    def _hatch_tests(self) -> dict[str, Any]:
        environments = table(self.pyproject, "tool", "hatch", "envs")
        return table(environments, _first(environments, (*_FOR_TESTS, "hatch-test")) or "")

    def _test_files(self) -> list[str]:
        return self._files_named(_FOR_TESTS)

    def _development_files(self) -> list[str]:
        return self._files_named(_FOR_DEVELOPMENT)

    def _files_named(self, words: Iterable[str]) -> list[str]:
        names = (f"{form.format(word)}.txt" for word in words for form in _REQUIREMENT_FILES)
        return [name for name in names if self._tree.has(name)][:1]

    def _from_ci(self) -> Iterator[str]:
        for text in ci_settings(self._tree):
            for arguments in _PIP_INSTALL.findall(text):
                words = (word.strip("'\"") for word in re.sub(r"-[rec] \S+", "", arguments).split())
                yield from (w for w in words if re.fullmatch(r"(?!pip\b|uv\b)\w[\w.<>=-]*", w))

    def _group(self, name: str, within: tuple[str, ...] = ()) -> Iterator[str]:
        """Spelled out, since only recent versions of pip know `--group`."""
        items = table(self.pyproject, "dependency-groups").get(name)
        yield from strings(items)
        for item in items if isinstance(items, list) else ():
            included = table(item).get("include-group")
            if isinstance(included, str) and included not in within:
                yield from self._group(included, (*within, name))


def ci_settings(tree: FileTree) -> list[str]:
    paths = (path for path in tree.paths if path.startswith((".travis.yml", ".github/workflows/")))
    return [text for text in map(tree.text, paths) if "test" in text]


def _first(present: Iterable[str], wanted: Iterable[str]) -> str | None:
    return next((name for name in wanted if name in present), None)


def _from_poetry(dependencies: dict[str, Any]) -> Iterator[str]:
    for name, wanted in dependencies.items():
        details = table(wanted)
        if name == "python" or details.keys() & {"path", "git", "url"} or details.get("optional"):
            continue
        extras = ",".join(strings(details.get("extras")))
        version = wanted if isinstance(wanted, str) else details.get("version")
        target = f"{name}[{extras}]" if extras else name
        yield f"{target}{_specifier(_squeezed(version))}{_markers(details)}"


def _markers(details: dict[str, Any]) -> str:
    """Without them, pip would install what is meant for another system or Python."""
    bounds = re.findall(r"([<>=!~]=?)([\d.*]+)", _specifier(_squeezed(details.get("python"))))
    conditions = [f'python_version {sign} "{number}"' for sign, number in bounds]
    conditions += [f'sys_platform == "{details["platform"]}"'] if "platform" in details else []
    conditions += [f"({details['markers']})"] if "markers" in details else []
    # Single quotes would have to be escaped in the command, and again in YAML.
    return f"; {' and '.join(conditions)}".replace("'", '"') if conditions else ""


def _squeezed(value: object) -> str:
    return str(value or "").replace(" ", "")


def _specifier(version: str) -> str:
    found = re.fullmatch(r"([\^~]?)(\d+(?:\.\d+)*)", version)
    if not found:
        return version if re.fullmatch(r"([<>=!~]=?[\w.*]+,?)+", version) else ""
    sign, numbers = found[1], [int(part) for part in found[2].split(".")]
    if not sign:
        return f"=={found[2]}"
    significant = next((at for at, number in enumerate(numbers) if number), len(numbers) - 1)
    at = significant if sign == "^" else min(1, len(numbers) - 1)
    return f">={found[2]},<{'.'.join(map(str, [*numbers[:at], numbers[at] + 1]))}"


def _setup_arguments(source: str) -> dict[str, Any]:
    """The keyword arguments in setup.py that are literals, or names of literals."""
    try:
        with warnings.catch_warnings(action="ignore"):
            nodes = list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError):
        return {}
    named = {
        target.id: node.value
        for node in nodes
        if isinstance(node, ast.Assign)
        for target in node.targets
        if isinstance(target, ast.Name)
    }

    def value(node: ast.expr | None, depth: int = 0) -> Any:
        match node:
            case ast.Constant():
                return node.value
            case ast.Name() if depth < 5:
                return value(named.get(node.id), depth + 1)
            case ast.List() | ast.Tuple():
                return [value(item, depth) for item in node.elts]
            case ast.BinOp(op=ast.Add()):
                return strings(value(node.left, depth)) + strings(value(node.right, depth))
            case ast.Dict():
                pairs = zip(node.keys, node.values, strict=True)
                return {str(value(key, depth)): value(item, depth) for key, item in pairs}
        return None

    return {n.arg: value(n.value) for n in nodes if isinstance(n, ast.keyword) and n.arg}
