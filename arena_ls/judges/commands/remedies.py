"""Tells a missing tool from missing work.

A remedy in the baseline stops the run, so none is given for what the agent may be asked to write.
"""

import re
from pathlib import PurePosixPath

from arena_ls.execution.process.command import Completed
from arena_ls.judges.commands.tidying import without_escapes
from arena_ls.judges.protocol import JudgeContext

_PYTHON_TOOLS = {
    *("black", "build", "coverage", "flake8", "isort", "mypy", "nox", "pip", "pylint"),
    *("pyright", "pytest", "ruff", "tox"),
}
_NODE_TOOLS = {
    *("ava", "biome", "eslint", "jest", "mocha", "playwright", "prettier", "tap", "ts-node"),
    *("tsc", "tsx", "vite", "vitest"),
}
_PYTEST_PLUGINS = {"--cov": "pytest-cov", "-n": "pytest-xdist", "--timeout": "pytest-timeout"}

_NO_MODULE = re.compile(
    r"^(?:.*python[\w.]*|ModuleNotFoundError): No module named '?(\w+)'?$", re.M
)
_NO_SCRIPT = re.compile(
    r"^(?:npm (?:ERR!|error)|.{0,3}ERR_PNPM_NO_SCRIPT.{0,3}) +[Mm]issing script: \"?([^\s\"]+)",
    re.M,
)
_NO_PROGRAM = re.compile(
    r"(?:^|: )([\w.+-]+): (?:(?:command )?not found|No such file or directory)$"
    r"|^'([\w.+-]+)' is not recognized as an internal"
    r"|Failed to spawn: `([\w.+-]+)`"
    r"|Command \"([\w.+-]+)\" not found",
    re.M,
)
_NO_NODE_PACKAGE = re.compile(
    r"^npm (?:ERR!|error) (?:npx canceled due to missing packages|could not determine executable"
    r"|code (?:ENOTCACHED|EAI_AGAIN|ENOTFOUND|ECONNREFUSED|ENETUNREACH))",
    re.M,
)
_NO_PYTEST_OPTION = re.compile(r"error: unrecognized arguments:.*? (--cov|-n|--timeout)(?![a-z])")
_NODE_SETUP = "Add a step to `setupCommands` that installs {}, such as `npm ci` or `pnpm install`."


def missing_program(program: str, context: JudgeContext) -> str | None:
    """For a program that did not start. One of the repository's own may be the task."""
    path = PurePosixPath(program.replace("\\", "/"))
    if "/" not in program and "\\" not in program:
        return None if context.launcher.which(program) else _how_to_install(program)
    if path.is_absolute() or {".venv", "venv", "node_modules"} & set(path.parts):
        return _how_to_install(path.name)
    return None


def missing_tool(completed: Completed) -> str | None:
    """For a command that started and then failed to find a tool."""
    if completed.ending != "exited" or completed.exit_code == 0:
        return None
    output = without_escapes(f"{completed.stdout[-4000:]}\n{completed.stderr[-4000:]}")
    for module in _NO_MODULE.findall(output):
        if module in _PYTHON_TOOLS:
            return _how_to_install(module)
    if found := _NO_PYTEST_OPTION.search(output):
        return _python_setup(_PYTEST_PLUGINS[found[1]])
    if found := _NO_SCRIPT.search(output):
        return f"Add a `{found[1]}` script to package.json, or name another command in the judge."
    # 127 is how a shell, and make after it, says that a program does not exist.
    shell_says_so = completed.exit_code == 127 or "Error 127" in output
    for found in _NO_PROGRAM.finditer(output):
        program = found[found.lastindex or 0]
        if program in _PYTHON_TOOLS - {"build"} | _NODE_TOOLS or (
            shell_says_so and "." not in program
        ):
            return _how_to_install(program)
    if _NO_NODE_PACKAGE.search(output):
        return _NODE_SETUP.format("the project's packages")
    return None


def _how_to_install(program: str) -> str:
    if program in _PYTHON_TOOLS:
        return _python_setup(program)
    if program in _NODE_TOOLS:
        return _NODE_SETUP.format(program)
    return f"Install `{program}` and put it on PATH, or install it in `setupCommands`."


def _python_setup(package: str) -> str:
    return (
        f"Add steps to `setupCommands` that install {package}, such as `python -m venv .venv` and "
        f"`python -m pip install {package}`, or `uv sync`."
    )
