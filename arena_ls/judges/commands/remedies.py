"""Advice for a tool that is missing.

A remedy in the baseline stops the run, so none is given for what the agent may be asked to write.
"""

import posixpath
import re
from pathlib import Path, PurePosixPath

from arena_ls.ecosystems.testing.advice import for_missing_tool, how_to_install
from arena_ls.execution.process.command import Command, Completed
from arena_ls.judges.evaluation import FailedError
from arena_ls.judges.files.reading import read_if_there
from arena_ls.judges.protocol import JudgeContext
from arena_ls.text.escapes import without_escapes

_SHEBANG = re.compile(r"#![ \t]*(/[^\s\0]+)([^\n]*)")


def check_interpreter(command: Command, context: JudgeContext) -> None:
    """For a script that may not have started. The system would call the script itself missing."""
    program = command.argv[0]
    path = posixpath.normpath(posixpath.join(command.cwd or "", program))
    line = _SHEBANG.match(read_if_there(context.root, path)) if "/" in program else None
    if line is None:
        return
    interpreter, rest = line.groups()
    if rest.endswith("\r"):
        cause, remedy = "its #! line ends in a carriage return", f"Save {path} with LF line ends."
    elif Path(interpreter).is_relative_to(context.root) or context.launcher.which(interpreter):
        return
    else:
        where = f"in {name}" if (name := context.launcher.image_name) else "on this machine"
        cause = f"its #! line names {interpreter}, which is not {where}"
        remedy = f"Install {interpreter}, or name another interpreter in {path}."
    raise FailedError(
        f"Expected `{program}` to start, but {cause}.",
        remedy=remedy if context.is_protected(path) else None,
    )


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
