"""Recognises the tool that a command runs, behind wrappers or a script of the manifest."""

from collections.abc import Collection, Sequence

from arena_ls.ecosystems.commands.calls import Read, ToolCall, direct_call
from arena_ls.ecosystems.testing.catalog import all_tools, runners


def recognise(argv: Sequence[str], read: Read, tools: Collection[str]) -> ToolCall | None:
    """`read` starts from the command's working directory."""
    for each in all_tools():
        if each.script_call and (call := each.script_call(argv, read, tools)):
            return call
    return direct_call(argv, tools)


def runner_call(argv: Sequence[str], read: Read) -> ToolCall | None:
    """Only a runner that can be asked for a report."""
    names = [name for runner in runners() if runner.reports_unasked for name in runner.programs]
    return recognise(argv, read, names)
