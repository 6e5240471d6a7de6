"""Judges a pack's wrong solutions, which must fail, and its alternatives, which must pass."""

from collections.abc import Iterator, Sequence

from arena_ls.pack.identity import digest
from arena_ls.pack.model import CHANGE_POLICY_ID
from arena_ls.repository.objects import Edits
from arena_ls.repository.patches.edits import PatchError
from arena_ls.results.records.evidence import Judgement, JudgeResult
from arena_ls.results.records.proofs import (
    AlternativeSolutionProof,
    JudgeProof,
    WrongSolutionProof,
)
from arena_ls.runner.comparison.baseline import Baseline
from arena_ls.runner.events import Observer, Stage
from arena_ls.runner.trial.judging import judge_edits
from arena_ls.runner.trial.testbed import Testbed
from arena_ls.text.phrases import listed


def judge_wrong_solutions(
    testbed: Testbed,
    baseline: Baseline,
    right: Edits,
    judges: Sequence[JudgeProof],
    observer: Observer,
) -> Iterator[WrongSolutionProof]:
    # A judge that also rejects the right answer tells nothing by rejecting a wrong one.
    blind = {judge.id for judge in judges if judge.after == "failed"}
    for patch, solution in zip(testbed.task.wrong, testbed.task.manifest.wrong, strict=True):
        observer.tell(Stage(f"Judging the wrong solution {solution.name}"))
        try:
            edits = testbed.edits_of(patch)
        except PatchError as error:
            cause = _cause(error)
            yield WrongSolutionProof(name=solution.name, rejected_by=[], applies=False, cause=cause)
            continue
        judgement = judge_edits(testbed, edits, baseline=baseline.judges)
        rejecting = [judge for judge in rejecting_judges(judgement.judges) if judge not in blind]
        is_right = judgement.patch_hash == digest(right)
        cause = "" if rejecting else " ".join(_why_it_passes(judgement, blind, is_right=is_right))
        yield WrongSolutionProof(name=solution.name, rejected_by=rejecting, cause=cause)


def judge_alternative_solutions(
    testbed: Testbed, baseline: Baseline, observer: Observer
) -> Iterator[AlternativeSolutionProof]:
    for solution in testbed.task.manifest.alternatives:
        name = solution.name
        observer.tell(Stage(f"Judging the alternative solution {name}"))
        try:
            edits = testbed.edits_of(testbed.task.folder / solution.file)
        except PatchError as error:
            cause = _cause(error)
            yield AlternativeSolutionProof(name=name, failed_by=[], applies=False, cause=cause)
            continue
        results = judge_edits(testbed, edits, baseline=baseline.judges).judges
        unmet = [each for each in results if each.critical and each.verdict in ("failed", "error")]
        cause = unmet[0].message if unmet else ""
        failed_by = [each.id for each in unmet]
        yield AlternativeSolutionProof(name=name, failed_by=failed_by, cause=cause)


def _cause(error: PatchError) -> str:
    return "; ".join(str(error).splitlines()[:2]) + "."


def _why_it_passes(judgement: Judgement, blind: set[str], *, is_right: bool) -> Iterator[str]:
    if not judgement.changed_files:
        yield "It changes nothing."
    elif is_right:
        yield "What is judged of it is the same as the reference solution."
    if unjudged := [*judgement.protected_edits, *judgement.added_tests]:
        yield f"Its edits to {listed(unjudged, 3)} are protected, so they are not judged."
    results = judgement.judges
    if passed := [each.id for each in results if each.critical and each.verdict == "passed"]:
        yield f"It passes {listed(passed, 5)}."
    for result in results:
        if result.verdict == "error":
            yield f"The judge {result.id} could not run: {result.message}"
        elif result.verdict != "failed":
            continue
        elif result.id == CHANGE_POLICY_ID:
            yield "It breaks the change policy, which does not count here."
        elif result.id in blind:
            yield f"It fails {result.id}, but so does the reference solution."
        else:
            yield f"It fails {result.id}, which is not critical."


def rejecting_judges(results: Sequence[JudgeResult]) -> list[str]:
    return [
        result.id
        for result in results
        if result.critical and result.verdict == "failed" and result.id != CHANGE_POLICY_ID
    ]
