"""The `test-result` judge."""

from arena_ls.judges.evaluation import Evaluation
from arena_ls.judges.protocol import JudgeContext
from arena_ls.judges.suites.running import run_suite
from arena_ls.judges.suites.verdicts import evaluate_on_every_test
from arena_ls.pack.judges import TestResultJudge


def evaluate(judge: TestResultJudge, context: JudgeContext) -> Evaluation:
    run = run_suite(judge, judge.command, context)
    return evaluate_on_every_test(judge.id, run, context, may_be_empty=judge.pass_on_no_tests)
