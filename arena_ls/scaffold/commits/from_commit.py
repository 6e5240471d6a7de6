"""A proven pack from a commit that changed both code and tests."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from arena_ls.ecosystems.files import is_named_as_test
from arena_ls.ecosystems.reports.cases import SEPARATOR
from arena_ls.ecosystems.roles.definitions import defined_tests
from arena_ls.pack.containers.source import ContainerSource
from arena_ls.pack.drafts import marked_as_draft
from arena_ls.pack.model import PackFile
from arena_ls.remedies import Remedy
from arena_ls.repository import history
from arena_ls.results.records.proofs import Proof, save_proof
from arena_ls.runner.events import Observer, Stage
from arena_ls.runner.proof.unrun_tests import NOT_RUN
from arena_ls.runner.request import Options
from arena_ls.runner.trial.pool import TestbedPool
from arena_ls.scaffold.commits.assistance import Assistance
from arena_ls.scaffold.commits.changes import CommitChange, UnfitCommitError, read_change
from arena_ls.scaffold.commits.deselection import only_changed
from arena_ls.scaffold.commits.diagnosis import DraftRun, UnworkableError, cause_of, refusal
from arena_ls.scaffold.commits.fairness import review
from arena_ls.scaffold.commits.listing import Lists, lists_of
from arena_ls.scaffold.commits.observation import (
    NO_CONTAINER,
    DraftWorkspace,
    draft_workspace,
    parent_container,
)
from arena_ls.scaffold.commits.plans import (
    Plan,
    absent_submodules,
    after_failed_step,
    after_nothing_fixed,
    bare_parent,
    plans_for,
)
from arena_ls.scaffold.commits.roles.settling import settle
from arena_ls.scaffold.commits.roles.unchanged import unchanged_tests
from arena_ls.scaffold.commits.rounds import observe
from arena_ls.scaffold.commits.tallying import SortedTests
from arena_ls.scaffold.detection import check_test_command
from arena_ls.scaffold.host import host_for
from arena_ls.scaffold.writing import Scaffolded, check_output, save
from arena_ls.text.decoding import decode
from arena_ls.text.phrases import counted, some_of

_MOST_TEST_FILES = 150
"""A count, and no time, so that a busy machine makes the same pack."""
_SLOW_TESTS_MS = 20 * 60 * 1000
BEYOND_HELP = ("nothing-fails-before", "flaky", NO_CONTAINER)
"""The reasons that lie in the commit or its container, and not in how we build it."""
_NOTHING_FIXED = ("nothing-fails-before", "tests-not-run")
_NONE_PASSED = (
    "No test passed before the commit. If they crashed or did not load, those in failToPassTests "
    "may include some that do not concern the task."
)
_NARROWED = (
    f"The suite has over {_MOST_TEST_FILES} test files, so the pack runs only the commit's test "
    "files and would miss a break elsewhere. To run more, widen the command of its judge."
)
_SKIPS = "The tests that this skips are flaky, or stop passing with the commit."
_NEEDS_MANIFEST = (
    "The tests pass only with the commit's edit to {}, so an answer that leaves it alone fails. "
    "If they need a new dependency, name it in the prompt or install it in setup. If they need "
    "what setup builds, put a `compilation` judge before them."
)

Stalls = dict[tuple[str, ...], str]
"""The commands of each setup that has stalled, and the commit at which it did."""


class _Proven(NamedTuple):
    pack_file: PackFile
    proof: Proof
    lists: Lists
    warnings: list[str]
    change: CommitChange
    """With the roles that the runs have settled."""


def pack_from_commit(
    repo: Path,
    rev: str,
    output: Path,
    options: Options,
    observer: Observer,
    *,
    test_command: str | None = None,
    setup_timeout_ms: int | None = None,
    force: bool = False,
    stalls: Stalls | None = None,
    assistance: Assistance | None = None,
    pool: TestbedPool | None = None,
    container: ContainerSource | None = None,
) -> Scaffolded:
    """Writes the pack and stores its proof, or raises and writes nothing.

    A setup in `stalls` is not tried, and one that stalls now is added. Several threads may call
    this at once, and share `stalls`, `assistance` and `pool`.
    """
    check_output(output, force=force)
    if test_command is not None:
        check_test_command(test_command, options)
    repo = repo.resolve()
    options = replace(options, repo=repo)
    change = read_change(repo, rev)
    stalls = {} if stalls is None else stalls

    def prove(plan: Plan) -> _Proven:
        setup = [
            replace(step, timeout_ms=setup_timeout_ms or step.timeout_ms) for step in plan.setup
        ]
        return _attempt(replace(plan, setup=setup), options, observer, stalls, pool)

    plans: list[Plan] = []
    try:
        with (
            parent_container(
                change, bare_parent(change, output, container), options, observer, pool
            )
            if container
            else host_for(repo, options)
        ) as machine:
            plans = plans_for(change, output, machine, test_command, container)
        proven = _first_that_works(plans, prove, observer)
    except UnfitCommitError as error:
        if assistance is None or error.reason in BEYOND_HELP:
            raise
        proven, origin = assistance.rescue(
            change,
            output,
            options,
            observer,
            tried=plans,
            refusal=error,
            prove=prove,
            container=container,
        )
        proven.warnings.insert(0, origin)
    about_prompt = review(proven.change, proven.pack_file.pack)
    warnings = [*about_prompt, *proven.warnings]
    save(marked_as_draft(proven.pack_file), force=force)
    try:
        save_proof(repo, proven.proof)
    except OSError as error:
        warnings.append(f"The proof cannot be stored in {repo}: {error.strerror}.")
    summary = (
        f"Proven: {proven.lists.fixed_count} went from failing to passing, "
        f"and {proven.lists.kept_count} kept passing."
    )
    return Scaffolded(output, warnings, summary, about_prompt)


def _first_that_works(
    plans: list[Plan], prove: Callable[[Plan], _Proven], observer: Observer
) -> _Proven:
    failures: list[tuple[str, UnfitCommitError]] = []
    working: Plan | None = None
    pending = list(plans)
    while pending:
        plan = pending.pop(0)
        if failures:
            observer.tell(Stage(f"Trying another setup ({failures[-1][1].reason})"))
        try:
            proven = prove(plan)
        except UnfitCommitError as failure:
            if failure.reason == "tests-too-slow" and plan.tests_timeout_ms is None:
                observer.tell(Stage("Giving the tests more time"))
                pending.insert(0, replace(plan, tests_timeout_ms=_SLOW_TESTS_MS))
                continue
            failures.append((_name_of(plan, failure), failure))
            # The image may lack what the commit's tests need, or hold a release with its fix.
            if plan.container and not plan.setup and failure.reason in _NOTHING_FIXED:
                continue
            if failure.reason in _NOTHING_FIXED:
                working = plan
                pending = after_nothing_fixed(plan, pending)
            elif not isinstance(failure, UnworkableError):
                break
            elif failure.reason == "setup-failed":
                pending = after_failed_step(plan, failure.step, failure.output, pending)
        else:
            if failures and plans[0].setup and plans[0] is not working:
                name, first = failures[0]
                proven.warnings.append(
                    f"{name} did not work ({first.reason}), so the pack has another setup, which "
                    f"may install other versions. Its error: {cause_of(first)}"
                )
            return proven
    raise refusal(failures, absent_submodules(plans[0].change))


def _name_of(plan: Plan, failure: UnfitCommitError) -> str:
    step = failure.step if isinstance(failure, UnworkableError) else ""
    return " with ".join([f"`{step or plan.tests.command}`", *_versions(plan)])


def _versions(plan: Plan) -> list[str]:
    return [f"{name} {version}" for name, version in plan.toolchain.items()]


def _attempt(
    plan: Plan, options: Options, observer: Observer, stalls: Stalls, pool: TestbedPool | None
) -> _Proven:
    setup = (*_versions(plan), *(step.command for step in plan.setup))
    if setup in stalls:
        message = f"The setup was not tried, since it stalled at {stalls[setup]}."
        raise UnworkableError(
            "setup-stalled", message, Remedy("raise-setup-timeout"), step=setup[-1]
        )
    try:
        with draft_workspace(plan, options, observer, pool) as workspace:
            return _proven(plan, workspace)
    except UnworkableError as failure:
        if failure.reason == "setup-stalled":
            stalls[setup] = plan.change.short
        raise


def _proven(plan: Plan, workspace: DraftWorkspace) -> _Proven:
    change, tests, warnings = plan.change, plan.tests, []
    is_large = not plan.is_users_command and workspace.count_test_files() > _MOST_TEST_FILES
    if is_large and not change.presumed and (narrow := only_changed(tests, change)):
        tests = narrow
        warnings.append(_NARROWED)
    change, rounds, doubts = settle(change, tests, workspace)
    plan = replace(plan, change=change)
    warnings += doubts
    rounds, found = observe(change, tests, workspace.run, rounds)
    if plan.drafted_by and not _comes_from(change, found.fixed, rounds.after[0]):
        raise UnfitCommitError(
            "tests-not-run",
            f"What fails before commit {change.short} and passes after it is none of the tests "
            f"in {some_of(change.files_with_tests)}.",
        )
    lists = lists_of(found, unchanged_tests(change, found.fixed, rounds.before[0], rounds.after[0]))
    notes = [_SKIPS] if rounds.tests != tests else []
    pack_file = replace(plan, tests=rounds.tests).pack(lists, notes)
    proof = workspace.prove(pack_file, rounds)
    if not proof.proven:
        raise UnfitCommitError(
            "flaky" if any(judge.worth == "flaky" for judge in proof.judges) else "not-proven",
            f"The pack for commit {change.short} could not be proven. {' '.join(proof.problems)}",
        )
    warnings += [f"{each.message} ({each.code})" for each in proof.caveats if each.code == NOT_RUN]
    if manifests := workspace.needed_manifests(rounds.tests, found.fixed):
        warnings.append(_NEEDS_MANIFEST.format(some_of(manifests)))
    return _Proven(
        pack_file, proof, lists, [*_test_warnings(change, found, lists), *warnings], change
    )


def _comes_from(change: CommitChange, fixed: set[str], after: DraftRun) -> bool:
    """A drafted setup could bring a test of its own, which only looks for the commit's lines."""
    files = after.result.test_files
    if any(files.get(name) in change.files_with_tests for name in fixed):
        return True
    text = "\n".join(
        f"{path}\n{decode(history.file_at(change.repository, change.commit, path))}"
        for path in change.surviving_tests
    )
    titles = (re.split(r"::| > ", name)[-1] for name in fixed if name not in files)
    return any(title in text for title in titles)


def _test_warnings(change: CommitChange, tally: SortedTests, lists: Lists) -> list[str]:
    kinds = {
        "flaky": tally.flaky,
        "broken by the commit": tally.broken,
        "failing here even with the commit's source changes": tally.red,
    }
    left_out = [
        f"Left out as {why}: {_how_many(change, names)} ({some_of(sorted(names))})."
        for why, names in kinds.items()
        if names
    ]
    return left_out if tally.kept or lists.pass_to_pass else [*left_out, _NONE_PASSED]


def _how_many(change: CommitChange, names: set[str]) -> str:
    """A file that does not load is one entry in a report, and stands for all of its tests."""
    owners = {name.partition(SEPARATOR)[0] for name in names if SEPARATOR in name}
    files = {name for name in names if SEPARATOR not in name and is_named_as_test(name)}
    sizes = [
        len(defined_tests(path, history.file_or_nothing(change.repository, change.commit, path)))
        for path in files - owners
    ]
    tests, unread = len(names - files) + sum(sizes), sizes.count(0)
    parts = [(tests, "test"), (unread, "whole test file")]
    return " and ".join(counted(count, noun) for count, noun in parts if count)
