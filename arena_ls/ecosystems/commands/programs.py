"""The programs of a language that a command line may name."""

import re
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

_SUFFIX = re.compile(r"\.(exe|cmd|bat)$", re.IGNORECASE)
_VERSIONED = re.compile(r"(python|pip|pypy|ruby|node)(?:js|[\d.]*t?)")


class WrapperProgram(NamedTuple):
    """A program that starts another, which its arguments name."""

    name: str
    kind: Literal["system", "tool", "download", "environment", "packages", "scripts"]
    """
    system: comes with the machine, as `timeout` does.
    tool: is installed by the project, as `cross-env` is.
    download: fetches the program if it must, as `npx` does.
    environment: runs it in the project's environment, as `uv run` does.
    packages: runs a program or a script of the manifest, as `pnpm` does.
    scripts: runs only scripts of the manifest, as `turbo` does.
    """
    subcommands: tuple[str, ...] = ()
    """The program comes after one of these."""
    needs_subcommand: bool = True
    repeats: bool = False
    """Whether it may start the program several times."""
    policed: bool = True
    """Whether the command policy looks behind it. Turning this on refuses packs that run today."""


class Interpreter(NamedTuple):
    """How a program is given inline code, and which of its options take a value."""

    eval_letters: str
    eval_words: frozenset[str] = frozenset()
    value_letters: str = ""
    """Short options that take a value, attached or as the next argument."""
    value_words: frozenset[str] = frozenset()
    final_letters: str = ""
    """Short options after which the arguments are the script's own."""


class Programs(NamedTuple):
    allowed: frozenset[str] = frozenset()
    """Those that the command policy allows by default."""
    wrappers: Sequence[WrapperProgram] = ()
    interpreters: Mapping[str, Interpreter] = {}
    take_paths: frozenset[str] = frozenset()
    """Those whose operands are all paths, whether or not they look like one."""


def names(text: str) -> frozenset[str]:
    return frozenset(text.split())


def program_name(program: str) -> str:
    """`/usr/bin/python3.12` and `python.exe` are both `python`."""
    name = _SUFFIX.sub("", program.replace("\\", "/").rpartition("/")[2])
    versioned = _VERSIONED.fullmatch(name)
    return versioned[1].replace("pypy", "python") if versioned else name
