"""Running a commit's tests before and after it, as a trial would."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from arena_ls.ecosystems.files import is_dependency_file, is_named_as_test
from arena_ls.ecosystems.recipe import Check
from arena_ls.ecosystems.registry import TOOLCHAINS
from arena_ls.errors import ArenaError
from arena_ls.execution.toolchains.errors import ToolchainError
from arena_ls.judges.commands.tidying import Tidier
from arena_ls.judges.recording import Recording
from arena_ls.pack.model import PackFile
from arena_ls.remedies import Remedy
from arena_ls.repository.objects import Edits
from arena_ls.results.records.proofs import Proof
from arena_ls.runner.comparison.feasibility import UnworkableJudgesError
from arena_ls.runner.comparison.planning import GuardedTask, frozen_tasks
from arena_ls.runner.events import Observer, Stage
from arena_ls.runner.proof.proving import prove_on
from arena_ls.runner.protection.rules import Protection
from arena_ls.runner.request import Options
from arena_ls.runner.trial.judging import judge_edits
from arena_ls.runner.trial.pool import TestbedPool
from arena_ls.runner.trial.steps import SetupError, StepFailure
from arena_ls.runner.trial.testbed import Testbed, prepare_testbed
from arena_ls.scaffold.commits.changes import CommitChange, UnfitCommitError
from arena_ls.scaffold.commits.diagnosis import DraftRun, UnworkableError, failed_tests
from arena_ls.scaffold.commits.plans import Plan
from arena_ls.scaffold.commits.rounds import CommitState, Rounds
from arena_ls.scaffold.container import ContainerMachine
from arena_ls.text.phrases import some_of

NO_CONTAINER = "container-failed"

_KEPT_OUTPUT = 1_000_000
_STAGES: dict[CommitState, str] = {
    "before": "before {}",
    "after": "after {}",
    "after-without-documents": "after {}, without its documents",
}


class DraftWorkspace:
    """A workspace, set up once, on which drafts of one pack are tried."""

    def __init__(
        self,
        plan: Plan,
        testbed: Testbed,
        frozen: GuardedTask,
        observer: Observer,
        freeze: Callable[[Plan], GuardedTask],
    ) -> None:
        self._freeze = freeze
        self._plan, self._testbed, self._frozen, self._observer = plan, testbed, frozen, observer
        self._reference = testbed.read_reference() or {}
        self._runs = 0

    def count_test_files(self) -> int:
        folder = f"{self._plan.tests.cwd}/" if self._plan.tests.cwd else ""
        paths = self._testbed.workspace.files
        return sum(path.startswith(folder) and is_named_as_test(path) for path in paths)

    def run(self, tests: Check, state: CommitState) -> DraftRun:
        change = self._plan.change
        self._runs += 1
        when = _STAGES[state].format(change.short)
        self._observer.tell(Stage(f"Running the tests {when} (run {self._runs})"))
        edits = {} if state == "before" else self._reference
        if state == "after-without-documents":
            edits = {path: blob for path, blob in edits.items() if path not in change.documents}
        return self._judged(tests, edits)

    def hide_tests_of(self, change: CommitChange) -> None:
        """For the same commit with other roles. The installation stays."""
        draft, self._plan = self._plan.pack(), replace(self._plan, change=change)
        if self._plan.pack().text != draft.text:
            self._frozen = self._freeze(self._plan)
            self._testbed.switch_to(self._frozen.task, self._frozen.guards, self._observer)
            self._reference = self._testbed.read_reference() or {}

    def run_before_without(self, tests: Check, paths: Sequence[str]) -> DraftRun:
        """Before the commit, with these of the hidden files as the parent has them."""
        self._observer.tell(Stage(f"Running the tests without the change to {some_of(paths)}"))
        testbed, usual = self._testbed, self._testbed.protection
        hidden = testbed.task.manifest.hidden
        rest = {path: blob for path, blob in hidden.items() if path not in paths}
        testbed.protection = Protection(testbed.task.pack, testbed.workspace, rest)
        try:
            return self._judged(tests, {})
        finally:
            testbed.protection = usual

    def needed_manifests(self, tests: Check, fixed: set[str]) -> list[str]:
        """The manifests that the commit edits, if the rest of it does not fix the tests."""
        edits = self._reference
        rest = {path: blob for path, blob in edits.items() if not is_dependency_file(path)}
        manifests = sorted(edits.keys() - rest.keys())
        if not manifests or rest.keys() <= set(self._plan.change.documents):
            return []
        self._observer.tell(Stage(f"Running the tests without the edit to {some_of(manifests)}"))
        statuses = self._judged(tests, rest).statuses
        return [] if all(statuses.get(name) == "passed" for name in fixed) else manifests

    def prove(self, pack_file: PackFile, rounds: Rounds) -> Proof:
        """The pack's own judges rule on what the rounds recorded, so no test runs again."""
        recordings = [each.recording for each in (rounds.before[0], *rounds.after)]
        frozen = self._use_draft(pack_file)
        try:
            return prove_on(
                self._testbed, frozen, self._observer, ablate=False, recordings=recordings
            )
        except UnworkableJudgesError as error:
            message = f"The tests do not run here before commit {self._plan.change.short}."
            raise UnworkableError(
                "tests-do-not-run",
                f"{message}\n{error.cause}",
                Remedy("give-test-command"),
                output=error.cause,
            ) from None

    def _judged(self, tests: Check, edits: Edits) -> DraftRun:
        self._use_draft(replace(self._plan, tests=tests).pack())
        recording = Recording()
        judges = judge_edits(self._testbed, edits, recording=recording).judges
        launcher = self._testbed.launcher
        tidier = Tidier(launcher.root, launcher.temp)

        def clean(text: str) -> str:
            return self._testbed.redactor.text(tidier.text(text))

        failed = (each for each in recording.commands if each.exit_code != 0)
        streams = next(([each.stdout, each.stderr] for each in failed), [])
        output = clean("\n".join(text[-_KEPT_OUTPUT:] for text in streams))
        failures = {name: clean(why) for name, why in failed_tests(recording).items()}
        return DraftRun(judges, recording, output.strip(), failures)

    def _use_draft(self, pack_file: PackFile) -> GuardedTask:
        # Drafts differ only in their test judge, so the snapshot, setup and protected files hold.
        self._testbed.task = replace(self._frozen.task, pack_file=pack_file)
        return replace(self._frozen, task=self._testbed.task)


@contextmanager
def draft_workspace(
    plan: Plan, options: Options, observer: Observer, pool: TestbedPool | None
) -> Iterator[DraftWorkspace]:
    prepare = pool.lend if pool else prepare_testbed
    heading = f"The parent of commit {plan.change.short} cannot be set up"
    with ExitStack() as tasks, ExitStack() as cleanup:

        def freeze(draft: Plan) -> GuardedTask:
            return tasks.enter_context(frozen_tasks([draft.pack()], options, observer))[0]

        frozen = freeze(plan)
        try:
            testbed = cleanup.enter_context(prepare(frozen.task, frozen.guards, observer))
        except ToolchainError as error:
            message = f"{heading}. {error.problem}"
            raise UnworkableError("no-toolchain", message, output=error.problem) from None
        except SetupError as error:
            failure = error.failure
            message = f"{heading}: the setup step {failure.describe(advice=False)}"
            reason, remedy = "setup-failed", Remedy("mend-setup")
            if _has_stalled(failure):
                reason, remedy = "setup-stalled", Remedy("raise-setup-timeout")
            raise UnworkableError(
                reason, message, remedy, output=failure.output, step=failure.step.command
            ) from None
        yield DraftWorkspace(plan, testbed, frozen, observer, freeze)


@contextmanager
def parent_container(
    change: CommitChange,
    bare: PackFile,
    options: Options,
    observer: Observer,
    pool: TestbedPool | None,
) -> Iterator[ContainerMachine]:
    """After its lifecycle commands. A plan with no setup then finds it ready in the pool."""
    prepare = pool.lend if pool else prepare_testbed
    heading = f"The container does not work at the parent of commit {change.short}"
    with ExitStack() as cleanup:
        try:
            (frozen,) = cleanup.enter_context(frozen_tasks([bare], options, observer))
            testbed = cleanup.enter_context(prepare(frozen.task, frozen.guards, observer))
        except SetupError as error:
            message = f"{heading}: {error.failure.describe(advice=False)}"
            raise UnfitCommitError(NO_CONTAINER, message) from None
        except ArenaError as error:
            message = f"{heading}. {error.problem}"
            raise UnfitCommitError(NO_CONTAINER, message, error.remedy) from None
        yield ContainerMachine(testbed.launcher)
        testbed.restore()


def _has_stalled(failure: StepFailure) -> bool:
    signs = filter(None, (each.stall_signs for each in TOOLCHAINS))
    return failure.ending == "timed-out" or any(re.search(sign, failure.output) for sign in signs)
