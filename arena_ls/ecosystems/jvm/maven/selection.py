"""Surefire's `-Dtest`, which replaces the includes and excludes of every POM."""

import re
import shlex
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase

from arena_ls.ecosystems.jvm.cases import JvmTest, parse_id
from arena_ls.ecosystems.recipe import Check
from arena_ls.ecosystems.testing.runner import with_flags

MAY_MATCH_NONE = ("-Dsurefire.failIfNoSpecifiedTests=false", "-DfailIfNoTests=false")
"""Without these, each module that has none of the chosen tests fails."""

_OPTION = "-Dtest="
_DEFAULT_INCLUDES = ("*Test", "Test*", "*Tests", "*TestCase")


@dataclass(frozen=True)
class SurefireCheck(Check):
    excludes: tuple[str, ...] = ()
    """The patterns of the classes that the POMs leave out."""
    modules: tuple[str, ...] = ()
    """The folders of the modules that are built whatever profiles are active."""


def within_modules(tests: Check, files: Sequence[str]) -> Check:
    """Builds only the modules of these files, and what they need."""
    owners = sorted({file.partition("/src/")[0] for file in files})
    if isinstance(tests, SurefireCheck) and set(owners) <= set(tests.modules):
        return with_flags(tests, ["-pl", ",".join(owners), "-am"])
    return tests


def selecting(tests: Check, patterns: Sequence[str]) -> Check:
    words = shlex.split(tests.command)
    kept = [word for word in words if not word.startswith(_OPTION) and word not in MAY_MATCH_NONE]
    option = _OPTION + ",".join(dict.fromkeys(patterns))
    return replace(tests, command=shlex.join([*kept, option, *MAY_MATCH_NONE]))


def skipping(tests: Check, unwanted: Sequence[JvmTest], known: Collection[str]) -> Check:
    """Exclusions alone would run every class, so what ran before is spelled out again."""
    classes = {test.class_name for test in (*map(parse_id, known), *unwanted)}
    classes = {name for name in classes if re.fullmatch(r"[\w.$]+", name)}
    words = shlex.split(tests.command)
    given = [word.removeprefix(_OPTION) for word in words if word.startswith(_OPTION)]
    patterns = given[-1].split(",") if given else _includes(classes) + _excludes(tests, classes)
    # With a method in the filter, a nested class runs only if a pattern names it.
    nested = _includes({name for name in classes if "$" in name})
    if given:
        nested = sorted({name.partition("$")[0] for name in classes if "$" in name})
    return selecting(tests, [*patterns, *(f"{each}$*" for each in nested), *_exclusions(unwanted)])


def _includes(classes: Collection[str]) -> list[str]:
    patterns = set()
    for name in {name.partition("$")[0] for name in classes}:
        simple = name.rpartition(".")[2]
        patterns.add(next((p for p in _DEFAULT_INCLUDES if fnmatchcase(simple, p)), name))
    return sorted(patterns)


def _excludes(tests: Check, classes: Collection[str]) -> list[str]:
    """One module's pattern may match what another module runs, and is then left out."""
    files = [f"/{name.replace('.', '/')}" for name in classes]

    def matches_a_class(pattern: str) -> bool:
        glob = re.sub(r"\.(java|class|\*)$", "", pattern).replace(".", "/").replace("**/", "*")
        return any(fnmatchcase(file, f"*/{glob}") for file in files)

    excludes = tests.excludes if isinstance(tests, SurefireCheck) else ()
    return [f"!{pattern}" for pattern in excludes if not matches_a_class(pattern)]


def _exclusions(unwanted: Sequence[JvmTest]) -> list[str]:
    methods: dict[str, set[str]] = defaultdict(set)
    for test in unwanted:
        methods[test.class_name].add(test.method)
        # To JUnit 4, a parameter is a part of the method's name.
        if test.title.startswith(f"{test.method}["):
            methods[test.class_name].add(f"{test.method}[*]")
    return [
        pattern
        for owner, names in sorted(methods.items())
        for pattern in (
            (f"!{owner}", f"!{owner}$*")
            if "" in names
            else (f"!{owner}#{'+'.join(sorted(names))}",)
        )
    ]
