"""The statements of a Gradle script, in Groovy or Kotlin, that decide what tests run and how."""

import re
from collections.abc import Iterator

from arena_ls.ecosystems.builds.statements import Statement

_STRING = r'''""".*?"""|\'\'\'.*?\'\'\'|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*\''''
_TOKEN = re.compile(rf"//[^\n]*|/\*.*?\*/|{_STRING}|\w+|\S", re.DOTALL)
_TEST_NAME = re.compile(
    r"(?!\w*(Implementation|Only|Api|Processor|[vV]ersion|Compile|Runtime)$)"
    r"([tT]est(ing|[A-Z]\w*)?|\w+Test([A-Z]\w*)?|excludedTaskNames)"
)
_TEST_STRING = re.compile(r"""["']([\w:-]*:)?(test|\w+Test|compileTest\w*)["']""")
_ANY_TASK = re.compile(
    r"tasks \. (all|each|forEach|configureEach|matching|whenTaskAdded)|gradle \."
)
_SWITCH = re.compile(r"\b(enabled|isEnabled|setEnabled|onlyIf|actions)\b")
_VERSION = re.compile(r"""(?<=\w):[\d$][^"']*|, version [:=] \S+""")
_CONTINUES = ("{", ".", "?", "else")

_Token = re.Match[str]


def parse_script(text: str) -> Statement | None:
    tokens = [each for each in _TOKEN.finditer(text) if not each[0].startswith(("//", "/*"))]
    if sum(map(_step, tokens)):
        return None
    children, end = _statements(text, tokens, 0, "")
    return Statement("", "", children=children, tail=text[end:])


def _statements(
    text: str, tokens: list[_Token], start: int, parent: str
) -> tuple[list[Statement], int]:
    found = []
    for own in _split(text, tokens):
        found.append(_statement(text, own, start, parent))
        start = own[-1].end()
    return found, start


def _split(text: str, tokens: list[_Token]) -> Iterator[list[_Token]]:
    first = depth = 0
    for at, token in enumerate(tokens):
        depth += _step(token)
        following = tokens[at + 1] if at + 1 < len(tokens) else None
        ends_line = following is None or (
            "\n" in text[token.end() : following.start()]
            and following[0] not in _CONTINUES
            and token[0] not in ",=+.&|"
        )
        if following is None or (depth == 0 and (token[0] == ";" or ends_line)):
            yield tokens[first : at + 1]
            first = at + 1


def _statement(text: str, tokens: list[_Token], start: int, parent: str) -> Statement:
    words = [token[0] for token in tokens]
    whole, key = text[start : tokens[-1].end()], " ".join(words)
    if parent in ("dependencies", "plugins") or words[0] == "include":
        is_needed = words[0] == "include" or words[0].startswith("test")
        return Statement(whole, _VERSION.sub("", key), "needed" if is_needed else "source")
    opening = _opening(tokens)
    heading = words[:opening]
    names_tests = any(_TEST_NAME.fullmatch(w) or _TEST_STRING.fullmatch(w) for w in heading)
    if names_tests or (_ANY_TASK.search(" ".join(heading)) and _SWITCH.search(key)):
        return Statement(whole, key, "test")
    if opening is None:
        return Statement(whole, key)
    inner = tokens[opening].end()
    children, end = _statements(text, tokens[opening + 1 : -1], inner, words[0])
    tail = text[end : tokens[-1].end()]
    return Statement(text[start:inner], " ".join(heading), children=children, tail=tail)


def _opening(tokens: list[_Token]) -> int | None:
    """Where its block starts, if it has just one, which ends it."""
    depth, starts = 0, []
    for at, token in enumerate(tokens):
        if token[0] == "{" and depth == 0:
            starts.append(at)
        depth += _step(token)
    return starts[0] if len(starts) == 1 and tokens[-1][0] == "}" else None


def _step(token: _Token) -> int:
    return (token[0] in ("(", "[", "{")) - (token[0] in (")", "]", "}"))
