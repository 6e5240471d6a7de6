"""Judging a copy of the user's working tree, for a quick loop while writing a judge."""

from pathlib import Path

from arena_ls.errors import ArenaError
from arena_ls.pack.identity import judge_fingerprint
from arena_ls.pack.judges import PatchValidationJudge
from arena_ls.pack.model import Pack, PackFile
from arena_ls.results.records.evidence import Judgement, JudgeResult
from arena_ls.results.records.proofs import load_proof
from arena_ls.runner.comparison.planning import frozen_tasks
from arena_ls.runner.events import Observer, Stage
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
    with (
        frozen_tasks([pack_file], options, observer, working_tree=True) as [frozen],
        prepare_testbed(frozen.task, frozen.guards, observer) as testbed,
    ):
        checked_import_folders(testbed)
        observer.tell(Stage("Judging the working tree"))
        baseline = _proven_baseline(pack_file.pack, frozen.home)
        only = [judge_id] if judge_id else ids
        judgement = judge_edits(testbed, {}, baseline=baseline, only=only)
        lines = suspicious_working_lines(testbed, places_of(pack_file, options).source)
    return Judgement(
        judges=judgement.judges,
        teardown_failures=judgement.teardown_failures,
        suspicious_lines=lines,
    )


def _proven_baseline(pack: Pack, home: Path) -> list[JudgeResult]:
    """For `otherTestsStillPass`, which names no test. The snapshot itself is not judged here."""
    proof = load_proof(home, pack.id)
    wanted = {
        (judge.id, judge_fingerprint(judge))
        for judge in pack.judges
        if isinstance(judge, PatchValidationJudge) and judge.other_tests_still_pass
    }
    results = proof.baseline if proof else []
    return [result for result in results if (result.id, result.fingerprint) in wanted]
