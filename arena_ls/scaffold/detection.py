"""Which projects a repository holds, and which of them a file belongs to."""

import posixpath
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from arena_ls.ecosystems.commands.recognition import runner_call
from arena_ls.ecosystems.ecosystem import Ecosystem
from arena_ls.ecosystems.files import INSTALL_FOLDERS, ecosystem_of, is_test_file
from arena_ls.ecosystems.protocols import Machine
from arena_ls.ecosystems.recipe import Recipe, suite
from arena_ls.ecosystems.registry import ECOSYSTEMS, TOOLCHAINS
from arena_ls.errors import ArenaError
from arena_ls.judges.files.reading import UntrustedFiles
from arena_ls.pack.dialects.commands import CommandError, split_command
from arena_ls.runner.request import Options
from arena_ls.scaffold.tree import Tree
from arena_ls.settings.user import command_policy

_MOST_PROJECTS = 4
_ASIDE = re.compile(r"(^|/)(\.[^/]*|docs?|examples?|samples?|fixtures?|vendor)/")


@dataclass(frozen=True)
class Project:
    ecosystem: Ecosystem
    folder: str

    def recipes(self, tree: Tree, host: Machine) -> list[Recipe]:
        """Best first."""
        find = self.ecosystem.recipes
        return find(tree.at(self.folder), host) if find else []

    def is_declared(self, tree: Tree) -> bool:
        """Whether its folder has a manifest, and not only source files."""
        return tree.at(self.folder).has(*self.ecosystem.files.markers)


def owners(tree: Tree, paths: Sequence[str]) -> list[Project]:
    """The projects of these files, that with the most of them first."""
    counts = Counter(project for path in paths if (project := _owner(tree, path)))
    return [project for project, _ in counts.most_common()]


def projects_to_test(tree: Tree, tests: Sequence[str], sources: Sequence[str]) -> list[Project]:
    """Those of the tests, unless these are scripts that the build of the sources starts."""
    of_tests, of_sources = owners(tree, tests), owners(tree, sources)
    if of_tests and of_sources and not of_tests[0].is_declared(tree):
        markers = of_sources[0].ecosystem.files.markers
        builds = "\n".join(tree.text(p) for p in tree.paths if posixpath.basename(p) in markers)
        if any(posixpath.basename(path) in builds for path in tests):
            return of_sources
    return of_tests or of_sources or main_projects(tree)


def main_projects(tree: Tree) -> list[Project]:
    """Those at the root; without any, the largest ones in subfolders."""
    projects = owners(tree, [path for path in tree.paths if not _is_aside(path)])
    at_root = [Project(each, "") for each in ECOSYSTEMS if tree.has(*each.files.markers)]
    declared = [each for each in projects if each.is_declared(tree)]
    return at_root or declared[:_MOST_PROJECTS] or projects[:1]


def _is_aside(path: str) -> bool:
    return bool(_ASIDE.search(path)) or any(name in INSTALL_FOLDERS for name in path.split("/"))


def _owner(tree: Tree, path: str) -> Project | None:
    ecosystem = ecosystem_of(path)
    if ecosystem is None:
        return None
    if ecosystem.files.markers_nest:
        return _outermost(tree, ecosystem, path)
    folder = path
    while folder := posixpath.dirname(folder):
        markers = (f"{folder}/{marker}" for marker in ecosystem.files.markers)
        if tree.has(*markers) and not is_test_file(f"{folder}/"):
            break
    return Project(ecosystem, folder)


def _outermost(tree: Tree, ecosystem: Ecosystem, path: str) -> Project | None:
    parts = path.split("/")
    for folder in ("/".join(parts[:depth]) for depth in range(len(parts))):
        if tree.has(*(posixpath.join(folder, marker) for marker in ecosystem.files.markers)):
            return Project(ecosystem, folder)
    return None


def check_test_command(command: str, options: Options) -> None:
    try:
        argv = split_command(command)
    except CommandError as error:
        raise ArenaError(f"The test command cannot be used: {error}") from None
    if not argv:
        raise ArenaError("The test command is empty. Give one, or let it be detected.")
    if refusal := command_policy(allow_eval=options.allow_eval, allow=options.allow).refusal(argv):
        raise ArenaError(
            f"The test command cannot be used: {refusal.message}", remedy=refusal.remedy
        )


def with_test_command(recipe: Recipe, command: str, repository: Path) -> Recipe:
    """The user's command runs in the project's folder, unless it names that folder itself."""
    detected = recipe.tests
    folder = detected.cwd if detected and detected.cwd not in command else ""
    call = runner_call(split_command(command), UntrustedFiles(repository / folder).source)
    runner = call.tool.replace(".", "") if call else None
    env = dict(detected.env) if detected else {}
    if detected and not folder:
        for name in env.keys() & {n for each in TOOLCHAINS for n in each.path_variables.split()}:
            env[name] = posixpath.join(detected.cwd, env[name])
    return replace(recipe, tests=suite(command.strip(), folder, runner, env), stricter=None)
