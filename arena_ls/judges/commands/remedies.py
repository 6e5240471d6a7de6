"""Advice for a tool that is missing.

A remedy in the baseline stops the run, so none is given for what the agent may be asked to write.
"""

from pathlib import PurePosixPath

from arena_ls.ecosystems.testing.advice import for_missing_tool, how_to_install
from arena_ls.execution.process.command import Completed
from arena_ls.judges.protocol import JudgeContext
from arena_ls.text.escapes import without_escapes


def missing_program(program: str, context: JudgeContext) -> str | None:
    """For a program that did not start. One of the repository's own may be the task."""
    path = PurePosixPath(program.replace("\\", "/"))
    if "/" not in program and "\\" not in program:
        return None if context.launcher.which(program) else how_to_install(program)
    if path.is_absolute() or {".venv", "venv", "node_modules"} & set(path.parts):
        return how_to_install(path.name)
    return None


def missing_tool(completed: Completed) -> str | None:
    """For a command that started and then failed to find a tool."""
    if completed.ending != "exited" or completed.exit_code == 0:
        return None
    output = without_escapes(f"{completed.stdout[-4000:]}\n{completed.stderr[-4000:]}")
    return for_missing_tool(output, completed.exit_code)
