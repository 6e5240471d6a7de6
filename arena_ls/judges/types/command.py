"""The `command` judge."""

from arena_ls.judges.commands.execution import evaluate_by_exit_status, permitted_command, words_of
from arena_ls.judges.evaluation import Evaluation
from arena_ls.judges.protocol import JudgeContext
from arena_ls.pack.judges import CommandJudge


def evaluate(judge: CommandJudge, context: JudgeContext) -> Evaluation:
    return evaluate_by_exit_status(
        permitted_command(judge, words_of(judge.command), context), context
    )
