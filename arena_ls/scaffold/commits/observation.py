"""Running a commit's tests before and after it, as a trial would."""

import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from arena_ls.ecosystems.files import is_dependency_file
from arena_ls.ecosystems.recipe import Check
from arena_ls.ecosystems.registry import TOOLCHAINS
from arena_ls.pack.model import PackFile
from arena_ls.remedies import Remedy
from arena_ls.repository.objects import Edits
from arena_ls.results.records.evidence import JudgeResult
from arena_ls.results.records.proofs import Proof
from arena_ls.runner.comparison.planning import GuardedTask, frozen_tasks
from arena_ls.runner.events import Observer, Stage
from arena_ls.runner.proof.proving import prove_on
from arena_ls.runner.request import Options
from arena_ls.runner.trial.judging import judge_edits
from arena_ls.runner.trial.steps import SetupError, StepFailure
from arena_ls.runner.trial.testbed import Testbed, prepare_testbed
from arena_ls.scaffold.commits.changes import CommitChange
from arena_ls.scaffold.commits.diagnosis import UnworkableError
from arena_ls.scaffold.commits.rounds import observe
from arena_ls.scaffold.commits.tallying import SortedTests
from arena_ls.text.phrases import some_of

DraftMaker = Callable[[Check, int | None], PackFile]
"""A draft whose one `test-result` judge runs the check, within a time limit."""


class SlowSuiteError(Exception):
    """The tests take too long to be run again and again."""


class DraftWorkspace:
    """A workspace, set up once, on which drafts of one pack are tried."""

    def __init__(self, testbed: Testbed, frozen: GuardedTask, observer: Observer) -> None:
        self._testbed, self._frozen, self._observer = testbed, frozen, observer

    def observe(
        self, change: CommitChange, tests: Check, draft: DraftMaker, *, limit_ms: int | None
    ) -> SortedTests:
        """The first run may take `limit_ms`."""
        edits = self._source_edits(change)

        def run(check: Check, when: str, which: str) -> JudgeResult:
            nonlocal limit_ms
            self._observer.tell(Stage(f"Running the tests {when} {change.short} ({which})"))
            self._use_draft(draft(check, limit_ms))
            [result] = judge_edits(self._testbed, edits if when == "after" else {}).judges
            if limit_ms and result.duration_ms >= limit_ms:
                raise SlowSuiteError
            limit_ms = None
            return result

        return observe(change, tests, run)

    def needed_manifests(self, change: CommitChange, draft: PackFile, fixed: set[str]) -> list[str]:
        """The manifests that the commit edits, if the rest of it does not fix the tests."""
        edits = self._source_edits(change)
        rest = {path: blob for path, blob in edits.items() if not is_dependency_file(path)}
        manifests = sorted(edits.keys() - rest.keys())
        if not manifests or not rest:
            return []
        self._observer.tell(Stage(f"Running the tests without the edit to {some_of(manifests)}"))
        self._use_draft(draft)
        statuses = judge_edits(self._testbed, rest).judges[0].tests or {}
        return [] if all(statuses.get(name) == "passed" for name in fixed) else manifests

    def prove(self, pack_file: PackFile) -> Proof:
        return prove_on(self._testbed, self._use_draft(pack_file), self._observer, ablate=False)

    def _source_edits(self, change: CommitChange) -> Edits:
        """Without the commit's changelog and docs, which an agent cannot be expected to repeat."""
        reference = self._testbed.read_reference() or {}
        return {path: blob for path, blob in reference.items() if path not in change.documents}

    def _use_draft(self, pack_file: PackFile) -> GuardedTask:
        # Drafts differ only in their judge, so the snapshot, setup and protected files hold.
        self._testbed.task = replace(self._frozen.task, pack_file=pack_file)
        return replace(self._frozen, task=self._testbed.task)


def _has_stalled(failure: StepFailure) -> bool:
    signs = filter(None, (each.stall_signs for each in TOOLCHAINS))
    return failure.ending == "timed-out" or any(re.search(sign, failure.output) for sign in signs)


@contextmanager
def draft_workspace(
    change: CommitChange, draft: PackFile, options: Options, observer: Observer
) -> Iterator[DraftWorkspace]:
    with frozen_tasks([draft], options, observer) as [frozen], ExitStack() as cleanup:
        try:
            testbed = cleanup.enter_context(prepare_testbed(frozen.task, frozen.guards, observer))
        except SetupError as error:
            step = error.failure.describe(advice=False)
            message = f"The parent of commit {change.short} cannot be set up: the setup step {step}"
            if _has_stalled(error.failure):
                remedy = Remedy("raise-setup-timeout")
                raise UnworkableError("setup-stalled", message, remedy) from None
            raise UnworkableError("setup-failed", message) from None
        yield DraftWorkspace(testbed, frozen, observer)
