"""Commands that could not be started, or would not do what they seem to."""

import re
import shlex
from collections.abc import Iterator
from itertools import pairwise

from arena_ls.authoring.rules.command_fixes import moving_variables, splitting
from arena_ls.pack.checks.structure import Structure
from arena_ls.pack.dialects.commands import CommandError, Word, command_words
from arena_ls.pack.dialects.policy import CommandPolicy
from arena_ls.pack.findings import Finding, Rule, shown
from arena_ls.pack.syntax.editing import retyping
from arena_ls.pack.syntax.nodes import Node

SHELL_OPERATOR = Rule(
    "shell-operator",
    "error",
    "Commands run with no shell, so `&&`, `||`, `|`, `;` and redirects do not work. In `a && b`, "
    "`b` would never run, and the judge would pass without it.",
    "Splits the judge or step at each `&&`, and turns a leading `cd` into `cwd`. Gives a "
    "service's command to `sh -c`.",
)
ENV_ASSIGNMENT = Rule(
    "env-assignment",
    "error",
    "With no shell, a leading `NAME=value` would be taken for the program.",
    "Moves the variables to `env`.",
)
COMMAND_SYNTAX = Rule(
    "command-syntax",
    "error",
    "The command cannot be split into words: a quote is not closed, or it ends in a backslash.",
)
COMMAND_NOT_ALLOWED = Rule(
    "command-not-allowed",
    "error",
    "The command policy does not list this program. Run it from a script in the repository, or "
    "allow it in your own settings.",
)
INLINE_EVAL = Rule(
    "inline-eval",
    "error",
    "The command policy refuses inline code such as `node -e` and `python -c`. Move the code to "
    "a script in the repository, or allow it in your own settings.",
)
NO_SHELL = Rule(
    "no-shell",
    "warning",
    "The command runs, but not as it would in a shell: `$NAME` and `$(...)` reach the program "
    "as they are, and a second line is more arguments, not a second command.",
)

_EXPANSION = re.compile(r"""'[^']*'|\\.|(\$[{(]?[A-Za-z_]\w*\}?)""")


def check_commands(structure: Structure, policy: CommandPolicy) -> Iterator[Finding]:
    for command in structure.of_kind("command"):
        owner = structure.values[command.path[:-1]].node
        is_service = command.path[0] == "services"
        try:
            words = command_words(command.node.text)
        except CommandError as error:
            if is_service and error.code == SHELL_OPERATOR.code:
                yield _needing_a_shell(error, command.node)
            else:
                yield _unsplittable(error, command.node, owner)
            continue
        if not is_service and (refusal := policy.refusal([word.value for word in words])):
            word = words[refusal.argument]
            rule = INLINE_EVAL if refusal.code == INLINE_EVAL.code else COMMAND_NOT_ALLOWED
            message = f"{refusal.message} Or allow it in your own settings."
            yield rule.at(command.node.span_of(word.start, word.end), message)
        elif finding := _shell_habit(command.node, words):
            yield finding


def _unsplittable(error: CommandError, command: Node, owner: Node) -> Finding:
    where = command.span_of(error.start, error.end)
    # No fix is offered for a command from an alias, because other judges share it.
    is_own = owner.start <= command.start < owner.end
    if error.code == SHELL_OPERATOR.code:
        return SHELL_OPERATOR.at(
            where, error.message, splitting(command, owner) if is_own else None
        )
    if error.code == ENV_ASSIGNMENT.code:
        fix = moving_variables(command, owner) if is_own else None
        return ENV_ASSIGNMENT.at(where, error.message, fix)
    return COMMAND_SYNTAX.at(where, error.message)


def _needing_a_shell(error: CommandError, command: Node) -> Finding:
    operator = command.text[error.start : error.end]
    wrapped = shlex.join(["sh", "-c", command.text.strip()])
    return SHELL_OPERATOR.at(
        command.span_of(error.start, error.end),
        f"Commands run with no shell, so `{operator}` does not work. A service may use `sh -c`.",
        retyping(command, wrapped, "Run it with sh -c"),
    )


def _shell_habit(command: Node, words: list[Word]) -> Finding | None:
    text = command.text
    for before, word in pairwise(words):
        gap = text[before.end : word.start]
        is_indented = gap.endswith((" ", "\t"))
        if "\n" in gap and "\\" not in gap and not is_indented and not word.value.startswith("-"):
            return NO_SHELL.at(
                command.span_of(word.start, word.end),
                f"This line is not a second command: it is more arguments for "
                f"{shown(words[0].value)}. Give it its own step or judge.",
            )
    # Inline code and shell scripts have their own use for a dollar sign.
    if any(word.value in ("-c", "-e", "--eval") for word in words):
        return None
    for found in _EXPANSION.finditer(text):
        if found[1]:
            return NO_SHELL.at(
                command.span_of(*found.span()),
                f"With no shell, {shown(found[1])} is not expanded. Move the command into a "
                "script; if the text is meant, put it in single quotes.",
            )
    return None
