"""The build, test and lint checks that a repository has."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from arena_ls.ecosystems.files import MANIFESTS
from arena_ls.ecosystems.recipe import Check, Recipe, SetupStep
from arena_ls.pack.dialects.globs import matches_any
from arena_ls.runner.request import Options
from arena_ls.scaffold.detection import (
    Project,
    check_test_command,
    main_projects,
    owners,
    with_test_command,
)
from arena_ls.scaffold.host import Host, host_for
from arena_ls.scaffold.tree import Tree, tree_of
from arena_ls.scaffold.writing import slug

_README = re.compile(r"readme(\.\w+)?", re.IGNORECASE)


class SyntaxCheck(NamedTuple):
    language: str
    tool: str


@dataclass
class Health:
    toolchain: dict[str, str] = field(default_factory=dict)
    setup: list[SetupStep] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)
    syntax: SyntaxCheck | None = None
    """It stands in for tests that are missing or cannot run."""
    landmarks: list[str] = field(default_factory=list)
    """Files that should still be there afterwards."""
    left_out: list[Check] = field(default_factory=list)
    """Checks that cannot run without a download."""
    warnings: list[str] = field(default_factory=list)

    @property
    def tests(self) -> Check | None:
        return next((check for check in self.checks if check.id.startswith("tests")), None)

    @property
    def summary(self) -> str:
        commands = [f"`{check.command}`" for check in self.checks]
        commands += [f"{self.syntax.language}'s syntax"] if self.syntax else []
        return f"Its checks: {', '.join(commands)}." if commands else ""


def find_health(
    repository: Path,
    options: Options,
    test_command: str | None,
    *,
    offline: bool = False,
    about: Sequence[str] = (),
) -> Health:
    """In a monorepo, the globs in `about` choose the projects to check."""
    if test_command is not None:
        check_test_command(test_command, options)
    health = Health()
    with tree_of(repository) as tree, host_for(repository, options) as host:
        projects = _projects(tree, about)
        for project in projects:
            recipe = _choose(project, tree, host, health, offline=offline)
            if test_command and project is projects[0]:
                if not recipe.checks and (recipes := project.recipes(tree, host)):
                    recipe = replace(recipes[0], build=None, lint=None)
                recipe = with_test_command(recipe, test_command, repository)
                health.left_out = [check for check in health.left_out if check.id != "tests"]
            elif test_command:
                recipe = replace(recipe, tests=None)
            health.toolchain |= recipe.toolchain
            health.setup += [step for step in recipe.setup if step not in health.setup]
            ecosystem = project.ecosystem
            name = slug(f"{project.folder} {ecosystem.name}") if projects[1:] else ""
            health.checks += [_named(check, name) for check in recipe.checks]
            if not recipe.tests and ecosystem.syntax_tool and (tool := ecosystem.syntax_tool(host)):
                health.syntax = SyntaxCheck(ecosystem.title, tool)
        if test_command and not projects:
            health.checks += with_test_command(Recipe(), test_command, repository).checks
        files = [path for path in tree.paths if tree.has_regular(path) and _is_simple(path)]
    landmarks = [path for path in files if path in MANIFESTS or _README.fullmatch(path)]
    health.landmarks = landmarks or files[:1]
    return health


def _projects(tree: Tree, about: Sequence[str]) -> list[Project]:
    named = owners(tree, [path for path in tree.paths if matches_any(about, path)])
    declared = [each for each in named if each.is_declared(tree)]
    return declared or main_projects(tree)


def _choose(project: Project, tree: Tree, host: Host, health: Health, *, offline: bool) -> Recipe:
    recipes = project.recipes(tree, host)
    best = recipes[0] if recipes else Recipe()
    if offline:
        chosen = next((recipe for recipe in recipes if recipe.offline), Recipe())
        chosen = replace(chosen, lint=None) if chosen.lint_setup else chosen
        kept = {check.id for check in chosen.checks}
        health.left_out += [check for check in best.checks if check.id not in kept]
        return chosen
    if best.checks and not host.has(program := project.ecosystem.toolchain.program):
        health.warnings.append(f"`{program}` is not on PATH. Install it before you run the pack.")
    return replace(best, setup=[*best.setup, *best.lint_setup]) if best.checks else Recipe()


def _named(check: Check, project: str) -> Check:
    if not project:
        return check
    return replace(check, id=f"{check.id}-{project}", label=f"{check.label} ({project})")


def _is_simple(path: str) -> bool:
    """Whether a judge's `path` can name it on every system."""
    return path.isprintable() and not re.search(r"[\\:]|^[~\s]|\s$", path)
