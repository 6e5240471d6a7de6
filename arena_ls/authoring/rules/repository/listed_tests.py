"""The names in a judge's test ids, checked against the test files that it will run."""

import re
from collections.abc import Callable, Iterator

from arena_ls.authoring.rules.repository.named_paths import NamedPath, named_paths
from arena_ls.authoring.rules.repository.near_paths import slip_for
from arena_ls.ecosystems.testing.catalog import runner_of_file
from arena_ls.pack.checks.structure import Structure
from arena_ls.pack.findings import Finding, Rule, shown

MISSPELT_TEST = Rule(
    "misspelt-test",
    "warning",
    "The file in a pytest id has no such class or function, but has one that is a slip away. A "
    "listed test that never runs fails every trial.",
    "Changes the name to the one in the file.",
)

_NAME = re.compile(r"::(\w+)(?=::|\[|\Z)")


def check_listed_tests(
    judge: Structure, prompt: str, read: Callable[[str], str]
) -> Iterator[Finding]:
    """`read` gives a file's text as the judge will find it, or nothing if that is not known."""
    defined: dict[str, set[str]] = {}
    for file in named_paths(judge):
        if file.value.schema.get("x-kind") != "test-id":
            continue
        if not (runner := runner_of_file(file.path)):
            continue
        if file.path not in defined:
            defined[file.path] = runner.tests_defined(read(file.path))
        for name in _NAME.finditer(file.value.node.text.partition("[")[0]):
            if name[1] in defined[file.path] or re.search(rf"\b{name[1]}\b", prompt):
                continue
            if meant := slip_for(name[1], defined[file.path]):
                named = NamedPath(file.value, "argument", *name.span(1))
                message = f"{shown(file.written)} has no {shown(name[1])}. Did you mean `{meant}`?"
                yield MISSPELT_TEST.at(named.where, message, named.changing_to(meant))
