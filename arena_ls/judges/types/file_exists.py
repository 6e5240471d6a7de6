"""The `file-exists` judge."""

from arena_ls.judges.evaluation import Evaluation
from arena_ls.judges.files.reading import PathKind, locate, what_is_at
from arena_ls.judges.protocol import JudgeContext
from arena_ls.pack.judges import FileExistsJudge


def evaluate(judge: FileExistsJudge, context: JudgeContext) -> Evaluation:
    found = what_is_at(locate(context.root, judge.path))
    if found == PathKind.FILE:
        return Evaluation("passed", f"{judge.path} is a file.")
    return Evaluation("failed", f"Expected a file at {judge.path}, but found {found}.")
