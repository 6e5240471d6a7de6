"""A proven pack from a commit that changed both code and tests."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from arena_ls.ecosystems.files import is_named_as_test
from arena_ls.pack.model import PackFile
from arena_ls.results.records.proofs import Proof, save_proof
from arena_ls.runner.events import Observer, Stage
from arena_ls.runner.request import Options
from arena_ls.scaffold.commits.changes import UnfitCommitError, read_change
from arena_ls.scaffold.commits.deselection import only_files, without
from arena_ls.scaffold.commits.diagnosis import UnworkableError
from arena_ls.scaffold.commits.fairness import review
from arena_ls.scaffold.commits.listing import Lists, lists_of
from arena_ls.scaffold.commits.observation import DraftWorkspace, SlowSuiteError, draft_workspace
from arena_ls.scaffold.commits.plans import Plan, plans_for
from arena_ls.scaffold.commits.tallying import SortedTests
from arena_ls.scaffold.detection import check_test_command
from arena_ls.scaffold.writing import Scaffolded, check_output, save
from arena_ls.text.phrases import counted, some_of

_MOST_PROOFS = 3
_SLOW_MS = 60_000
_NONE_PASSED = (
    "No test passed before the commit. If they crashed or did not load, those in failToPassTests "
    "may include some that do not concern the task."
)
_NARROWED = (
    "The whole suite takes over a minute, so the pack runs only the commit's test files and would "
    "miss a break elsewhere. To run more, widen the command of its judge."
)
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
) -> Scaffolded:
    """Writes the pack and stores its proof, or raises and writes nothing.

    A setup in `stalls` is not tried, and one that stalls now is added.
    """
    check_output(output, force=force)
    if test_command is not None:
        check_test_command(test_command, options)
    repo = repo.resolve()
    options = replace(options, repo=repo)
    change = read_change(repo, rev)
    plans = [
        replace(plan, setup=[replace(step, timeout_ms=setup_timeout_ms) for step in plan.setup])
        for plan in plans_for(change, output, options, test_command)
    ]
    stalls = {} if stalls is None else stalls
    pack_file, proof, lists, warnings = _first_that_works(plans, options, observer, stalls)
    warnings = [*review(change, pack_file.pack.prompt), *warnings]
    save(pack_file, force=force)
    try:
        save_proof(repo, proof)
    except OSError as error:
        warnings.append(f"The proof cannot be stored in {repo}: {error.strerror}.")
    summary = (
        f"Proven: {lists.fixed_count} went from failing to passing, "
        f"and {lists.kept_count} kept passing."
    )
    return Scaffolded(output, warnings, summary)


def _first_that_works(
    plans: list[Plan], options: Options, observer: Observer, stalls: Stalls
) -> _Proven:
    failures: list[UnworkableError] = []
    for plan in plans:
        commands = tuple(step.command for step in plan.setup)
        if commands in stalls:
            message = f"`{commands[-1]}` was not tried, since it stalled at {stalls[commands]}."
            failures.append(UnworkableError("setup-stalled", message))
            continue
        if failures:
            observer.tell(Stage(f"Trying another setup ({failures[-1].reason})"))
        try:
            with draft_workspace(plan.change, plan.pack(), options, observer) as workspace:
                proven = _observed_and_proven(plan, workspace)
        except UnworkableError as failure:
            failures.append(failure)
            if failure.reason == "setup-stalled":
                stalls[commands] = plan.change.short
        else:
            return proven._replace(warnings=[*proven.warnings, *_fallback(plans[0], failures)])
    # The attempt that got furthest has the most useful message.
    order = ("fails-after", "tests-do-not-run", "setup-failed", "setup-stalled")
    raise min(failures, key=lambda failure: order.index(failure.reason))


def _fallback(best: Plan, failures: list[UnworkableError]) -> list[str]:
    if not failures or not best.setup:
        return []
    return [
        f"`{best.setup[-1].command}` did not work ({failures[0].reason}), so the pack has a "
        "plainer setup, which may install other versions."
    ]


def _observed_and_proven(plan: Plan, workspace: DraftWorkspace) -> _Proven:
    files = [path for path in plan.change.surviving_tests if is_named_as_test(path)]
    narrow = None if plan.is_users_command else only_files(plan.tests, files)
    change, warnings = plan.change, []
    try:
        tally = workspace.observe(
            change, plan.tests, plan.draft, limit_ms=_SLOW_MS if narrow else None
        )
    except SlowSuiteError:
        plan = replace(plan, tests=narrow or plan.tests)
        tally = workspace.observe(change, plan.tests, plan.draft, limit_ms=None)
        warnings.append(_NARROWED)
    proven = _proven(plan, tally, workspace)
    if manifests := workspace.needed_manifests(change, plan.pack(), tally.fixed):
        warnings.append(_NEEDS_MANIFEST.format(some_of(manifests)))
    return proven._replace(warnings=[*proven.warnings, *warnings])


def _proven(plan: Plan, tally: SortedTests, workspace: DraftWorkspace) -> _Proven:
    """A proof may find a flaky test that the first runs missed; `tally` then learns of it."""
    for _ in range(_MOST_PROOFS):
        pack_file, lists = _listed(plan, tally)
        proof = workspace.prove(pack_file)
        inconsistent = _inconsistent(proof, tally)
        if proof.proven and not inconsistent:
            return _Proven(pack_file, proof, lists, _test_warnings(tally))
        tally.flaky |= inconsistent
        tally.fixed -= inconsistent
        tally.kept -= inconsistent
        tally.red -= inconsistent
        if not inconsistent or not tally.fixed:
            break
    cause = " ".join(proof.problems) or f"These tests are flaky: {some_of(sorted(tally.flaky))}."
    raise UnfitCommitError(
        "flaky" if inconsistent else "not-proven",
        f"The pack for commit {plan.change.short} could not be proven. {cause}",
    )


def _inconsistent(proof: Proof, tally: SortedTests) -> set[str]:
    """The tests that had another result in the proof than in the first runs."""
    [before], [after] = proof.baseline, proof.reference
    statuses = before.tests or {}
    blamed = tuple(f"{item.message}: " for item in after.evidence if item.kind == "test")
    return {
        *proof.judges[0].flaky_tests,
        *(name for name in tally.fixed if statuses.get(name) == "passed"),
        *(name for name in tally.kept if statuses.get(name) == "failed"),
        *(name for name in tally.red if name in before.test_files),
        *(n for n in tally.fixed | tally.kept if any(b.startswith(f"{n}: ") for b in blamed)),
    }


def _listed(plan: Plan, tally: SortedTests) -> tuple[PackFile, Lists]:
    tests, gone = without(plan.tests, tally.flaky | tally.broken, tally.fixed, tally.kept)
    if tally.fixed <= gone:
        tests, gone = plan.tests, set()
    remaining = replace(
        tally, fixed=tally.fixed - gone, kept=tally.kept - gone, skipped=tally.skipped | gone
    )
    lists = lists_of(remaining)
    notes = []
    if tests != plan.tests:
        notes.append("The tests that this skips are flaky, or stop passing with the commit.")
    return replace(plan, tests=tests).pack(lists, notes), lists


def _test_warnings(tally: SortedTests) -> list[str]:
    kinds = {
        "flaky": tally.flaky,
        "broken by the commit": tally.broken,
        "failing here even with the commit's source changes": tally.red,
    }
    left_out = [
        f"Left out as {why}: {counted(len(names), 'test')} ({some_of(sorted(names))})."
        for why, names in kinds.items()
        if names
    ]
    return left_out if tally.kept else [*left_out, _NONE_PASSED]
