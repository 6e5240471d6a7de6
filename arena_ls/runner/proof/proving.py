"""A proof: doing nothing fails, every right solution passes, and every wrong one fails."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from arena_ls.ecosystems.code.parser import require_parser
from arena_ls.judges.recording import Recording
from arena_ls.pack.identity import judging_fingerprint
from arena_ls.pack.model import CHANGE_POLICY_ID, PackFile
from arena_ls.results.caveats.catalogue import (
    boundary_caveats,
    by_weight,
    task_caveats,
    weak_judges,
)
from arena_ls.results.records.evidence import JudgeResult
from arena_ls.results.records.proofs import (
    JudgeProof,
    Proof,
    Worth,
    WrongSolutionProof,
    known_strength,
    load_proof,
    save_proof,
)
from arena_ls.results.records.run import RunSettings
from arena_ls.results.records.strength import Strength
from arena_ls.runner.comparison.baseline import Baseline, establish_baseline
from arena_ls.runner.comparison.planning import GuardedTask, frozen_tasks, task_record
from arena_ls.runner.events import Notice, Observer, Stage
from arena_ls.runner.proof.ablation import ablate_reference
from arena_ls.runner.proof.mutation import measure_strength
from arena_ls.runner.proof.open_tests import open_test_caveats
from arena_ls.runner.proof.solutions import (
    judge_alternative_solutions,
    judge_wrong_solutions,
    rejecting_judges,
)
from arena_ls.runner.proof.unrun_tests import unrun_test_caveats
from arena_ls.runner.request import Options
from arena_ls.runner.trial.judging import judge_edits
from arena_ls.runner.trial.pool import TestbedPool
from arena_ls.runner.trial.testbed import Testbed, prepare_testbed

REFERENCE_RUNS = 3


def prove(
    pack_file: PackFile,
    options: Options,
    observer: Observer,
    *,
    ablate: bool = False,
    mutate: bool = False,
    most_mutants: int | None = None,
) -> Proof:
    if mutate:
        require_parser("Making mutants")
    with (
        frozen_tasks([pack_file], options, observer) as [frozen],
        prepare_testbed(frozen.task, frozen.guards, observer) as testbed,
    ):
        proof = prove_on(
            testbed, frozen, observer, ablate=ablate, mutate=mutate, most_mutants=most_mutants
        )
    try:
        save_proof(frozen.home, proof)
    except OSError as error:
        observer.tell(Notice(f"The proof cannot be stored in {frozen.home}: {error.strerror}."))
    return proof


def add_strength(
    pack_file: PackFile, options: Options, observer: Observer, pool: TestbedPool, most_mutants: int
) -> Strength | None:
    """Adds mutants to the pack's stored proof. None if it has no current one."""
    with frozen_tasks([pack_file], options, observer) as [frozen]:
        proof = load_proof(frozen.home, pack_file.pack.id)
        if proof is None or proof.key != frozen.task.proof_key:
            return None
        image = frozen.guards.image_record(frozen.task, observer)
        if proof.image != (image and image.key):
            return None
        with pool.lend(frozen.task, frozen.guards, observer) as testbed:
            strength = measure_strength(testbed, proof, observer, most_mutants)
    save_proof(frozen.home, with_strength(proof, strength))
    return strength


def prove_on(
    testbed: Testbed,
    frozen: GuardedTask,
    observer: Observer,
    *,
    ablate: bool,
    mutate: bool = False,
    most_mutants: int | None = None,
    recordings: Sequence[Recording] = (),
) -> Proof:
    """`recordings` save running the judges: the untouched snapshot's, then the reference's."""
    task = frozen.task
    baseline = establish_baseline(testbed, observer, fresh=True, recordings=recordings[:2])
    reference = testbed.read_reference()
    passes = [baseline.reference] if reference is not None else []
    # The stored results drop each test's file, so it is read before teardown.
    in_full: list[Sequence[JudgeResult]] = []
    recording = Recording()
    while reference is not None and len(passes) < REFERENCE_RUNS:
        observer.tell(Stage(f"Judging the reference again ({len(passes) + 1}/{REFERENCE_RUNS})"))
        recording = recordings[1 + len(passes)] if recordings else Recording()
        judgement = judge_edits(
            testbed,
            reference,
            baseline=baseline.judges,
            before_teardown=in_full.append,
            recording=recording,
        )
        passes.append(judgement.judges)
    edited = testbed.protection.sort(reference or {}).judged
    judges = [
        _judge_proof(before, [results[at] for results in passes])
        for at, before in enumerate(baseline.judges)
    ]
    wrong = list(judge_wrong_solutions(testbed, baseline, edited, judges, observer))
    problems = list(_problems(baseline, judges, wrong, has_reference=reference is not None))
    alternatives = list(judge_alternative_solutions(testbed, baseline, observer))
    problems += [each.problem for each in alternatives if each.problem]
    flaky = [judge.id for judge in judges if judge.worth == "flaky"]
    ablation = None
    if ablate and reference is not None:
        ablation = ablate_reference(testbed, reference, baseline, flaky, observer)
    state = {"proof": "disproven" if problems else "proven", "flaky_in_proof": flaky}
    record = task_record(frozen, baseline).model_copy(update=state)
    proof = Proof(
        task=task.pack.id,
        created_at=datetime.now(UTC),
        proven=not problems,
        problems=problems,
        judges=judges,
        wrong_solutions=wrong,
        alternative_solutions=alternatives,
        ablation=ablation,
        caveats=[
            *open_test_caveats(baseline.judges, in_full[-1] if in_full else [], edited),
            *unrun_test_caveats(testbed, recording),
            *task_caveats(record),
            *boundary_caveats(frozen.guards.recorded_in(RunSettings())),
        ],
        baseline=baseline.judges,
        reference=[
            _worst([results[at] for results in passes]) for at in range(len(baseline.reference))
        ],
        exam=judging_fingerprint(task.pack),
        key=task.proof_key,
        image=baseline.image.key if baseline.image else None,
    )
    if mutate:
        return with_strength(proof, measure_strength(testbed, proof, observer, most_mutants))
    # A plain proof must not make the pack forget that it is weak.
    known = known_strength(frozen.home, task.pack.id, task.judging_key, proof.image)
    return with_strength(proof, known.in_view_of(task.pack)) if known else proof


def with_strength(proof: Proof, strength: Strength) -> Proof:
    caveats = [caveat for caveat in proof.caveats if caveat.code != "weak-judges"]
    if places := [survivor.place for survivor in strength.survivors]:
        caveats = by_weight([*caveats, weak_judges(places).model_copy(update={"task": proof.task})])
    return proof.model_copy(update={"strength": strength, "caveats": caveats})


def _judge_proof(before: JudgeResult, after: Sequence[JudgeResult]) -> JudgeProof:
    proof = JudgeProof(
        id=before.id, before=before.verdict, after=None, fingerprint=before.fingerprint
    )
    if not after:
        return proof
    names = {name for result in after for name in result.tests or {}}
    flaky_tests = sorted(
        name for name in names if len({(result.tests or {}).get(name) for result in after}) > 1
    )
    worst = _worst(after)
    worth: Worth | None = None
    if flaky_tests or len({result.verdict for result in after}) > 1:
        worth = "flaky"
    elif worst.verdict == "failed":
        worth = "fails even on the reference"
    elif worst.verdict == "passed" and before.id != CHANGE_POLICY_ID:
        worth = "catches the defect" if before.verdict == "failed" else "guards against regressions"
    shown = before if worth == "catches the defect" else worst
    facts = {"after": worst.verdict, "worth": worth, "flaky_tests": flaky_tests}
    return proof.model_copy(update={**facts, "message": shown.message})


def _worst(results: Sequence[JudgeResult]) -> JudgeResult:
    order = ("failed", "error", "skipped", "passed")
    return min(results, key=lambda result: order.index(result.verdict))


def _problems(
    baseline: Baseline,
    judges: Sequence[JudgeProof],
    wrong: Sequence[WrongSolutionProof],
    *,
    has_reference: bool,
) -> Iterator[str]:
    if not rejecting_judges(baseline.judges):
        yield "Doing nothing passes: no critical judge fails on the untouched snapshot."
    if not has_reference:
        yield "There is no referenceSolution, so nothing shows that the judges can be passed."
    critical = {result.id for result in baseline.judges if result.critical}
    for judge in judges:
        if judge.id not in critical:
            continue
        if judge.worth == "flaky":
            names = f" ({', '.join(judge.flaky_tests[:5])})" if judge.flaky_tests else ""
            yield f"The judge {judge.id} is flaky on the reference solution{names}."
        elif judge.after in ("failed", "error"):
            yield f"The reference solution does not pass the judge {judge.id}: {judge.message}"
    yield from (solution.problem for solution in wrong if solution.problem)
