"""Running a commit's tests before and after it, as a trial would."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from arena_ls.errors import ArenaError
from arena_ls.judges.wording import shortened, some_of
from arena_ls.pack.model import PackFile
from arena_ls.results.evidence import JudgeResult
from arena_ls.results.proofs import Proof
from arena_ls.runner.bench import Bench, prepared
from arena_ls.runner.events import Observer, Stage
from arena_ls.runner.judging import judge_edits
from arena_ls.runner.planning import GuardedTask, frozen_tasks
from arena_ls.runner.proof import prove_on
from arena_ls.runner.request import Options
from arena_ls.scaffold.changes import Change, UnfitCommitError
from arena_ls.scaffold.tallying import Tally, tally
from arena_ls.workspace.objects import Edits

_ROUNDS = 2
"""The proof runs the tests four more times."""
_ROUNDS_IN_DOUBT = 4
_STALLED = re.compile(r"did not end within|network timeout|ETIMEDOUT|E\w+TIMEOUT|ReadTimeoutError")


class UnworkableError(UnfitCommitError):
    """The setup or the test command is at fault, so another recipe may do better."""


class SlowSuiteError(Exception):
    """The tests take too long to be run again and again."""


class Laboratory:
    """A workspace, set up once, on which drafts of one pack are tried."""

    def __init__(self, bench: Bench, frozen: GuardedTask, observer: Observer) -> None:
        self._bench, self._frozen, self._observer = bench, frozen, observer

    def observe(self, change: Change, probe: PackFile, *, limit_ms: int | None) -> Tally:
        """`probe` has one `test-result` judge, whose first run may take `limit_ms`."""
        self._adopt(probe)
        return _observe_on(self._bench, change, self._observer, limit_ms)

    def prove(self, pack_file: PackFile) -> Proof:
        return prove_on(self._bench, self._adopt(pack_file), self._observer, ablate=False)

    def _adopt(self, pack_file: PackFile) -> GuardedTask:
        # Drafts differ only in their judge, so the snapshot, setup and protected files hold.
        self._bench.task = replace(self._frozen.task, pack_file=pack_file)
        return replace(self._frozen, task=self._bench.task)


@contextmanager
def laboratory(
    change: Change, probe: PackFile, options: Options, observer: Observer
) -> Iterator[Laboratory]:
    with frozen_tasks([probe], options, observer) as [frozen], ExitStack() as cleanup:
        try:
            bench = cleanup.enter_context(prepared(frozen.task, frozen.guards, observer))
        except ArenaError as error:
            if not (step := str(error).partition("cannot run: its ")[2]):
                raise
            step = step.replace("raise its timeoutMs", "--setup-timeout allows more")
            message = f"The parent of commit {change.short} cannot be set up: the {step}"
            reason = "setup-stalled" if _STALLED.search(step) else "setup-failed"
            raise UnworkableError(reason, message) from None
        yield Laboratory(bench, frozen, observer)


def _observe_on(bench: Bench, change: Change, observer: Observer, limit_ms: int | None) -> Tally:
    # A test that passes only with the commit's changelog or docs is no demand on an agent.
    reference = bench.read_reference() or {}
    edits = {path: blob for path, blob in reference.items() if path not in change.documents}
    before: list[JudgeResult] = []
    after: list[JudgeResult] = []

    def run(when: str, edits: Edits, number: int) -> JudgeResult:
        observer.tell(Stage(f"Running the tests {when} {change.short} (round {number})"))
        return judge_edits(bench, edits).judges[0]

    for number in range(1, _ROUNDS_IN_DOUBT + 1):
        after.append(run("after", edits, number))
        if limit_ms and after[0].duration_ms > limit_ms:
            raise SlowSuiteError
        _check_works(change, after[-1])
        before.append(run("before", {}, number))
        own = {name for name, file in after[0].test_files.items() if file in change.sources}
        was, now = ([each.tests or {} for each in runs] for runs in (before, after))
        found = tally(was, now, own)
        if not found.fixed:
            raise _nothing_fixed(change, found, after[-1])
        # A test that has only failed so far may be flaky too, and the proof would not watch it.
        if number >= _ROUNDS and not found.flaky and not found.red:
            break
    return found


def _check_works(change: Change, after: JudgeResult) -> None:
    if after.remedy or "passed" not in (after.tests or {}).values():
        raise UnworkableError(
            "tests-do-not-run",
            f"The tests do not run here at commit {change.short}. {_details(after)}\n"
            f"{after.remedy or 'Name a command that works with --test-command.'}",
        )


def _nothing_fixed(change: Change, found: Tally, after: JudgeResult) -> UnfitCommitError:
    def changed(names: set[str]) -> list[str]:
        return sorted(name for name in names if after.test_files.get(name) in change.tests)

    if flaky := changed(found.flaky):
        return UnfitCommitError(
            "flaky",
            f"Nothing fails before commit {change.short} and passes after it but flaky tests: "
            f"{some_of(flaky)}.",
        )
    if red := changed(found.red):
        failures = [each.message for each in after.evidence if each.message.startswith(red[0])]
        return UnworkableError(
            "fails-after",
            f"No test fails before commit {change.short} and passes after it. Some of its tests "
            f"fail here even after it: {shortened(failures[0], 300) if failures else red[0]}",
        )
    if not changed(found.kept) and after.test_files:
        return UnfitCommitError(
            "tests-not-run",
            f"Nothing fails before commit {change.short}: the test command runs no test in "
            f"{some_of(change.tests)}. If another does, name it with --test-command.",
        )
    return UnfitCommitError(
        "nothing-fails-before",
        f"Nothing fails before commit {change.short}: its tests already pass without its source "
        "changes, so doing nothing would pass. `arena mine` lists other commits.",
    )


def _details(result: JudgeResult) -> str:
    output = "\n".join(item.detail for item in result.evidence if item.kind == "output")
    causes = [item.message for item in result.evidence if item.kind == "test"][:3]
    lines = output.strip().splitlines()[-12:] or causes
    return "\n".join([result.message, *(f"  | {shortened(line, 200)}" for line in lines)])
