"""Running a commit's tests before and after it, as a trial would."""

import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from arena_ls.ecosystems.recipe import Check
from arena_ls.errors import ArenaError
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
from arena_ls.runner.trial.steps import changes_dependencies
from arena_ls.runner.trial.testbed import Testbed, prepare_testbed
from arena_ls.scaffold.commits.changes import CommitChange
from arena_ls.scaffold.commits.diagnosis import UnworkableError
from arena_ls.scaffold.commits.rounds import observe
from arena_ls.scaffold.commits.tallying import SortedTests
from arena_ls.text.phrases import some_of

_STALLED = re.compile(r"did not end within|network timeout|ETIMEDOUT|E\w+TIMEOUT|ReadTimeoutError")

Probe = Callable[[Check, int | None], PackFile]
"""A draft whose one `test-result` judge runs the check, within a time limit."""


class SlowSuiteError(Exception):
    """The tests take too long to be run again and again."""


class Laboratory:
    """A workspace, set up once, on which drafts of one pack are tried."""

    def __init__(self, testbed: Testbed, frozen: GuardedTask, observer: Observer) -> None:
        self._testbed, self._frozen, self._observer = testbed, frozen, observer

    def observe(
        self, change: CommitChange, tests: Check, probe: Probe, *, limit_ms: int | None
    ) -> SortedTests:
        """The first run may take `limit_ms`."""
        edits = self._source_edits(change)

        def run(check: Check, when: str, which: str) -> JudgeResult:
            nonlocal limit_ms
            self._observer.tell(Stage(f"Running the tests {when} {change.short} ({which})"))
            self._adopt(probe(check, limit_ms))
            [result] = judge_edits(self._testbed, edits if when == "after" else {}).judges
            if limit_ms and result.duration_ms >= limit_ms:
                raise SlowSuiteError
            limit_ms = None
            return result

        return observe(change, tests, run)

    def needed_manifests(self, change: CommitChange, probe: PackFile, fixed: set[str]) -> list[str]:
        """The manifests that the commit edits, if the rest of it does not fix the tests."""
        edits = self._source_edits(change)
        rest = {path: blob for path, blob in edits.items() if not changes_dependencies([path])}
        manifests = sorted(edits.keys() - rest.keys())
        if not manifests or not rest:
            return []
        self._observer.tell(Stage(f"Running the tests without the edit to {some_of(manifests)}"))
        self._adopt(probe)
        statuses = judge_edits(self._testbed, rest).judges[0].tests or {}
        return [] if all(statuses.get(name) == "passed" for name in fixed) else manifests

    def prove(self, pack_file: PackFile) -> Proof:
        return prove_on(self._testbed, self._adopt(pack_file), self._observer, ablate=False)

    def _source_edits(self, change: CommitChange) -> Edits:
        """A test that passes only with the commit's changelog or docs is no demand on an agent."""
        reference = self._testbed.read_reference() or {}
        return {path: blob for path, blob in reference.items() if path not in change.documents}

    def _adopt(self, pack_file: PackFile) -> GuardedTask:
        # Drafts differ only in their judge, so the snapshot, setup and protected files hold.
        self._testbed.task = replace(self._frozen.task, pack_file=pack_file)
        return replace(self._frozen, task=self._testbed.task)


@contextmanager
def laboratory(
    change: CommitChange, probe: PackFile, options: Options, observer: Observer
) -> Iterator[Laboratory]:
    with frozen_tasks([probe], options, observer) as [frozen], ExitStack() as cleanup:
        try:
            testbed = cleanup.enter_context(prepare_testbed(frozen.task, frozen.guards, observer))
        except ArenaError as error:
            if not (step := error.problem.partition("cannot run: its ")[2]):
                raise
            step = step.replace(" (raise its timeoutMs)", "")
            message = f"The parent of commit {change.short} cannot be set up: the {step}"
            if _STALLED.search(step):
                remedy = Remedy("raise-setup-timeout")
                raise UnworkableError("setup-stalled", message, remedy) from None
            raise UnworkableError("setup-failed", message) from None
        yield Laboratory(testbed, frozen, observer)
