"""Runs a judge's command under the policy, and says how it ended."""

import errno
import os
import shlex
import tempfile
from collections.abc import Sequence
from pathlib import Path

from arena_ls.ecosystems.reports.paths import ReportPaths
from arena_ls.execution.process.command import DEFAULT_TIMEOUT_MS, Command, Completed
from arena_ls.judges.commands.remedies import check_interpreter, missing_program, missing_tool
from arena_ls.judges.evaluation import Evaluation, FailedError, MachineError
from arena_ls.judges.files.reading import PathKind, UntrustedFiles, locate, what_is_at
from arena_ls.judges.protocol import JudgeContext
from arena_ls.pack.dialects.commands import CommandError, split_command
from arena_ls.pack.judges import RunningJudge
from arena_ls.results.records.evidence import Evidence
from arena_ls.text.escapes import without_escapes
from arena_ls.text.phrases import shortened

TAIL_LINES = 30
REPORT_BYTES = 50 * 1024 * 1024
"""How much of stdout is kept where it may be the report."""

_SHELL_COULD_NOT_START = (126, 127)
_EXHAUSTION = [os.strerror(code) for code in (errno.EAGAIN, errno.EMFILE, errno.ENOMEM)]


def words_of(command_line: str) -> list[str]:
    try:
        return split_command(command_line)
    except CommandError as error:
        raise FailedError(f"The command cannot be read: {error}", remedy=str(error)) from None


def permitted_command(judge: RunningJudge, argv: Sequence[str], context: JudgeContext) -> Command:
    if refusal := context.policy.refusal(list(argv)):
        raise FailedError(f"The command was refused: {refusal.message}", remedy=refusal.message)
    if judge.cwd and (found := what_is_at(locate(context.root, judge.cwd))) != PathKind.DIRECTORY:
        raise FailedError(f"Expected a directory to run in at {judge.cwd}, but found {found}.")
    return Command(
        argv=argv,
        cwd=judge.cwd,
        pass_env=judge.env_allow_list,
        env=judge.env,
        timeout_ms=judge.timeout_ms or DEFAULT_TIMEOUT_MS,
        network=judge.network,
    )


def execute(command: Command, context: JudgeContext) -> Completed:
    """Returns only if the program started."""
    completed = context.launcher.run(command)
    if context.recording:
        context.recording.commands.append(completed)
    if completed.ending == "not-started" or completed.exit_code in _SHELL_COULD_NOT_START:
        check_interpreter(command, context)
    if completed.ending != "not-started":
        return completed
    program, cause = command.argv[0], completed.stderr.strip()
    if any(sign in cause for sign in _EXHAUSTION):
        raise MachineError(cause)
    raise FailedError(
        f"Expected `{program}` to start, but it did not: {cause}",
        remedy=missing_program(program, context),
    )


def evaluate_by_exit_status(command: Command, context: JudgeContext) -> Evaluation:
    completed = execute(command, context)
    if completed.exit_code == 0 and completed.ending == "exited":
        return Evaluation("passed", f"{quoted(command.argv)} exited with status 0.")
    return Evaluation(
        "failed",
        f"Expected {quoted(command.argv)} to exit with status 0, but it "
        f"{ending(command, completed)}.",
        output_evidence(completed),
        missing_tool(completed),
    )


def working_folder(command: Command, context: JudgeContext) -> Path:
    return locate(context.root, command.cwd or ".")


def report_paths(command: Command, context: JudgeContext) -> ReportPaths:
    return ReportPaths(UntrustedFiles(context.root), working_folder(command, context))


def private_folder(context: JudgeContext) -> Path:
    """A new folder outside the workspace, so nothing can have been planted in it."""
    context.launcher.temp.mkdir(parents=True, exist_ok=True)
    return Path(tempfile.mkdtemp(prefix="judge-", dir=context.launcher.temp))


def quoted(argv: Sequence[str]) -> str:
    return f"`{shortened(shlex.join(argv), 100)}`"


def ending(command: Command, completed: Completed) -> str:
    if completed.ending == "timed-out":
        return f"timed out after {command.timeout_ms / 1000:g} s"
    if completed.exit_code is None:
        return "was killed"
    return f"exited with status {completed.exit_code}"


def output_evidence(completed: Completed) -> list[Evidence]:
    evidence = []
    for name, text in (("stderr", completed.stderr), ("stdout", completed.stdout)):
        if lines := without_escapes(text[-50_000:]).rstrip().splitlines()[-TAIL_LINES:]:
            detail = "\n".join(lines)
            evidence.append(Evidence(kind="output", message=f"The end of {name}", detail=detail))
    return evidence
