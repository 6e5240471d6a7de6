"""The `test-result` judge."""

from arena_ls.judges.evaluation import Ruling
from arena_ls.judges.protocol import Exam
from arena_ls.judges.suites.running import run_suite
from arena_ls.judges.suites.verdicts import rule_on_every_test
from arena_ls.pack.judges import TestResultJudge


def rule(judge: TestResultJudge, exam: Exam) -> Ruling:
    run = run_suite(judge, judge.command, exam)
    return rule_on_every_test(judge.id, run, exam, may_be_empty=judge.pass_on_no_tests)
