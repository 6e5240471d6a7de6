"""The `token-efficiency` judge."""

from arena_ls.judges.evaluation import Evaluation
from arena_ls.judges.protocol import JudgeContext
from arena_ls.pack.judges import TokenEfficiencyJudge


def evaluate(judge: TokenEfficiencyJudge, context: JudgeContext) -> Evaluation:
    budget = context.token_budget or judge.token_budget
    if budget is None:
        return Evaluation("skipped", "No token budget is set.")
    if context.tokens is None or context.tokens.total is None:
        return Evaluation("skipped", "There is no token count to hold against the budget.")
    used = context.tokens.total
    if context.tokens.quality == "estimated":
        return Evaluation("skipped", f"The count of {used:,} tokens is only an estimate.")
    if used <= budget:
        return Evaluation("passed", f"The agent used {used:,} of {budget:,.0f} tokens.")
    return Evaluation(
        "failed", f"Expected at most {budget:,.0f} tokens, but the agent used {used:,}."
    )
