"""Advice drawn from a command's output: what to install, and how to get a report."""

import re

from arena_ls.ecosystems.testing.catalog import all_tools, runners
from arena_ls.ecosystems.tools import ANY_REPORT

_NO_PROGRAM = (
    r"(?:^|: )([\w.+-]+): (?:(?:command )?not found|No such file or directory)$",
    r"^'([\w.+-]+)' is not recognized as an internal",
    # From a `#!/usr/bin/env` line, as GNU and BusyBox say it.
    r"\benv: (?:can't execute )?['\u2018]([\w.+-]+)['\u2019]: No such file or directory$",
)
_NOT_A_SCRIPT = re.compile(r"[^.]+(?:\.\d+)*")
"""A name with no suffix but a version, as in python3.12."""


def for_missing_tool(output: str, exit_code: int | None) -> str | None:
    for tools in all_tools():
        if tools.missing_advice and (advice := tools.missing_advice(output)):
            return advice
    # 127 is how a shell, and make after it, says that a program does not exist.
    shell_says_so = exit_code == 127 or "Error 127" in output
    patterns = [*_NO_PROGRAM, *(pattern for tools in all_tools() for pattern in tools.not_found)]
    for found in re.finditer("|".join(patterns), output, re.MULTILINE):
        program = found[found.lastindex or 0]
        is_known = any(program in tools.installable for tools in all_tools())
        if is_known or (shell_says_so and _NOT_A_SCRIPT.fullmatch(program)):
            return how_to_install(program)
    return None


def how_to_install(program: str) -> str:
    for tools in all_tools():
        if tools.install_advice and program in tools.installable:
            return tools.install_advice(program)
    return f"Install `{program}` and put it on PATH, or install it in `setupCommands`."


def for_missing_report(output: str) -> str | None:
    """None unless the output shows that tests ran."""
    for tools in all_tools():
        for signs in (*(runner.signs for runner in tools.runners), tools.signs):
            for sign, advice in signs.items():
                if re.search(sign, output, re.MULTILINE):
                    return advice
    return ANY_REPORT if "AssertionError" in output else None


def runners_that_report(conjunction: str) -> str:
    *others, last = (runner.title for runner in runners() if runner.reports_unasked)
    return f"{', '.join(others)} {conjunction} {last}"
