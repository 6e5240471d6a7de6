"""A pack's commands: split by POSIX shell quoting, and run with no shell."""

import re
from typing import NamedTuple

from arena_ls.errors import ArenaError

_BLANKS = " \t\r\n"
_OPERATOR = re.compile(r"&>>?|[<>]+[&|]?|&&|\|\||[|;&]")
_ASSIGNMENT = re.compile(r"[A-Za-z_][A-Za-z0-9_]*=")


class CommandError(ArenaError):
    """`start` and `end` are offsets in the command's text."""

    def __init__(self, code: str, message: str, start: int, end: int) -> None:
        super().__init__(code, message, start, end)
        self.code, self.message, self.start, self.end = code, message, start, end

    def __str__(self) -> str:
        return self.message


class Word(NamedTuple):
    value: str
    start: int
    end: int


def split_command(text: str) -> list[str]:
    return [word.value for word in command_words(text)]


def command_words(text: str) -> list[Word]:
    """The program and its arguments, each with its place in the text."""
    if (null := text.find("\0")) >= 0:
        message = "A command cannot hold a NUL character. Remove it."
        raise CommandError("command-syntax", message, null, null + 1)
    words: list[Word] = []
    at = _skip_blanks(text, 0)
    while at < len(text):
        words.append(_word(text, at))
        at = _skip_blanks(text, words[-1].end)
    if not words or not words[0].value:
        message = "The command is empty. Name a program to run."
        raise CommandError("command-syntax", message, 0, len(text))
    if _ASSIGNMENT.match(text, words[0].start):
        message = (
            f"Commands run with no shell, so `{words[0].value}` would be taken for the program. "
            "Set the variable under `env`."
        )
        raise CommandError("env-assignment", message, words[0].start, words[0].end)
    return words


def _skip_blanks(text: str, at: int) -> int:
    while at < len(text):
        if text[at] in _BLANKS:
            at += 1
        elif continuation := _continuation(text, at):
            at += continuation
        else:
            break
    return at


def _continuation(text: str, at: int) -> int:
    """The length of a backslash and the line break that it joins, if one is here."""
    return next((len(form) for form in ("\\\n", "\\\r\n") if text.startswith(form, at)), 0)


def _word(text: str, start: int) -> Word:
    parts, at = [], start
    while at < len(text) and text[at] not in _BLANKS:
        if operator := _OPERATOR.match(text, at):
            raise _operator_error(operator)
        if continuation := _continuation(text, at):
            part, at = "", at + continuation
        elif text[at] == "'":
            part, at = _single_quoted(text, at)
        elif text[at] == '"':
            part, at = _double_quoted(text, at)
        elif text[at] != "\\":
            part, at = text[at], at + 1
        elif at + 1 < len(text):
            part, at = text[at + 1], at + 2
        else:
            message = "The command ends in a backslash that escapes nothing. Remove or double it."
            raise CommandError("command-syntax", message, at, at + 1)
        parts.append(part)
    return Word("".join(parts), start, at)


def _single_quoted(text: str, start: int) -> tuple[str, int]:
    end = text.find("'", start + 1)
    if end < 0:
        raise _unclosed_quote(text, start)
    return text[start + 1 : end], end + 1


def _double_quoted(text: str, start: int) -> tuple[str, int]:
    parts: list[str] = []
    at = start + 1
    while at < len(text):
        if text[at] == '"':
            return "".join(parts), at + 1
        if continuation := _continuation(text, at):
            at += continuation
            continue
        if text.startswith(('\\"', "\\\\", "\\$", "\\`"), at):
            at += 1
        parts.append(text[at])
        at += 1
    raise _unclosed_quote(text, start)


def _unclosed_quote(text: str, start: int) -> CommandError:
    message = f"This {text[start]} is never closed. Close it, or put a backslash before it."
    return CommandError("command-syntax", message, start, len(text))


def _operator_error(operator: re.Match[str]) -> CommandError:
    way_out = (
        "Give each command its own step or judge, or move them into a script in the repository"
        if operator[0] in ("&&", "||", ";")
        else "Move the command into a script in the repository"
    )
    message = (
        f"Commands run with no shell, so `{operator[0]}` does not work. {way_out}. "
        "If it is part of an argument, quote it."
    )
    return CommandError("shell-operator", message, operator.start(), operator.end())
