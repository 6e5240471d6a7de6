"""The `command` judge."""

from arena_ls.judges.commands.execution import permitted_command, rule_by_exit_status, words_of
from arena_ls.judges.evaluation import Ruling
from arena_ls.judges.protocol import Exam
from arena_ls.pack.judges import CommandJudge


def rule(judge: CommandJudge, exam: Exam) -> Ruling:
    return rule_by_exit_status(permitted_command(judge, words_of(judge.command), exam), exam)
