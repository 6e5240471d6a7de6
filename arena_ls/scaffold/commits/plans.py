"""The ways to set up and test a commit, best first, each of which can draft the pack."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from arena_ls.ecosystems.protocols import Machine
from arena_ls.ecosystems.recipe import Check, Recipe, SetupStep
from arena_ls.ecosystems.registry import TOOLCHAINS
from arena_ls.ecosystems.testing.advice import runners_that_report
from arena_ls.pack.containers.source import ContainerSource
from arena_ls.pack.model import PackFile
from arena_ls.remedies import Remedy
from arena_ls.repository.location import top_level
from arena_ls.scaffold.commits.changes import CommitChange, UnfitCommitError
from arena_ls.scaffold.commits.drafting import draft_from, gist
from arena_ls.scaffold.commits.listing import Lists
from arena_ls.scaffold.container import bare_pack
from arena_ls.scaffold.detection import (
    projects_to_test,
    with_test_command,
)
from arena_ls.scaffold.tree import tree_of
from arena_ls.scaffold.writing import literal_glob, render, slug

_MOST_MENDS = 5


@dataclass(frozen=True)
class Plan:
    change: CommitChange
    output: Path
    setup: Sequence[SetupStep]
    tests: Check
    is_users_command: bool
    toolchain: Mapping[str, str] = field(default_factory=dict)
    drafted_by: str = ""
    """The agent that proposed the setup and the test command."""
    mends: int = 0
    """How often a setup step has been changed to get past its error."""
    tests_timeout_ms: int | None = None
    container: ContainerSource | None = None
    is_narrower: bool = field(default=False, compare=False)
    stricter: "Plan | None" = field(default=None, compare=False)

    def pack(self, lists: Lists | None = None, notes: Sequence[str] = ()) -> PackFile:
        """Without lists it is a draft, whose judge reports on every test."""
        repository = self.change.repository
        subfolder = repository.relative_to(top_level(repository) or repository).as_posix()
        return render(
            "commit",
            self.output,
            id=pack_id(self.change.message, self.change.commit),
            change=self.change,
            draft=draft_from(self.change.message),
            subfolder="" if subfolder == "." else subfolder,
            container=self.container,
            toolchain=self.toolchain,
            setup=self.setup,
            tests=self.tests,
            tests_timeout_ms=self.tests_timeout_ms,
            lists=lists,
            notes=notes,
            drafted_by=self.drafted_by,
        )

    def within(self, container: ContainerSource | None) -> "Plan":
        """In a container, the image decides the versions."""
        return replace(self, container=container, toolchain={}) if container else self


def pack_id(message: str, commit: str) -> str:
    return f"{slug(gist(draft_from(message).title), 'commit')}-{commit[:7]}"


def plans_for(
    change: CommitChange,
    output: Path,
    host: Machine,
    test_command: str | None,
    container: ContainerSource | None = None,
) -> list[Plan]:
    repository = change.repository
    with tree_of(repository, change.parent) as parent, tree_of(repository, change.commit) as after:
        # The commit may bring a project's first tests.
        tree = parent.overlaid(after, change.files_with_tests)
        projects = projects_to_test(tree, change.files_with_tests, change.sources)
        recipes = projects[0].recipes(tree, host) if projects else []
    if projects and projects[0].ecosystem.tests_need_less:
        recipes.sort(key=lambda recipe: not recipe.offline)
    if test_command:
        recipes = [with_test_command(r, test_command, repository) for r in recipes or [Recipe()]]
    recipes = [each for recipe in recipes for each in _in_order(recipe, change.message)]
    if container:
        recipes = [*_with_no_setup(recipes), *recipes]

    def planned(recipe: Recipe | None) -> Plan | None:
        if recipe is None or recipe.tests is None:
            return None
        return Plan(
            *(change, output, recipe.setup, recipe.tests, bool(test_command), recipe.toolchain),
            is_narrower=recipe.is_narrower,
            stricter=planned(recipe.stricter),
        ).within(container)

    plans = list(filter(None, map(planned, recipes)))
    plans = [plan for at, plan in enumerate(plans) if plan not in plans[:at]]
    if not plans:
        raise UnfitCommitError(
            "no-test-command",
            f"No test runner was recognised at the parent of commit {change.short}. A test "
            f"command must run {runners_that_report('or')}, or print TAP or JUnit XML.",
            Remedy("give-test-command"),
        )
    return plans


def _in_order(recipe: Recipe, message: str) -> list[Recipe]:
    """The fix of a race may also change a signature, and that alone would decide the usual one."""
    stricter = recipe.stricter
    if stricter and stricter.subject and re.search(stricter.subject, message):
        return [stricter, replace(recipe, stricter=None, is_narrower=True)]
    return [recipe]


def _with_no_setup(recipes: list[Recipe]) -> list[Recipe]:
    """A team's container usually has what the tests need, so it is first tried as it is."""
    checks = [each.tests for each in recipes if each.tests]
    # Variables put the workspace's sources ahead of a release that the image may have installed.
    alike = [each for each in checks if each.command == checks[0].command]
    return [Recipe(tests=max(alike, key=lambda each: len(each.env)))] if alike else []


def bare_parent(change: CommitChange, output: Path, container: ContainerSource | None) -> PackFile:
    paths = list(map(literal_glob, change.tests))
    hidden = [{"commit": change.commit, "paths": paths}] if paths else []
    name = f"parent-of-{change.short}"
    return bare_pack(output, container, id=name, baseCommit=change.parent, hiddenFiles=hidden)


def after_failed_step(failed: Plan, command: str, output: str, later: list[Plan]) -> list[Plan]:
    """What is left to try: the step mended, if its error says how, and no repeat of the failure."""
    commands = [step.command for step in failed.setup]
    if command not in commands:
        return later
    menders = (each.mend_install for each in TOOLCHAINS if each.mend_install)
    mended = next(filter(None, (mend(command, output) for mend in menders)), None)
    if mended and failed.mends < _MOST_MENDS:
        return [_with_command(each, command, mended) for each in (failed, *later)]
    steps = list(failed.setup[: commands.index(command) + 1])
    is_lost = any(each.lost_signs and re.search(each.lost_signs, output) for each in TOOLCHAINS)
    return [
        each
        for each in later
        if list(each.setup[: len(steps)]) != steps
        or (each.toolchain != failed.toolchain and not is_lost)
    ]


def after_nothing_fixed(working: Plan, later: list[Plan]) -> list[Plan]:
    """Once the tests run, only other tests or a stricter build can find out more."""
    others = [
        each
        for each in later
        if each.setup == working.setup
        if each.tests.command != working.tests.command and not each.is_narrower
    ]
    return [working.stricter, *others] if working.stricter else others


def _with_command(plan: Plan, old: str, new: str) -> Plan:
    setup = [replace(step, command=new) if step.command == old else step for step in plan.setup]
    return replace(plan, setup=setup, mends=plan.mends + 1)


def absent_submodules(change: CommitChange) -> list[str]:
    """Those of the parent that the user's clone has not checked out, and so no snapshot has."""
    with tree_of(change.repository, change.parent) as tree:
        named = re.findall(r"(?m)^\s*path\s*=\s*(.*\S)", tree.text(".gitmodules"))
        return [folder for folder in named if not tree.at(folder).paths]
