"""Recognises the tool that a command runs, through `npx`, `uv run` or a package script."""

import json
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from arena_ls.judges.files.reading import read_if_there

_PACKAGE_MANAGERS = ("npm", "pnpm", "yarn")
_WRAPPERS = {
    *("npx", "pnpx", "bunx", "npm", "pnpm", "yarn", "node", "env", "cross-env"),
    *("uv", "uvx", "poetry", "pipenv", "pdm", "python", "python3"),
}
_WRAPPER_WORDS = {"exec", "run", "dlx", "x", "tool"}
_TAKES_A_VALUE = {"--package", "-p", "--with", "--from", "--filter", "-F", "--dir", "-C"}
_MANY_PACKAGES = {"-r", "--recursive", "--workspaces", "-ws"}
_QUIET = ("-s", "--silent")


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


def recognise(argv: Sequence[str], folder: Path, tools: Sequence[str]) -> ToolCall | None:
    if found := _through_script(argv, folder, tools):
        return found
    index = _tool_index(argv, tools)
    if index is None:
        return None
    end = argv.index("--", index) if "--" in argv[index:] else len(argv)
    return ToolCall(_name(argv[index]), argv[index + 1 :], argv, end, index + 1)


def _through_script(argv: Sequence[str], folder: Path, tools: Sequence[str]) -> ToolCall | None:
    """Arguments reach a script's last command, so that is the one which counts."""
    manager, *words = argv
    words = [word for word in words if word not in _QUIET]
    words = words[1:] if words[:1] in (["run"], ["run-script"]) else words
    if _name(manager) not in _PACKAGE_MANAGERS or not words:
        return None
    name, *extra = words
    is_npm = _name(manager) == "npm"
    # Other words before `--` are npm's own, such as --workspaces.
    if is_npm and extra[:1] not in ([], ["--"]):
        return None
    try:
        script = json.loads(read_if_there(folder, "package.json"))["scripts"][name]
        last = _last_command(script)
    except (ValueError, LookupError, TypeError, AttributeError):
        return None
    index = _tool_index(last, tools)
    if index is None or "--" in last[index:] or (not is_npm and "--" in extra):
        return None
    ready = [*argv, "--"] if is_npm and not extra else argv
    return ToolCall(_name(last[index]), [*last[index + 1 :], *extra], ready, len(ready), None)


def _last_command(script: str) -> list[str]:
    """Empty if the shell would do more with it than start it."""
    lexer = shlex.shlex(script.rpartition("&&")[2], posix=True, punctuation_chars=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    words = list(lexer)
    return [] if any(re.fullmatch(r"[();<>|&]+|#.*", word) for word in words) else words


def _tool_index(argv: Sequence[str], tools: Sequence[str]) -> int | None:
    for index, word in enumerate(argv):
        name = _name(word)
        if name in tools and (name != "node" or "--test" in argv[index:]):
            return index
        # Several runs would write over one report, and the last would hide the others.
        if word in _MANY_PACKAGES:
            return None
        is_option = word.startswith("-") or (index and argv[index - 1] in _TAKES_A_VALUE)
        is_wrapper = name in _WRAPPERS or word in _WRAPPER_WORDS or re.match(r"\w+=", word)
        if not is_option and not is_wrapper:
            return None
        if word == "run" and index and _name(argv[index - 1]) in _PACKAGE_MANAGERS:
            return None
    return None


def _name(word: str) -> str:
    """The tool behind `jest@29`, `jest.cmd` or `node_modules/jest/bin/jest.js`."""
    path = PurePosixPath(word.replace("\\", "/"))
    endings = r"\.(exe|cmd|bat|[cm]?js)$" if "node_modules" in path.parts else r"\.(exe|cmd|bat)$"
    return re.sub(rf"{endings}|(?<=.)@.*", "", path.name)
