"""A rough reading of Makefiles: enough to find the programs that they start."""

import re
from collections.abc import Iterator, Sequence

from arena_ls.ecosystems.commands.shell import UNKNOWN

_EXPANSION = re.compile(r"\$\([^()]*\)|\$\{[^{}]*\}|`[^`]*`|\$\w+")
_RULE = re.compile(r"(?m)^([^\s#:=][^#:=\n]*):(?!=)([^\n]*)\n((?:\t.*\n?|[ \r]*\n)*)")
_ASSIGNMENT = re.compile(r"(?m)^(\w+) *[:?]*= *(.*)$")


def included(makefile: str) -> list[str]:
    lines = re.findall(r"(?m)^[-s]?include +(.*)$", makefile)
    return [name for line in lines for name in _EXPANSION.sub(UNKNOWN, line).split()]


def recipes(makefile: str, arguments: Sequence[str]) -> Iterator[str]:
    """The shell text of the targets that the arguments name, and of all that they need."""
    variables = {"MAKE": "make", "PYTHON": "python", **dict(_ASSIGNMENT.findall(makefile))}
    rules = [rule for rule in _RULE.findall(makefile) if not rule[0].startswith(".")]
    targets = [target for rule in rules for target in rule[0].split()]
    pending = [word for word in arguments if word in targets] or targets[:1]
    done = set()
    while pending:
        done.add(target := pending.pop())
        for heads, prerequisites, recipe in rules:
            if target in heads.split():
                pending.extend(set(prerequisites.split()) - done)
                recipe = re.sub(
                    r"\$[({](\w+)[)}]", lambda use: variables.get(use[1], UNKNOWN), recipe
                )
                yield re.sub(r"(?m)^\t[@+-]*", "", recipe).replace("$$", "$")
