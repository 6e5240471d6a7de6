"""Finds a tool in a command line, behind wrappers such as `npx` and `uv run`."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from arena_ls.ecosystems.commands.wrappers import WRAPPERS, wrappers_of

Read = Callable[[str], str]
"""Gives the text of a file, or nothing if there is none."""

_STARTS_ONCE = {
    *(name for name, each in WRAPPERS.items() if each.kind != "scripts" and not each.repeats),
    *("node", "python", "python3"),
}
_SUBCOMMANDS = {"tool", *(word for each in WRAPPERS.values() for word in each.subcommands)}
_PACKAGE_MANAGERS = wrappers_of("packages")
_TAKES_A_VALUE = {"--package", "-p", "--with", "--from", "--filter", "-F", "--dir", "-C"}
_DURATION = re.compile(r"[\d.]+[smhd]?")
_MANY_PACKAGES = {"-r", "--recursive", "--workspaces", "-ws"}


@dataclass(frozen=True)
class ToolCall:
    tool: str
    arguments: Sequence[str]
    """What the tool is given already."""
    argv: Sequence[str]
    """The whole command, ready to take more of the tool's arguments at `end`."""
    end: int
    start: int | None
    """Where the tool's arguments start in `argv`; None if they are inside a package script."""

    def has(self, *options: str) -> bool:
        return any(word.partition("=")[0] in options for word in self.arguments)

    def appending(self, *flags: str) -> list[str]:
        return [*self.argv[: self.end], *flags, *self.argv[self.end :]]


def direct_call(argv: Sequence[str], tools: Collection[str]) -> ToolCall | None:
    index = _tool_index(argv, tools)
    if index is None:
        return None
    end = argv.index("--", index) if "--" in argv[index:] else len(argv)
    return ToolCall(tool_name(argv[index]), argv[index + 1 :], argv, end, index + 1)


def tool_name(word: str) -> str:
    """The tool behind `jest@29`, `jest.cmd` or `node_modules/jest/bin/jest.js`."""
    path = PurePosixPath(word.replace("\\", "/"))
    endings = r"\.(exe|cmd|bat|[cm]?js)$" if "node_modules" in path.parts else r"\.(exe|cmd|bat)$"
    return re.sub(rf"{endings}|(?<=.)@.*", "", path.name)


def _tool_index(argv: Sequence[str], tools: Collection[str]) -> int | None:
    for index, word in enumerate(argv):
        name = tool_name(word)
        if name in tools and (name != "node" or "--test" in argv[index:]):
            return index
        # Several runs would write over one report, and the last would hide the others.
        if word in _MANY_PACKAGES:
            return None
        is_option = word.startswith("-") or (index and argv[index - 1] in _TAKES_A_VALUE)
        is_wrapper = name in _STARTS_ONCE or word in _SUBCOMMANDS or re.match(r"\w+=", word)
        is_duration = "timeout" in map(tool_name, argv[:index]) and _DURATION.fullmatch(word)
        if not is_option and not is_wrapper and not is_duration:
            return None
        if word == "run" and index and tool_name(argv[index - 1]) in _PACKAGE_MANAGERS:
            return None
    return None
