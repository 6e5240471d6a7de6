"""The `file-count` judge."""

from arena_ls.judges.evaluation import FailedError, Ruling
from arena_ls.judges.files.bounds import Bounds
from arena_ls.judges.protocol import Exam
from arena_ls.judges.types.glob import rule_by_file_count
from arena_ls.pack.judges import FileCountJudge


def rule(judge: FileCountJudge, exam: Exam) -> Ruling:
    if judge.equals is None and judge.min is None and judge.max is None:
        raise FailedError(
            "The judge has no bound to check.", remedy="Add `equals`, `min` or `max`."
        )
    every_bound = [Bounds(judge.equals or 0, judge.equals), Bounds(judge.min or 0, judge.max)]
    return rule_by_file_count(judge.pattern, every_bound, exam)
