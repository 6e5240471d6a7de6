"""The `file-count` judge."""

from arena_ls.judges.evaluation import Evaluation, FailedError
from arena_ls.judges.files.bounds import Bounds
from arena_ls.judges.protocol import JudgeContext
from arena_ls.judges.types.glob import evaluate_by_file_count
from arena_ls.pack.judges import FileCountJudge


def evaluate(judge: FileCountJudge, context: JudgeContext) -> Evaluation:
    if judge.equals is None and judge.min is None and judge.max is None:
        raise FailedError(
            "The judge has no bound to check.", remedy="Add `equals`, `min` or `max`."
        )
    every_bound = [Bounds(judge.equals or 0, judge.equals), Bounds(judge.min or 0, judge.max)]
    return evaluate_by_file_count(judge.pattern, every_bound, context)
