"""The ways to set up and test a commit, best first, each of which can draft the pack."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from arena_ls.ecosystems.recipe import Check, Recipe, SetupStep
from arena_ls.ecosystems.registry import TOOLCHAINS
from arena_ls.ecosystems.testing.advice import runners_that_report
from arena_ls.pack.model import PackFile
from arena_ls.remedies import Remedy
from arena_ls.repository.location import top_level
from arena_ls.runner.request import Options
from arena_ls.scaffold.commits.changes import CommitChange, UnfitCommitError
from arena_ls.scaffold.commits.drafting import draft_from, gist
from arena_ls.scaffold.commits.listing import Lists
from arena_ls.scaffold.detection import (
    projects_to_test,
    with_test_command,
)
from arena_ls.scaffold.host import host_for
from arena_ls.scaffold.tree import tree_of
from arena_ls.scaffold.writing import render, slug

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
            toolchain=self.toolchain,
            setup=self.setup,
            tests=self.tests,
            tests_timeout_ms=self.tests_timeout_ms,
            lists=lists,
            notes=notes,
            drafted_by=self.drafted_by,
        )


def pack_id(message: str, commit: str) -> str:
    return f"{slug(gist(draft_from(message).title), 'commit')}-{commit[:7]}"


def plans_for(
    change: CommitChange, output: Path, options: Options, test_command: str | None
) -> list[Plan]:
    repository = change.repository
    with tree_of(repository, change.parent) as parent, tree_of(repository, change.commit) as after:
        # The commit may bring a project's first tests.
        tree = parent.overlaid(after, change.files_with_tests)
        projects = projects_to_test(tree, change.files_with_tests, change.sources)
        with host_for(repository, options) as host:
            recipes = projects[0].recipes(tree, host) if projects else []
    if projects and projects[0].ecosystem.tests_need_less:
        recipes.sort(key=lambda recipe: not recipe.offline)
    if test_command:
        recipes = [with_test_command(r, test_command, repository) for r in recipes or [Recipe()]]
    plans = [
        Plan(change, output, each.setup, each.tests, bool(test_command), each.toolchain)
        for each in recipes
        if each.tests
    ]
    plans = [plan for at, plan in enumerate(plans) if plan not in plans[:at]]
    if not plans:
        raise UnfitCommitError(
            "no-test-command",
            f"No test runner was recognised at the parent of commit {change.short}. A test "
            f"command must run {runners_that_report('or')}, or print TAP or JUnit XML.",
            Remedy("give-test-command"),
        )
    return plans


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
    return [
        each
        for each in later
        if (each.toolchain, list(each.setup[: len(steps)])) != (failed.toolchain, steps)
    ]


def _with_command(plan: Plan, old: str, new: str) -> Plan:
    setup = [replace(step, command=new) if step.command == old else step for step in plan.setup]
    return replace(plan, setup=setup, mends=plan.mends + 1)


def absent_submodules(change: CommitChange) -> list[str]:
    """Those of the parent that the user's clone has not checked out, and so no snapshot has."""
    with tree_of(change.repository, change.parent) as tree:
        named = re.findall(r"(?m)^\s*path\s*=\s*(.*\S)", tree.text(".gitmodules"))
        return [folder for folder in named if not tree.at(folder).paths]
