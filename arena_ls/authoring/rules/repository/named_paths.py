"""The paths that a judge or a step names: under its keys, in its command and in its test ids."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from arena_ls.ecosystems.commands.programs import program_name
from arena_ls.ecosystems.commands.wrappers import TAKE_PATHS
from arena_ls.ecosystems.files import is_named_as_test
from arena_ls.pack.checks.structure import Structure, Value
from arena_ls.pack.dialects.commands import CommandError, Word, command_words
from arena_ls.pack.dialects.policy import script_index
from arena_ls.pack.findings import Fix, Spanned
from arena_ls.pack.syntax.editing import retyping

Role = Literal["subject", "folder", "script", "argument"]
"""A subject is what a judge looks at, and a folder is a `cwd`. A script is run, as a test file is.
An argument looks like a path, but may be something else, or a file that the command writes."""

SOURCE_FILE = re.compile(r"\.(py|[cm]?[jt]sx?|go|rs|rb|java|kt|cs|c|cpp|h|sh|md)\Z")

_PATH = re.compile(r"\w[\w.+-]*(?:/[\w.+@-]+)*|\.[\w.+-]*(?:/[\w.+@-]+)*")
_FILE_NAME = re.compile(r"\.[A-Za-z]\w{0,4}\Z")
_AFTER_PATH = re.compile(r"::.*| > .*|:\d+\Z|/\.\.\.\Z|/\Z", re.DOTALL)
_OUTPUT_OPTION = re.compile(
    r"-o|--?[\w-]*(out|report|junit|xml|dest|log|profile|cache)[\w-]*", re.I
)
_TAKE_NO_INPUT_FILE = ("mkdir", "touch", "cp", "echo", "printf", "test", "git", "tar", "zip")
_TAKE_A_PATTERN = ("grep", "rg")


@dataclass(frozen=True)
class NamedPath:
    value: Value
    role: Role
    start: int
    end: int
    """Where it is in the value's text."""
    cwd: str = "."

    @property
    def written(self) -> str:
        return self.value.node.text[self.start : self.end]

    @property
    def path(self) -> str:
        """From the repository's root."""
        return normal(f"{self.cwd}/{self.written}")

    @property
    def where(self) -> Spanned:
        node = self.value.node
        return self.value.token if self.written == node.text else node.span_of(self.start, self.end)

    def spelling_of(self, path: str) -> str:
        """Another path from the root, as it would be written here."""
        relative = posixpath.relpath(f"/{path}", f"/{self.cwd}")
        return f"./{relative}" if self.written.startswith("./") else relative

    def changing_to(self, spelling: str) -> Fix:
        text = self.value.node.text
        whole = text[: self.start] + spelling + text[self.end :]
        fix = retyping(self.value.node, whole, f"Change to {spelling}")
        start, end = self.where.start, self.where.end
        # Where it can, the fix leaves the quotes and the line breaks of the rest alone.
        is_in_place = end - start == len(self.written) and _PATH.fullmatch(spelling)
        if is_in_place and whole != spelling:
            return fix._replace(edits=(fix.edits[0]._replace(start=start, end=end, text=spelling),))
        return fix


def named_paths(part: Structure) -> Iterator[NamedPath]:
    for value in part.of_kind("workspace-path"):
        if value.path[-1] in ("path", "cwd"):
            role: Role = "subject" if value.path[-1] == "path" else "folder"
            yield NamedPath(value, role, 0, len(value.node.text))
    for command in part.of_kind("command"):
        yield from _in_command(command, _cwd(part, command.path[:-1]))
    for test in part.of_kind("test-id"):
        file = _AFTER_PATH.sub("", test.node.text)
        if _PATH.fullmatch(file) and SOURCE_FILE.search(file) and file != test.node.text:
            yield NamedPath(test, "script", 0, len(file), _cwd(part, test.path[:-2]))


def words_of(command: Value) -> list[Word]:
    with suppress(CommandError):
        return command_words(command.node.text)
    return []


def normal(path: str) -> str:
    return posixpath.normpath(path.replace("\\", "/"))


def _cwd(part: Structure, owner: tuple[str | int, ...]) -> str:
    cwd = part.values.get((*owner, "cwd"))
    return normal(cwd.node.text) if cwd else "."


def _in_command(command: Value, cwd: str) -> Iterator[NamedPath]:
    words = words_of(command)
    argv = [word.value for word in words]
    programs = [program_name(argument) for argument in argv]
    # With these options, a program starts from another folder.
    if not argv or programs[0] in _TAKE_NO_INPUT_FILE or {"-C", "--prefix", "--cwd"} & {*argv}:
        return
    script = script_index(argv)
    for index, word in enumerate(words):
        previous = argv[index - 1] if index else ""
        option, equals, attached = word.value.partition("=")
        is_attached = bool(equals) and option.startswith("-")
        path = _AFTER_PATH.sub("", attached if is_attached else word.value)
        start = command.node.text.find(path, word.start, word.end)
        is_output = _OUTPUT_OPTION.fullmatch(option if is_attached else previous)
        if start < 0 or is_output or previous == "-m" or not _PATH.fullmatch(path):
            continue
        is_operand = not is_attached and not previous.startswith("-")
        is_pattern = programs[0] in _TAKE_A_PATTERN and index < len(argv) - 1
        looks_like_path = "/" in word.value or bool(_FILE_NAME.search(path))
        if index == script or (is_operand and looks_like_path and is_named_as_test(path)):
            yield NamedPath(command, "script", start, start + len(path), cwd)
        elif (looks_like_path and not is_pattern) or (
            is_operand and TAKE_PATHS.intersection(programs[:index])
        ):
            yield NamedPath(command, "argument", start, start + len(path), cwd)
