"""The `regex-match` judge."""

from arena_ls.ecosystems.reports.paths import relative_path
from arena_ls.judges.commands.tidying import MAX_EVIDENCE
from arena_ls.judges.evaluation import Evaluation, FailedError
from arena_ls.judges.files.bounds import Bounds
from arena_ls.judges.files.child import call_in_child
from arena_ls.judges.files.reading import read_text
from arena_ls.judges.protocol import JudgeContext
from arena_ls.pack.dialects.regexes import count_matches, flags_problem, regex_problem
from arena_ls.pack.judges import RegexMatchJudge
from arena_ls.results.records.evidence import Evidence
from arena_ls.text.phrases import counted, shortened


def evaluate(judge: RegexMatchJudge, context: JudgeContext) -> Evaluation:
    bounds = Bounds(judge.min_matches, judge.max_matches or None)
    if judge.should_not_match:
        bounds = Bounds(most=0)
    return evaluate_by_matches(judge.path, judge.pattern, judge.flags, bounds, context)


def evaluate_by_matches(
    path: str, pattern: str, flags: str, bounds: Bounds, context: JudgeContext
) -> Evaluation:
    regex = f"/{shortened(pattern, 120)}/{flags}"
    if problem := flags_problem(flags) or regex_problem(pattern, flags):
        raise FailedError(f"{regex} cannot be used. {problem}", remedy=problem)
    text = read_text(context.root, path)
    # Counting stops once the verdict is certain and there is enough to show.
    limit = bounds.least if bounds.most is None else bounds.most + 1000
    count, lines = call_in_child(
        f"the search for {regex} in {path}",
        context.launcher.cancellation,
        count_matches,
        *(pattern, flags, text, limit, MAX_EVIDENCE),
    )
    found = ("at least " if count == limit else "") + counted(count, "match", "matches")
    if count in bounds:
        return Evaluation("passed", f"{path} has {found} of {regex}.")
    place = relative_path(context.root, path)
    source = text.split("\n", max(lines, default=1))
    evidence = [
        Evidence(kind="file", message=shortened(source[line - 1], 200), path=place, line=line)
        for line in dict.fromkeys(lines)
    ]
    return Evaluation(
        "failed",
        f"Expected {bounds.describe('match', 'matches')} of {regex} in {path}, but found "
        f"{found if count else 'none'}.",
        evidence or [Evidence(kind="file", message="The file that was searched", path=place)],
    )
