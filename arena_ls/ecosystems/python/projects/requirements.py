"""Lists of requirements, as files and settings spell them."""

import configparser
import posixpath
import re
import sys
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress

from arena_ls.ecosystems.files import is_test_file
from arena_ls.ecosystems.protocols import FileTree
from arena_ls.ecosystems.python.probes import package_name

_MOST_FILES_READ = 300
_OTHER_TOOLS = re.compile(
    r"(mypy|(based)?pyright|ty|ruff|flake8|pylint|black|isort|pre-commit|prek|tox|nox|twine"
    r"|sphinx\w*|furo|build|hatch|poetry|pdm|pipenv|mkdocs\w*|types|bandit|codespell|towncrier"
    r"|bump2?version|ipython|ipdb|codecov|coveralls|python-coveralls|pyflakes|pycodestyle|pep8"
    r"|pydocstyle|autopep8|autoflake|yapf|pyupgrade|safety|check-manifest|pip-tools|readme-renderer"
    r"|myst|jupyter\w*|notebook|typed-ast|astroid|commitizen|python-semantic-release|\w+-stubs"
    r"|portray|pdoc3?|pytest-(checkdocs|enabler|sugar|runner|watch))(-.*)?"
)


def is_other_tool(requirement: str) -> bool:
    """Linters and tools for docs and releases, which can only make an install slow or fail."""
    return bool(_OTHER_TOOLS.fullmatch(package_name(requirement)))


def without_other_tools(requirements: Iterable[str], imported: Collection[str]) -> list[str]:
    """One that the tests import is no other tool."""
    return [e for e in requirements if not is_other_tool(e) or package_name(e) in imported]


def imported_by_tests(tree: FileTree) -> set[str]:
    """The modules without which some test file cannot load, spelled as packages are."""
    files = [path for path in tree.paths if path.endswith(".py") and is_test_file(path)]
    text = "\n".join(map(tree.text, files[:_MOST_FILES_READ]))
    modules = re.findall(r"(?m)^(?:import|from) +(\w+)", text)
    names = set(map(package_name, modules)) - set(map(package_name, sys.stdlib_module_names))
    return {form.format(name) for name in names for form in ("{}", "py{}", "python-{}")}


def lines(text: str, *, options: bool = False) -> list[str]:
    """Requirements, less comments and tox's conditions and substitutions."""
    bare = (re.sub(r"(^|\s)#.*|\\$|\s--hash.*", "", line).strip() for line in text.splitlines())
    wanted = r".+" if options else r"[A-Za-z0-9][^:{}/]*"
    return [line for line in bare if re.fullmatch(wanted, line)]


def required_by(tree: FileTree, path: str, depth: int = 0) -> Iterator[str]:
    """Those in a requirements file, and in the files that it includes."""
    text = tree.text(path)
    yield from lines(text)
    for other in re.findall(r"(?m)^(?:-r|--requirement)[\s=]*(\S+)", text) if depth < 5 else ():
        yield from required_by(tree, posixpath.join(posixpath.dirname(path), other), depth + 1)


def ini(text: str) -> dict[str, dict[str, str]]:
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    with suppress(configparser.Error):
        parser.read_string(text)
        return {name: dict(parser[name]) for name in parser.sections()}
    return {}
