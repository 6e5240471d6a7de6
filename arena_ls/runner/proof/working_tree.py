"""Judging a copy of the user's working tree, for a quick loop while writing a judge."""

from collections.abc import Collection

from arena_ls.errors import ArenaError
from arena_ls.pack.identity import judge_fingerprint
from arena_ls.pack.judges import PatchValidationJudge
from arena_ls.pack.model import PackFile
from arena_ls.remedies import Remedy
from arena_ls.results.records.evidence import Judgement, JudgeResult
from arena_ls.results.records.proofs import load_proof
from arena_ls.runner.comparison.baseline import establish_baseline
from arena_ls.runner.comparison.planning import frozen_tasks
from arena_ls.runner.control import allowing_for_age
from arena_ls.runner.events import Notice, Observer, Stage
from arena_ls.runner.protection.cheating import suspicious_working_lines
from arena_ls.runner.request import Options
from arena_ls.runner.trial.guards import places_of
from arena_ls.runner.trial.judging import judge_edits
from arena_ls.runner.trial.testbed import prepare_testbed
from arena_ls.runner.trial.toolchain import checked_import_folders


def judge_working_tree(
    pack_file: PackFile, options: Options, observer: Observer, *, judge_id: str | None = None
) -> Judgement:
    """The working tree is taken whole, with no patch, so the change policy has nothing to see."""
    ids = [judge.id for judge in pack_file.pack.judges]
    if judge_id is not None and judge_id not in ids:
        raise ArenaError(f"The pack has no judge {judge_id}. Choose from: {', '.join(ids)}.")
    only = [judge_id] if judge_id else ids
    baseline = _baseline(pack_file, only, options, observer)
    with (
        frozen_tasks([pack_file], options, observer, working_tree=True) as [frozen],
        prepare_testbed(frozen.task, frozen.guards, observer) as testbed,
    ):
        checked_import_folders(testbed)
        observer.tell(Stage("Judging the working tree"))
        judgement = judge_edits(testbed, {}, baseline=baseline, only=only)
        lines = suspicious_working_lines(testbed, places_of(pack_file, options).source)
    return Judgement(
        judges=judgement.judges,
        teardown_failures=judgement.teardown_failures,
        suspicious_lines=lines,
    )


def _baseline(
    pack_file: PackFile, only: Collection[str], options: Options, observer: Observer
) -> list[JudgeResult]:
    """For `otherTestsStillPass`, which names no test. A proof saves judging the snapshot."""
    pack = pack_file.pack
    wanted = {
        (judge.id, judge_fingerprint(judge))
        for judge in pack.judges
        if isinstance(judge, PatchValidationJudge) and judge.other_tests_still_pass
        if judge.id in only
    }
    proof = load_proof(places_of(pack_file, options).home, pack.id)
    results = proof.baseline if proof else []
    if wanted - {(result.id, result.fingerprint) for result in results} and pack.base_commit:
        with (
            frozen_tasks([pack_file], options, observer) as [frozen],
            prepare_testbed(frozen.task, frozen.guards, observer) as testbed,
        ):
            results = establish_baseline(testbed, observer).judges
    results = [result for result in results if (result.id, result.fingerprint) in wanted]
    for judge_id in sorted({name for name, _ in wanted} - {result.id for result in results}):
        observer.tell(
            Notice(
                f"The judge {judge_id} checks only its listed tests here: with no proof and no "
                "baseCommit, nothing says which other tests passed before.",
                Remedy("prove"),
            )
        )
    return list(map(allowing_for_age, results))
