"""The `glob` judge."""

from arena_ls.judges.evaluation import Evaluation
from arena_ls.judges.files.bounds import Bounds
from arena_ls.judges.files.child import call_in_child
from arena_ls.judges.files.reading import list_files
from arena_ls.judges.protocol import JudgeContext
from arena_ls.pack.dialects.globs import matching
from arena_ls.pack.judges import GlobJudge
from arena_ls.results.records.evidence import Evidence
from arena_ls.text.phrases import counted, some_of


def evaluate(judge: GlobJudge, context: JudgeContext) -> Evaluation:
    return evaluate_by_file_count(
        judge.pattern, [Bounds(judge.min_matches, judge.max_matches)], context
    )


def evaluate_by_file_count(
    glob: str, every_bound: list[Bounds], context: JudgeContext
) -> Evaluation:
    job = f"the search for `{glob}`"
    files = call_in_child(
        job, context.launcher.cancellation, matching, glob, list_files(context.root)
    )
    broken = next((bounds for bounds in every_bound if len(files) not in bounds), None)
    if broken is None:
        return Evaluation("passed", f"`{glob}` matches {counted(len(files), 'file')}.")
    found = f"{len(files):,}: {some_of(files)}" if files else "none"
    return Evaluation(
        "failed",
        f"Expected {broken.describe('file')} matching `{glob}`, but found {found}.",
        [Evidence(kind="file", message=f"{path} matches", path=path) for path in files],
    )
