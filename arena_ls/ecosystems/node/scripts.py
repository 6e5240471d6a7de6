"""The scripts in package.json."""

import json
import re
import shlex
from collections.abc import Callable, Collection, Sequence

from arena_ls.ecosystems.commands.calls import Read, ToolCall, direct_call, tool_name
from arena_ls.ecosystems.ecosystem import PackageScript

MANIFEST = "package.json"
_PASS_ARGUMENTS_ON = ("npm", "pnpm", "yarn")
_MANAGERS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun"}
_QUIET = ("-s", "--silent")


def scripts_in(manifest: str | bytes) -> dict[str, str]:
    try:
        scripts = json.loads(manifest)["scripts"]
        return {name: line for name, line in scripts.items() if isinstance(line, str)}
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return {}


def package_scripts(
    paths: Collection[str], prefix: str, read: Callable[[str], str]
) -> list[PackageScript]:
    """Each with the command that starts it."""
    scripts = scripts_in(read(prefix + MANIFEST)) if prefix + MANIFEST in paths else {}
    locked = (name for lock, name in _MANAGERS.items() if lock in paths or prefix + lock in paths)
    manager = next(locked, "npm")
    return [PackageScript((manager, "run", name), line) for name, line in scripts.items()]


def scripts_run_by(arguments: Sequence[str]) -> set[str]:
    """Every script that a package manager with these arguments may run."""
    names = {"test" if word == "t" else word for word in arguments}
    return names | {f"{hook}{name}" for name in names for hook in ("pre", "post")}


def script_call(argv: Sequence[str], read: Read, tools: Collection[str]) -> ToolCall | None:
    """Arguments reach a script's last command, so that is the one which counts."""
    manager, *words = argv
    words = [word for word in words if word not in _QUIET]
    words = words[1:] if words[:1] in (["run"], ["run-script"]) else words
    if tool_name(manager) not in _PASS_ARGUMENTS_ON or not words:
        return None
    name, *extra = words
    is_npm = tool_name(manager) == "npm"
    # Other words before `--` are npm's own, such as --workspaces.
    if is_npm and extra[:1] not in ([], ["--"]):
        return None
    call = direct_call(_last_command(scripts_in(read(MANIFEST)).get(name, "")), tools)
    if call is None or "--" in call.arguments or (not is_npm and "--" in extra):
        return None
    ready = [*argv, "--"] if is_npm and not extra else argv
    return ToolCall(call.tool, [*call.arguments, *extra], ready, len(ready), None)


def _last_command(script: str) -> list[str]:
    """Empty if the shell would do more with it than start it."""
    lexer = shlex.shlex(script.rpartition("&&")[2], posix=True, punctuation_chars=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    try:
        words = list(lexer)
    except ValueError:
        return []
    return [] if any(re.fullmatch(r"[();<>|&]+|#.*", word) for word in words) else words
