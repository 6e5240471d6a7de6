"""Keeping tests from running. Leaving one off the lists is not enough: it may still not break."""

import posixpath
import re
import shlex
from collections.abc import Collection
from dataclasses import replace
from fnmatch import fnmatchcase
from itertools import pairwise

from arena_ls.ecosystems.recipe import Check
from arena_ls.judges.suites.report import SEPARATOR
from arena_ls.pack.dialects.commands import split_command

_SWITCHES = ("--test", "--ci", "--runInBand", "--verbose", "--silent", "-q", "-v")
"""After any other option, a word may be its value."""
_AVA_SEPARATOR = " \N{SINGLE RIGHT-POINTING ANGLE QUOTATION MARK} "


def without(
    tests: Check, unwanted: Collection[str], fixed: Collection[str], kept: Collection[str]
) -> tuple[Check, set[str]]:
    """The changed check, and which of the fixed and kept tests go with the unwanted ones."""
    known = [*fixed, *kept]
    if unwanted and tests.runner in ("mocha", "ava"):
        return _from_tap(tests, sorted(unwanted), known)
    names = sorted(name for name in unwanted if SEPARATOR in name)
    titles = sorted({name.partition(SEPARATOR)[2] for name in names})
    if not names:
        return tests, set()
    if all(name.partition(SEPARATOR)[0].endswith(".py") for name in names):
        return _from_pytest(tests, names, fixed, known)
    if tests.runner == "go":
        titles = sorted({title.partition("/")[0] for title in titles})
        gone = {name for name in known if _title(name).partition("/")[0] in titles}
        return _with(tests, [f"-skip=^({_either(titles)})$"]), gone
    gone = {name for name in known if _title(name) in titles}
    if tests.runner in ("jest", "vitest"):
        return _with(tests, [f"--testNamePattern=^(?! ?({_either(titles)})$)"]), gone
    if tests.runner == "node" and tests.command.startswith("node "):
        return _from_node(tests, titles), gone
    return tests, set()


def only_files(tests: Check, paths: Collection[str]) -> Check | None:
    """The check on these test files alone, where its runner can be told so."""
    folder = f"{tests.cwd}/" if tests.cwd else ""
    files = [path.removeprefix(folder) for path in paths if path.startswith(folder)]
    if files and tests.command == "go test ./...":
        packages = sorted({f"./{posixpath.dirname(file)}" for file in files})
        return replace(tests, command=shlex.join(["go", "test", *packages]))
    # Go takes packages, and Mocha adds the files in its settings to those that it is given.
    if not files or tests.runner in (None, "go", "mocha") or tests.command.startswith("npm "):
        return None
    # A folder or glob that holds the files would go on selecting all of its tests.
    words = shlex.split(tests.command)
    kept = [
        word
        for before, word in pairwise(["-", *words])
        if (before.startswith("-") and "=" not in before and before not in _SWITCHES)
        or not any(_selects(word, file) for file in files)
    ]
    names = [f"./{file}" if file.startswith("-") else file for file in files]
    return replace(tests, command=shlex.join([*kept, *names]))


def _selects(word: str, file: str) -> bool:
    word = word.removeprefix("./")
    return file.startswith(f"{word.rstrip('/')}/") or ("*" in word and fnmatchcase(file, word))


def _from_pytest(
    tests: Check, names: list[str], fixed: Collection[str], known: Collection[str]
) -> tuple[Check, set[str]]:
    # Cases' ids may differ from run to run, so a function goes whole unless the task needs it.
    needed = set(map(_function, fixed))
    starts = tuple(dict.fromkeys(n if _function(n) in needed else _function(n) for n in names))
    flags = [f"--deselect={start}" for start in starts]
    gone = {name for name in known if name.startswith(starts)}
    if tests.runner == "pytest":
        return _with(tests, flags), gone
    options = f"{tests.env.get('PYTEST_ADDOPTS', '')} {shlex.join(flags)}".strip()
    return replace(tests, env={**tests.env, "PYTEST_ADDOPTS": options}), gone


def _function(name: str) -> str:
    return "".join(name.partition("[")[:2])


def _from_tap(tests: Check, names: list[str], known: Collection[str]) -> tuple[Check, set[str]]:
    if re.search(r" (--f?grep|--invert|--match|-[gfim])\b", tests.command):
        return tests, set()
    if tests.runner == "mocha":
        # Its report drops each `#` from a title, as in `Array #indexOf()`.
        pattern = re.sub(r"(?<=[ (])(?=\w)", "#?", _either(names))
        return _with(tests, [f"--grep=^(?!#?({pattern})$)"]), set()
    # AVA matches a title without the file's name before it.
    titles = {name.rpartition(_AVA_SEPARATOR)[2] for name in names}
    gone = {name for name in known if name.rpartition(_AVA_SEPARATOR)[2] in titles}
    return _with(tests, [f"--match=!{title}" for title in sorted(titles)]), gone


def _from_node(tests: Check, titles: list[str]) -> Check:
    program, *rest = split_command(tests.command)
    # Node 20 has no way to skip, and runs a test if its own name or any ancestor's matches. An id
    # does not say where those names begin, so the pattern rejects every run of a title's words.
    runs = ("(" + " ?".join(f"({_either([word])})?" for word in t.split(" ")) + ")" for t in titles)
    flag = f"--test-name-pattern=^(?!(<root>|{'|'.join(runs)})$)"
    return replace(tests, command=shlex.join([program, flag, *rest]))


def _with(tests: Check, flags: list[str]) -> Check:
    is_script = re.match(r"npm (?!exec)", tests.command) and " -- " not in tests.command
    words = ["--", *flags] if is_script else flags
    return replace(tests, command=f"{tests.command} {shlex.join(words)}")


def _title(name: str) -> str:
    return name.partition(SEPARATOR)[2]


def _either(titles: list[str]) -> str:
    return "|".join(re.sub(r"[\\^$.|?*+()\[\]{}]", r"\\\g<0>", title) for title in titles)
