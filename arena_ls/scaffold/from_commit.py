"""A proven pack from a commit that changed both code and tests."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from arena_ls.judges.wording import counted, some_of
from arena_ls.pack.model import PackFile
from arena_ls.pack.testfiles import is_named_as_test
from arena_ls.results.proofs import Proof, save_proof
from arena_ls.runner.events import Observer, Stage
from arena_ls.runner.request import Options
from arena_ls.scaffold.changes import Change, UnfitCommitError, read_change
from arena_ls.scaffold.deselection import only_files, without
from arena_ls.scaffold.diagnosis import UnworkableError
from arena_ls.scaffold.drafting import draft_from, gist
from arena_ls.scaffold.fairness import review
from arena_ls.scaffold.host import host_for
from arena_ls.scaffold.listing import Lists, lists_of
from arena_ls.scaffold.observation import Laboratory, SlowSuiteError, laboratory
from arena_ls.scaffold.projects.detection import (
    check_test_command,
    main_projects,
    owners,
    with_test_command,
)
from arena_ls.scaffold.projects.recipe import Check, Recipe, Step
from arena_ls.scaffold.tallying import Tally
from arena_ls.scaffold.tree import tree_of
from arena_ls.scaffold.writing import Scaffolded, check_output, render, save, slug
from arena_ls.workspace.repository import top_level

_MOST_PROOFS = 3
_SLOW_MS = 60_000
_NONE_PASSED = (
    "No test passed before the commit. If they crashed or did not load, those in failToPassTests "
    "may include some that do not concern the task."
)
_NARROWED = (
    "The whole suite takes over a minute, so the pack runs only the commit's test files and would "
    "miss a break elsewhere. To run more, name the command with --test-command."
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


@dataclass(frozen=True)
class _Plan:
    change: Change
    output: Path
    setup: Sequence[Step]
    tests: Check
    is_users_command: bool

    def probe(self, tests: Check, limit_ms: int | None) -> PackFile:
        return replace(self, tests=tests).pack(limit_ms=limit_ms)

    def pack(
        self, lists: Lists | None = None, notes: Sequence[str] = (), limit_ms: int | None = None
    ) -> PackFile:
        repository = self.change.repository
        subfolder = repository.relative_to(top_level(repository) or repository).as_posix()
        return render(
            "commit",
            self.output,
            id=pack_id(self.change.message, self.change.commit),
            change=self.change,
            draft=draft_from(self.change.message),
            subfolder="" if subfolder == "." else subfolder,
            setup=self.setup,
            tests=self.tests,
            lists=lists,
            notes=notes,
            limit_ms=limit_ms,
        )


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
        for plan in _plans(change, output, options, test_command)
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


def pack_id(message: str, commit: str) -> str:
    return f"{slug(gist(draft_from(message).title), 'commit')}-{commit[:7]}"


def _plans(change: Change, output: Path, options: Options, test_command: str | None) -> list[_Plan]:
    repository = change.repository
    with tree_of(repository, change.parent) as parent, tree_of(repository, change.commit) as after:
        # The commit may bring a project's first tests.
        tree = parent.overlaid(after, change.tests)
        projects = owners(tree, change.tests) or owners(tree, change.sources) or main_projects(tree)
        with host_for(repository, options) as host:
            recipes = projects[0].recipes(tree, host) if projects else []
    # Node's best recipe installs build and lint tools too, which the tests may do without.
    if projects and projects[0].language.name == "node":
        recipes.sort(key=lambda recipe: not recipe.offline)
    if test_command:
        recipes = [with_test_command(r, test_command, repository) for r in recipes or [Recipe()]]
    plans = [
        _Plan(change, output, each.setup, each.tests, bool(test_command))
        for each in recipes
        if each.tests
    ]
    plans = [plan for at, plan in enumerate(plans) if plan not in plans[:at]]
    if not plans or (plans[0].tests.command.startswith("cargo") and not test_command):
        raise UnfitCommitError(
            "no-test-command",
            f"No test runner was recognised at the parent of commit {change.short}. With "
            "--test-command, name a command that runs pytest, Jest, Vitest, `node --test` or "
            "`go test`, or that prints TAP or JUnit XML.",
        )
    return plans


def _first_that_works(
    plans: list[_Plan], options: Options, observer: Observer, stalls: Stalls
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
            with laboratory(plan.change, plan.pack(), options, observer) as lab:
                proven = _observed_and_proven(plan, lab)
        except UnworkableError as failure:
            failures.append(failure)
            if failure.reason == "setup-stalled":
                stalls[commands] = plan.change.short
        else:
            return proven._replace(warnings=[*proven.warnings, *_fallback(plans[0], failures)])
    # The attempt that got furthest says the most.
    order = ("fails-after", "tests-do-not-run", "setup-failed", "setup-stalled")
    raise min(failures, key=lambda failure: order.index(failure.reason))


def _fallback(best: _Plan, failures: list[UnworkableError]) -> list[str]:
    if not failures or not best.setup:
        return []
    return [
        f"`{best.setup[-1].command}` did not work ({failures[0].reason}), so the pack has a "
        "plainer setup, which may install other versions."
    ]


def _observed_and_proven(plan: _Plan, lab: Laboratory) -> _Proven:
    files = [path for path in plan.change.living_tests if is_named_as_test(path)]
    narrow = None if plan.is_users_command else only_files(plan.tests, files)
    change, warnings = plan.change, []
    try:
        tally = lab.observe(change, plan.tests, plan.probe, limit_ms=_SLOW_MS if narrow else None)
    except SlowSuiteError:
        plan = replace(plan, tests=narrow or plan.tests)
        tally = lab.observe(change, plan.tests, plan.probe, limit_ms=None)
        warnings.append(_NARROWED)
    proven = _proven(plan, tally, lab)
    if manifests := lab.needed_manifests(change, plan.pack(), tally.fixed):
        warnings.append(_NEEDS_MANIFEST.format(some_of(manifests)))
    return proven._replace(warnings=[*proven.warnings, *warnings])


def _proven(plan: _Plan, tally: Tally, lab: Laboratory) -> _Proven:
    """A proof may find a flaky test that the first runs missed; `tally` then learns of it."""
    for _ in range(_MOST_PROOFS):
        pack_file, lists = _listed(plan, tally)
        proof = lab.prove(pack_file)
        unsteady = _unsteady(proof, tally)
        if proof.proven and not unsteady:
            return _Proven(pack_file, proof, lists, _test_warnings(tally))
        tally.flaky |= unsteady
        tally.fixed -= unsteady
        tally.kept -= unsteady
        tally.red -= unsteady
        if not unsteady or not tally.fixed:
            break
    cause = " ".join(proof.problems) or f"These tests are flaky: {some_of(sorted(tally.flaky))}."
    raise UnfitCommitError(
        "flaky" if unsteady else "not-proven",
        f"The pack for commit {plan.change.short} could not be proven. {cause}",
    )


def _unsteady(proof: Proof, tally: Tally) -> set[str]:
    """The tests that did otherwise in the proof than in the first runs."""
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


def _listed(plan: _Plan, tally: Tally) -> tuple[PackFile, Lists]:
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


def _test_warnings(tally: Tally) -> list[str]:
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
