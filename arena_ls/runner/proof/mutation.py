"""Judges mutants of the reference solution, to find the wrong answers that would pass."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal

from arena_ls.ecosystems.documents import is_document
from arena_ls.ecosystems.files import holds_tests, is_test_file
from arena_ls.ecosystems.mutation.mutants import Mutant, in_order, mutants_of
from arena_ls.execution.process.command import DEFAULT_TIMEOUT_MS
from arena_ls.judges.recording import Recording
from arena_ls.pack.judges import AnyJudge, CompilationJudge, LintCheckJudge, RunningJudge
from arena_ls.pack.model import CHANGE_POLICY_ID
from arena_ls.repository.objects import Edits
from arena_ls.results.records.evidence import JudgeResult
from arena_ls.results.records.proofs import Proof
from arena_ls.results.records.strength import Strength, Survivor
from arena_ls.runner.events import Observer, Stage
from arena_ls.runner.proof.deciding_tests import on_deciding_tests
from arena_ls.runner.trial.judging import judge_edits
from arena_ls.runner.trial.testbed import Testbed

# Each survivor costs a whole judging. Tests are counted, since a clock would choose anew each time.
_MOST_MUTANTS, _MOST_FOR_A_LARGE_SUITE, _LARGE_SUITE = 24, 10, 50

_Fate = Literal["survived", "rejected", "invalid"]

_UNMET = ("failed", "error")
# A mutant that takes this much longer than the reference is taken to loop.
_SLOWER = 4
_GRACE_MS = 3000
_SLOW_SUITE_MS = 10_000
"""A suite that is neither slow nor large spends its time starting, so it is never run twice."""
_WORTHWHILE = 0.8
"""The deciding tests go first if they take at most this share of the whole judging."""


def measure_strength(
    testbed: Testbed, proof: Proof, observer: Observer, most: int | None
) -> Strength:
    """`proof` is the task's own, and says how the judges treat the unchanged reference."""
    task, reference = testbed.task, testbed.read_reference() or {}
    mutants = in_order(_mutants(testbed, reference))
    most = most or (_MOST_FOR_A_LARGE_SUITE if _has_many_tests(proof) else _MOST_MUTANTS)
    tried, invalid = 0, 0
    survivors: list[Mutant] = []
    if mutants and _passes_reliably(proof):
        bench = _Bench(testbed, proof, observer, reference)
        # In the order of the text, so that a branch comes before what is in it.
        chosen = sorted(mutants[:most], key=lambda m: (m.path, m.change.start, -m.change.end))
        for number, mutant in enumerate([*chosen, *mutants[most : 2 * most]]):
            if number - invalid >= most:
                break
            if any(each.disables(mutant) for each in survivors):
                continue
            planned = min(most, len(mutants) - invalid)
            observer.tell(Stage(f"Judging mutant {number - invalid + 1} of {planned}"))
            fate = bench.fate_of(mutant)
            invalid += fate == "invalid"
            tried += fate != "invalid"
            survivors += [mutant] * (fate == "survived")
    return Strength(
        mutants=tried,
        possible=len(mutants) - invalid,
        survivors=[_survivor(testbed, reference, each) for each in survivors],
        judge=_deciding_judge(proof),
        key=task.judging_key,
    ).in_view_of(task.pack)


class _Bench:
    def __init__(
        self, testbed: Testbed, proof: Proof, observer: Observer, reference: Edits
    ) -> None:
        self._testbed = testbed
        self._reference = reference
        self._baseline = proof.baseline
        judges = list(testbed.task.pack.judges)
        # An earlier judge may build what a critical one needs.
        while judges and not judges[-1].critical:
            judges.pop()
        self._judges = _impatient(judges, proof.reference)
        self._first: list[AnyJudge] = []
        whole_ms = sum(result.duration_ms for result in proof.reference)
        is_long = _has_many_tests(proof) or whole_ms > _SLOW_SUITE_MS
        if is_long and (narrowed := on_deciding_tests(testbed, proof)):
            observer.tell(Stage("Judging the reference solution by the deciding tests alone"))
            judgement = judge_edits(testbed, reference, judges=[narrowed], keep_bytecode=True)
            control = judgement.judges[-1]
            if control.verdict == "passed" and control.duration_ms <= _WORTHWHILE * whole_ms:
                self._first = _impatient([narrowed], [control])

    def fate_of(self, mutant: Mutant) -> _Fate:
        if not mutant.parses():
            return "invalid"
        edits = _with_mutant(self._testbed, self._reference, mutant)
        fate = self._judged(mutant, edits, self._first, ()) if self._first else "survived"
        if fate != "survived":
            return fate
        return self._judged(mutant, edits, self._judges, self._baseline)

    def _judged(
        self,
        mutant: Mutant,
        edits: Edits,
        judges: Sequence[AnyJudge],
        baseline: Sequence[JudgeResult],
    ) -> _Fate:
        recording = Recording()
        results = judge_edits(
            self._testbed,
            edits,
            baseline=baseline,
            judges=judges,
            stop_at_failure=True,
            keep_bytecode=True,
            recording=recording,
        ).judges
        by_id = {judge.id: judge for judge in judges}
        unmet = [r for r in results if r.id in by_id and r.critical and r.verdict in _UNMET]
        if not unmet:
            return "survived"
        # A linter that objects to `if False` says nothing of what the tests would notice.
        is_static = isinstance(by_id[unmet[0].id], CompilationJudge | LintCheckJudge)
        outputs = [text for each in recording.commands[-1:] for text in (each.stdout, each.stderr)]
        outputs += [each.detail for each in unmet[0].evidence]
        compile_error = re.compile(mutant.source.grammar.compile_error)
        if is_static or unmet[0].verdict == "error" or any(map(compile_error.search, outputs)):
            return "invalid"
        return "rejected"


def _mutants(testbed: Testbed, reference: Edits) -> Iterator[Mutant]:
    store, files = testbed.workspace.store, testbed.workspace.files
    for path, blob in testbed.protection.sort(reference).judged.items():
        if blob is None or not path.isprintable() or is_document(path):
            continue
        before, after = store.read(files[path]) if path in files else b"", store.read(blob)
        # A product can have a folder or a file that is only named like its tests.
        if not (is_test_file(path) and holds_tests(after)):
            yield from mutants_of(path, before, after)


def _has_many_tests(proof: Proof) -> bool:
    return sum(len(result.tests or ()) for result in proof.reference) > _LARGE_SUITE


def _passes_reliably(proof: Proof) -> bool:
    """A judge that can fail the reference would seem to reject any mutant."""
    critical = {each.id for each in proof.baseline if each.critical} - {CHANGE_POLICY_ID}
    judges = (judge for judge in proof.judges if judge.id in critical)
    return not any(judge.worth == "flaky" or judge.after in _UNMET for judge in judges)


def _deciding_judge(proof: Proof) -> str | None:
    critical = [each for each in proof.reference if each.critical and each.id != CHANGE_POLICY_ID]
    catching = {judge.id for judge in proof.judges if judge.worth == "catches the defect"}
    critical.sort(key=lambda each: (each.id not in catching, not each.tests))
    return critical[0].id if critical else None


def _impatient(judges: Sequence[AnyJudge], passes: Sequence[JudgeResult]) -> list[AnyJudge]:
    limits = {each.id: _SLOWER * each.duration_ms + _GRACE_MS for each in passes}
    return [
        judge.model_copy(
            update={"timeout_ms": min(limits[judge.id], judge.timeout_ms or DEFAULT_TIMEOUT_MS)}
        )
        if isinstance(judge, RunningJudge)
        else judge
        for judge in judges
    ]


def _with_mutant(testbed: Testbed, reference: Edits, mutant: Mutant) -> Edits:
    blob = reference[mutant.path]
    assert blob is not None
    return {**reference, mutant.path: testbed.workspace.store.put(mutant.content, blob.mode)}


def _survivor(testbed: Testbed, reference: Edits, mutant: Mutant) -> Survivor:
    file = testbed.private / "mutant.patch"
    testbed.write_patch(_with_mutant(testbed, reference, mutant), file)
    patch = file.read_bytes()
    is_utf8 = patch.decode(errors="replace").encode() == patch
    encoding: Literal["utf-8", "latin-1"] = "utf-8" if is_utf8 else "latin-1"
    return Survivor(
        id=mutant.id,
        path=mutant.path,
        line=mutant.line,
        change=mutant.change.summary,
        diff=mutant.diff,
        patch=patch.decode(encoding),
        patch_encoding=encoding,
    )
