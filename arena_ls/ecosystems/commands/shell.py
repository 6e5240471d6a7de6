"""The commands in a shell script, as far as its text shows."""

import re
import shlex
from collections.abc import Iterator, Mapping

UNKNOWN = "\ufffd"
"""Stands for whatever only running the script would show."""

_HERE_DOCUMENT = re.compile(r"""(?ms)(?<!<)<<-? *["'\\]?(\w+)["']?([^\n]*)\n.*?^\t*\1$""")
_QUOTED_OR_COMMENT = re.compile(r"""(?s)(\\.|'[^']*'|"(?:\\.|[^"\\])*")|(?<!\S)#[^\n]*""")
_ARITHMETIC = re.compile(r"\$?\(\([^()]*\)\)")
_SUBSTITUTION = re.compile(r"\$\(([^()]*)\)|(?<!\\)`([^`]*)`")
_VARIABLE = re.compile(r"\$\{(\w+)(?::?-([^{}]*))?\}|\$(\w+|[@*])|\$\{[^{}]*\}")
_FUNCTION = re.compile(r"(?:\bfunction +([\w-]+)(?: *\(\))?|(?<![\w-])([\w-]+) *\(\))\s*\{")
_OPERATORS = "();<>|&\n"
_KEYWORDS = {"if", "then", "elif", "else", "fi", "while", "until", "do", "done", "!", "{", "}"}


def commands(script: str) -> tuple[list[list[str]], list[list[str]]]:
    """Its commands in order, and those in its substitutions.

    Raises ValueError where the quotes cannot be matched up.
    """
    text = _HERE_DOCUMENT.sub(r"\2", script.replace("\r\n", "\n")).replace("\\\n", " ")
    text = _ARITHMETIC.sub("true", _QUOTED_OR_COMMENT.sub(lambda found: found[1] or "", text))
    functions = {"".join(names) for names in _FUNCTION.findall(text)}
    text, inner = _FUNCTION.sub("\n", text), []
    while found := _SUBSTITUTION.search(text):
        inner.append(found[1] or found[2] or "")
        text = text.replace(found[0], UNKNOWN)
    return (
        [command for command in _split(text) if command[0] not in functions],
        [command for part in inner for command in _split(part) if command[0] not in functions],
    )


def without_variables(word: str) -> str:
    return _VARIABLE.sub(UNKNOWN, word)


def expand(word: str, variables: Mapping[str, str]) -> str:
    word = re.sub(r"^~(?=/|$)", "$HOME", word)
    return _VARIABLE.sub(lambda use: variables.get(use[1] or use[3], use[2] or UNKNOWN), word)


def _split(text: str) -> Iterator[list[str]]:
    lexer = shlex.shlex(text, posix=True, punctuation_chars=_OPERATORS)
    lexer.whitespace, lexer.commenters, lexer.whitespace_split = " \t", "", True
    command: list[str] = []
    in_pattern, previous = False, ""
    for word in [*lexer, ";"]:
        if not _is_operator(word):
            is_output = _is_operator(previous) and ">" in previous
            if not is_output and (command or word not in _KEYWORDS):
                command.append(word)
        elif word.strip("<>&") or word in ("&", "&&"):
            first = command[0] if command else ""
            in_pattern = first == "case" or (in_pattern and first != "esac")
            if first and not in_pattern and command[-1] != "]]":
                yield command
            in_pattern = ";;" in word or (in_pattern and ")" not in word)
            command = []
        previous = word


def _is_operator(word: str) -> bool:
    return bool(word) and not word.strip(_OPERATORS)
