"""The `token-efficiency` judge."""

from arena_ls.judges.evaluation import Ruling
from arena_ls.judges.protocol import Exam
from arena_ls.pack.judges import TokenEfficiencyJudge


def rule(judge: TokenEfficiencyJudge, exam: Exam) -> Ruling:
    budget = exam.token_budget or judge.token_budget
    if budget is None:
        return Ruling("skipped", "No token budget is set.")
    if exam.tokens is None or exam.tokens.total is None:
        return Ruling("skipped", "There is no token count to hold against the budget.")
    used = exam.tokens.total
    if exam.tokens.quality == "estimated":
        return Ruling("skipped", f"The count of {used:,} tokens is only an estimate.")
    if used <= budget:
        return Ruling("passed", f"The agent used {used:,} of {budget:,.0f} tokens.")
    return Ruling("failed", f"Expected at most {budget:,.0f} tokens, but the agent used {used:,}.")
