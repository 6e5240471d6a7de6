"""The commands of a CMake file that decide what tests run and how."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from arena_ls.ecosystems.builds.statements import Statement
from arena_ls.ecosystems.files import ecosystem_of, is_test_file

_TOKEN = re.compile(
    r"""#?\[(=*)\[.*?\]\1\]|#[^\n]*|[()]|(?:"(?:[^"\\]|\\.)*"|\\.|[^ \t\r\n()#"\\])+""", re.DOTALL
)
_TEST_WORD = re.compile(r"(?<![A-Za-z])(?i:(unit|[gc]|doc)?test(s|ing)?)(?![a-z])|[a-z]Tests?\b")
_CHANGES_CHECKS = re.compile(r"NDEBUG|CMAKE_BUILD_TYPE|CMAKE_CROSSCOMPILING_EMULATOR")
"""These can turn `assert` off, or run something else in place of a test."""
_PROBE = re.compile(r"(?i)test_?big_?endian|include Test(For|CXX)")
"""CMake's own checks of the compiler."""
_BLOCKS = ("if", "foreach", "while", "function", "macro", "block")
_OF_PRODUCT = ("project", "add_library", "install", "message")
"""They may well have `test` in a name."""
_RUNS_A_TEST = re.compile(r"add_test|\w+_(discover|add)_tests")
_OWN_FOLDER = re.compile(r"^\$\{CMAKE_CURRENT_(SOURCE|LIST)_DIR\}/")

_Targets = Mapping[str, Collection[str]]
"""Each test program, with the files that it alone is built from, where those are known."""


class _Command(NamedTuple):
    name: str
    words: list[str]
    pieces: list[str]
    """The text up to the end of the opening bracket, of each word, and of the closing one."""

    @property
    def subject(self) -> str:
        return "".join(self.words[1:2] if self.name == "list" else self.words[:1])


def parse_lists(text: str) -> Statement | None:
    try:
        commands = list(_commands(text))
        named: _Targets = {each.subject: () for each in commands if _builds_a_test(each)}
        children, unopened = _statements(iter(commands), {**named, **_run_as_tests(commands)})
    except ValueError:
        return None
    end = sum(len(piece) for each in commands for piece in each.pieces)
    return None if unopened else Statement("", "", children=children, tail=text[end:])


def declared_tests(text: str) -> list[str]:
    """The files that only test programs are built from."""
    try:
        programs = _run_as_tests(list(_commands(text)))
    except ValueError:
        return []
    return [_OWN_FOLDER.sub("", word.strip('"')) for files in programs.values() for word in files]


def _run_as_tests(commands: Sequence[_Command]) -> _Targets:
    run: set[str] = set()
    shipped: set[str] = set()
    for name, words, _ in commands:
        if _RUNS_A_TEST.fullmatch(name):
            run.update(re.findall(r"[\w.+-]+", " ".join(words)))
        elif name == "install":
            shipped.update(words)
    # A test may also run the product's own program.
    programs = [
        each
        for each in commands
        if each.name == "add_executable" and each.subject in run - shipped
        if any("test" in word.lower() for word in each.words)
    ]
    shared = {word for each in commands if each not in programs for word in _built_from(each)}
    return {
        each.subject: [word for word in _built_from(each) if word not in shared]
        for each in programs
    }


def _built_from(command: _Command) -> list[str]:
    is_target = command.name in ("add_executable", "add_library")
    return list(filter(_is_code, command.words[1:])) if is_target else []


def _commands(text: str) -> Iterator[_Command]:
    start, depth, name = 0, 0, ""
    words: list[str] = []
    pieces: list[str] = []
    for token in (each for each in _TOKEN.finditer(text) if not each[0].startswith("#")):
        if depth == 0 and token[0] != "(":
            name = token[0].lower()
            continue
        pieces.append(text[start : token.end()])
        words.append(token[0])
        start, depth = token.end(), depth + (token[0] == "(") - (token[0] == ")")
        if depth == 0:
            yield _Command(name, words[1:-1], pieces)
            words, pieces = [], []
    if depth:
        raise ValueError(name)


def _statements(
    commands: Iterator[_Command], targets: _Targets
) -> tuple[list[Statement], _Command | None]:
    """Also the command that ends their block."""
    found: list[Statement] = []
    for command in commands:
        if command.name.startswith("end") and command.name[3:] in _BLOCKS:
            return found, command
        if command.name not in _BLOCKS:
            found.append(_statement(command, targets))
            continue
        children, closing = _statements(commands, targets)
        if closing is None:
            raise ValueError(command.name)
        key = " ".join([command.name, *command.words])
        only_tests = children and all(each.kind == "test" for each in children)
        is_test = only_tests or (command.name != "if" and _TEST_WORD.search(key))
        head, tail = "".join(command.pieces), "".join(closing.pieces)
        found.append(Statement(head, key, "test" if is_test else "source", children, tail))
    return found, None


def _statement(command: _Command, targets: _Targets) -> Statement:
    name, words, pieces = command
    whole, line = "".join(pieces), " ".join([name, *words])
    if name in ("else", "elseif") or _PROBE.search(line):
        return Statement(whole, line, shapes_block=name.startswith("else"))
    is_for_test = command.subject in targets or (
        name not in _OF_PRODUCT
        and not name.startswith("target_")
        and bool(_TEST_WORD.search(command.subject))
    )
    lists_files = command.subject in targets or any(map(_is_code, words))
    if (
        _TEST_WORD.search(line if name == "add_custom_target" else name)
        or _CHANGES_CHECKS.search(line)
        or name == "return"
        or (is_for_test and not lists_files)
    ):
        return Statement(whole, line, "test")
    if not lists_files:
        return Statement(whole, line)
    # The source files that a test is built from are the patch's to choose.
    named = words.index(command.subject) + 1
    declared = [word for word in targets.get(command.subject, ()) if "test" in word.lower()]
    children = [
        Statement(piece, word, "test" if word in declared or _is_test_code(word) else "source")
        for word, piece in zip(words[named:], pieces[named + 1 : -1], strict=True)
    ]
    if is_for_test:
        children = [
            each if _is_code(each.key) else replace(each, kind="needed") for each in children
        ]
    head, key = "".join(pieces[: named + 1]), f"{name} {command.subject}"
    return Statement(
        head, key, "test" if is_for_test else "source", children, pieces[-1], command.subject
    )


def _builds_a_test(command: _Command) -> bool:
    is_named_so = _TEST_WORD.search(command.subject) or any(map(_is_test_code, command.words))
    return command.name == "add_executable" and bool(is_named_so)


def _is_code(word: str) -> bool:
    return ecosystem_of(word.strip('"')) is not None


def _is_test_code(word: str) -> bool:
    return _is_code(word) and is_test_file(word.strip('"'))
