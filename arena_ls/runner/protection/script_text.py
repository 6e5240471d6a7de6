"""A rough reading of shell scripts and Makefiles: enough to tell which programs they start."""

import re
import shlex
from collections.abc import Iterator, Sequence

UNKNOWN = "\ufffd"
"""Stands for whatever only running the script would tell."""

_EXPANSION = re.compile(r"\$\([^()]*\)|\$\{[^{}]*\}|`[^`]*`|\$\w+")
_RULE = re.compile(r"(?m)^([^\s#:=][^#:=\n]*):(?!=)([^\n]*)\n((?:\t.*\n?|[ \r]*\n)*)")
_ASSIGNMENT = re.compile(r"(?m)^(\w+) *[:?]*= *(.*)$")


def commands(script: str) -> Iterator[list[str]]:
    for line in script.replace("\\\n", " ").splitlines():
        while substitution := _EXPANSION.search(line):
            if substitution[0].startswith("$("):
                yield from commands(substitution[0][2:-1])
            line = line.replace(substitution[0], UNKNOWN)
        lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
        lexer.whitespace_split = True
        try:
            words = list(lexer)
        except ValueError:
            continue
        command: list[str] = []
        for word in [*words, ";"]:
            if word.strip("&|;()"):
                command.append(word)
            elif command:
                yield command
                command = []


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
