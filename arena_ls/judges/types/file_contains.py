"""The `file-contains` judge."""

from arena_ls.ecosystems.reports.paths import relative_path
from arena_ls.judges.evaluation import Evaluation
from arena_ls.judges.files.bounds import Bounds
from arena_ls.judges.files.reading import read_text
from arena_ls.judges.protocol import JudgeContext
from arena_ls.judges.types.regex_match import evaluate_by_matches
from arena_ls.pack.judges import FileContainsJudge
from arena_ls.results.records.evidence import Evidence
from arena_ls.text.phrases import shortened


def evaluate(judge: FileContainsJudge, context: JudgeContext) -> Evaluation:
    if judge.regex:
        return evaluate_by_matches(judge.path, judge.pattern, judge.flags, Bounds(least=1), context)
    text = read_text(context.root, judge.path)
    wanted = f"`{shortened(judge.pattern, 120)}`"
    if judge.pattern in text:
        return Evaluation("passed", f"{judge.path} contains {wanted}.")
    found = "it does not"
    if judge.pattern in text.replace("\r\n", "\n"):
        found = "it has that text only with CRLF line ends"
    elif judge.pattern.lower() in text.lower():
        found = "it has that text only in another case"
    path = relative_path(context.root, judge.path)
    return Evaluation(
        "failed",
        f"Expected {judge.path} to contain {wanted}, but {found}.",
        [Evidence(kind="file", message="The file that was searched", path=path)],
    )
