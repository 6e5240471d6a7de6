"""The `directory-exists` judge."""

from arena_ls.judges.evaluation import Ruling
from arena_ls.judges.files.reading import locate, what_is_at
from arena_ls.judges.protocol import Exam
from arena_ls.pack.judges import DirectoryExistsJudge


def rule(judge: DirectoryExistsJudge, exam: Exam) -> Ruling:
    found = what_is_at(locate(exam.root, judge.path))
    if found == "a directory":
        return Ruling("passed", f"{judge.path} is a directory.")
    return Ruling("failed", f"Expected a directory at {judge.path}, but found {found}.")
