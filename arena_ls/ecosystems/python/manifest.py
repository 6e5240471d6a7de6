"""What a Python project and its tests depend on, read from its manifests without running them."""

import ast
import configparser
import posixpath
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from arena_ls.ecosystems.manifests import strings, table
from arena_ls.ecosystems.protocols import FileTree
from arena_ls.ecosystems.python.probes import package_name

_FOR_TESTS = ("test", "tests", "testing", "pytest")
_FOR_DEVELOPMENT = ("dev", "develop", "development")
_REQUIREMENT_FILES = (
    *("requirements-{}", "requirements_{}", "requirements/{}"),
    *("{}-requirements", "{}_requirements", "{}/requirements"),
)
_NOT_FOR_TESTS = re.compile(
    r"(mypy|pyright|ty|ruff|flake8|pylint|black|isort|pre-commit|prek|tox|nox|twine|sphinx|furo"
    r"|build|hatch|mkdocs|types|bandit|codespell|towncrier|bump2?version|ipython|ipdb|codecov"
    r"|coveralls)(-.*)?"
)


class PythonManifest:
    def __init__(self, tree: FileTree) -> None:
        self._tree = tree
        self.pyproject = tree.toml("pyproject.toml")
        self._project = table(self.pyproject, "project")
        self._poetry = table(self.pyproject, "tool", "poetry")
        self._setup_cfg = _ini(tree.text("setup.cfg"))
        self._setup_py = _setup_arguments(tree.text("setup.py"))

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
            *_lines(table(self._setup_cfg, "options").get("install_requires", "")),
            *strings(self._setup_py.get("install_requires")),
        ]

    @property
    def extras(self) -> dict[str, list[str]]:
        configured = table(self._setup_cfg, "options.extras_require")
        declared = table(self._setup_py, "extras_require")
        declared |= table(self._project, "optional-dependencies")
        return {
            **{name: _lines(text) for name, text in configured.items()},
            **{name: strings(items) for name, items in declared.items()},
        }

    @property
    def test_extra(self) -> str | None:
        return _first(self.extras, _FOR_TESTS)

    @property
    def test_group(self) -> str | None:
        return _first(table(self.pyproject, "dependency-groups"), _FOR_TESTS)

    @property
    def for_tests(self) -> list[str]:
        """From the most specific place that lists any; the test extra is not among them."""
        if self.test_group:
            return list(self._group(self.test_group))
        if self.test_extra or self._test_files():
            return []
        groups = table(self._poetry, "group")
        hatch = table(self.pyproject, "tool", "hatch", "envs")
        places: list[Iterable[str]] = [
            _from_poetry(table(groups, _first(groups, _FOR_TESTS) or "", "dependencies")),
            strings(self._setup_py.get("tests_require")),
            strings(table(hatch, _first(hatch, _FOR_TESTS) or "").get("dependencies")),
            strings(table(hatch, "hatch-test").get("extra-dependencies")),
            self._group("dev"),
            self.extras.get(_first(self.extras, _FOR_DEVELOPMENT) or "", []),
            _from_poetry(table(groups, "dev", "dependencies")),
            _from_poetry(table(self._poetry, "dev-dependencies")),
            strings(table(self.pyproject, "tool", "uv").get("dev-dependencies")),
            _lines(table(_ini(self._tree.text("tox.ini")), "testenv").get("deps", "")),
        ]
        return next(filter(None, map(_without_other_tools, places)), [])

    @property
    def requirement_files(self) -> list[str]:
        base = ("requirements.txt", "requirements/base.txt")
        found = [path for path in base if self._tree.has(path)][:1]
        if not (self.test_group or self.test_extra):
            found += self._test_files() or ([] if self.for_tests else self._development_files())
        return [path for path in found if _lines(self._tree.text(path), options=True)]

    @property
    def everything(self) -> list[str]:
        """All that the tests need, as far as it can be read."""
        listed = [line for path in self.requirement_files for line in self._required_by(path)]
        extra = self.extras.get(self.test_extra or "", [])
        return [*self.runtime, *extra, *self.for_tests, *listed]

    def _test_files(self) -> list[str]:
        return self._files_named(_FOR_TESTS)

    def _development_files(self) -> list[str]:
        return self._files_named(_FOR_DEVELOPMENT)

    def _files_named(self, words: Iterable[str]) -> list[str]:
        names = (f"{form.format(word)}.txt" for word in words for form in _REQUIREMENT_FILES)
        return [name for name in names if self._tree.has(name)][:1]

    def _required_by(self, path: str, depth: int = 0) -> Iterator[str]:
        text = self._tree.text(path)
        yield from _lines(text)
        for other in re.findall(r"(?m)^-r\s*(\S+)", text) if depth < 5 else ():
            yield from self._required_by(posixpath.join(posixpath.dirname(path), other), depth + 1)

    def _group(self, name: str, within: tuple[str, ...] = ()) -> Iterator[str]:
        """Spelled out, since only recent versions of pip know `--group`."""
        items = table(self.pyproject, "dependency-groups").get(name)
        yield from strings(items)
        for item in items if isinstance(items, list) else ():
            included = table(item).get("include-group")
            if isinstance(included, str) and included not in within:
                yield from self._group(included, (*within, name))


def _first(present: Iterable[str], wanted: Iterable[str]) -> str | None:
    return next((name for name in wanted if name in present), None)


def _without_other_tools(requirements: Iterable[str]) -> list[str]:
    return [each for each in requirements if not _NOT_FOR_TESTS.fullmatch(package_name(each))]


def _lines(text: str, *, options: bool = False) -> list[str]:
    """Requirements, less comments and tox's conditions and substitutions."""
    lines = (re.sub(r"(^|\s)#.*|\\$", "", line).strip() for line in text.splitlines())
    wanted = r".+" if options else r"[A-Za-z0-9][^:{}]*"
    return [line for line in lines if re.fullmatch(wanted, line)]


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


def _ini(text: str) -> dict[str, dict[str, str]]:
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    with suppress(configparser.Error):
        parser.read_string(text)
        return {name: dict(parser[name]) for name in parser.sections()}
    return {}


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
            case ast.Dict():
                pairs = zip(node.keys, node.values, strict=True)
                return {str(value(key, depth)): value(item, depth) for key, item in pairs}
        return None

    return {n.arg: value(n.value) for n in nodes if isinstance(n, ast.keyword) and n.arg}
