"""What we need from a test runner. It plans and reads; the caller writes files and runs."""

import re
import shlex
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from itertools import pairwise
from pathlib import Path

from arena_ls.ecosystems.commands.calls import ToolCall
from arena_ls.ecosystems.recipe import Check
from arena_ls.ecosystems.reports.cases import SEPARATOR, Case, Report
from arena_ls.ecosystems.reports.paths import Files, ReportPaths
from arena_ls.ecosystems.tools import ToolSettings

_SWITCHES = ("--test", "--ci", "--runInBand", "--verbose", "--silent", "-q", "-v")
"""After any other option, a word may be its value."""

Skipped = tuple[Check, set[str]]
"""The changed check, and the other tests that it can no longer run."""


@dataclass(frozen=True)
class PlannedRun:
    format: str
    """The judge's `format`."""
    paths: ReportPaths
    private: Path
    """An empty folder outside the workspace, which the command can write to."""
    environment: Mapping[str, str]
    has_program: Callable[[str], bool]
    checkout: str | None
    """The user's own checkout, from which the tests must import nothing."""
    own_folders: Sequence[str]
    """Those that are no part of that checkout, even if they lie inside it."""


@dataclass(frozen=True)
class ReportPlan:
    argv: Sequence[str] | None = None
    """None leaves the command as it is."""
    variables: Mapping[str, str] = field(default_factory=dict)
    files: Mapping[str, bytes] = field(default_factory=dict)
    """To write in the private folder."""
    stale: Sequence[str] = ()
    """Reports in the workspace to remove first, for a runner that cannot write elsewhere."""
    exclusive: bool = True
    """Whether the report can come from nowhere else, so that no other source is read."""
    may_be_lost: bool = False
    """Whether the project's settings can defeat the request, which calls for advice."""


@dataclass(frozen=True)
class FinishedRun:
    paths: ReportPaths
    private: Files
    stdout: Callable[[], str]
    """Raises ReportError if it was too long to keep."""


class TestRunner:
    """The defaults suit a runner that cannot be asked for a report or skip a test."""

    programs: tuple[str, ...]
    """The names that it is started by. `Check.runner` is one of them."""
    title: str
    """Its name in advice."""
    reports_unasked = True
    """Whether a judge gets its report with no flag or `reportFile` in the pack."""
    private_format: str | None = None
    """A `format` that only this runner's private report satisfies."""
    id_suffixes: tuple[str, ...] = ()
    """Endings that mark the file in a test's id as this runner's."""
    fails_folders = False
    """Whether one failed case can stand for a whole folder of tests."""
    statuses_without_tests: tuple[int, ...] = ()
    """The exit statuses, other than 0, that mean it found no tests."""
    signs: Mapping[str, str] = {}
    """Patterns in output that show it ran, each with advice on how to get its report."""
    settings = ToolSettings()
    modules: Collection[str] = ()
    """What it imports, which a new file in the workspace could stand in for."""

    def request(self, call: ToolCall, run: PlannedRun) -> ReportPlan | None:
        """How to get a report from this call of the runner."""
        return None

    def request_unseen(self, run: PlannedRun) -> ReportPlan | None:
        """How to get one in case a command starts the runner unseen, as `make test` may."""
        return None

    def read(self, run: FinishedRun) -> Report | None:
        """The report that a plan asked for. None if there is none."""
        return None

    def folders_built(self, call: ToolCall, cwd: str, made: Iterable[str]) -> list[str]:
        """Given the files that setup made, the prefixes of those that a request builds again."""
        return []

    def junit_location(self, name: str, paths: ReportPaths) -> tuple[str, list[str]] | None:
        """The file and classes that a class name in its JUnit XML stands for."""
        return None

    def tap_file(self, title: str, output: str, paths: ReportPaths, *, passed: bool) -> Case | None:
        """The case for a TAP point, if its title names a whole test file."""
        return None

    def tests_defined(self, source: str) -> set[str]:
        """The names that ids may use from a test file. Empty if its text does not settle them."""
        return set()

    def only(self, tests: Check, files: Sequence[str]) -> Check | None:
        """The check on these files alone, which start from its working directory."""
        # A folder or glob that holds the files would go on selecting all of its tests.
        kept = [
            word
            for before, word in pairwise(["-", *shlex.split(tests.command)])
            if (before.startswith("-") and "=" not in before and before not in _SWITCHES)
            or not any(_selects(word, file) for file in files)
        ]
        names = [f"./{file}" if file.startswith("-") else file for file in files]
        return replace(tests, command=shlex.join([*kept, *names]))

    def only_tests(self, tests: Check, wanted: Sequence[str]) -> Check | None:
        """The check on these tests, and on as few others as can be."""
        return None

    def until_failure(self, tests: Check) -> Check:
        """The check, told to stop at the first test that fails if it can be."""
        return tests

    def skip(
        self, tests: Check, unwanted: Sequence[str], fixed: Collection[str], known: Collection[str]
    ) -> Skipped:
        """Skips as few `known` tests as it can with the unwanted ones, and spares `fixed` first."""
        return tests, set()


def with_flags(tests: Check, flags: Sequence[str]) -> Check:
    return replace(tests, command=f"{tests.command} {shlex.join(flags)}")


def title_of(test: str) -> str:
    return test.partition(SEPARATOR)[2]


def titles_of(tests: Iterable[str]) -> list[str]:
    return sorted({title_of(test) for test in tests if SEPARATOR in test})


def any_of(titles: Iterable[str]) -> str:
    """A pattern that JavaScript and Go both accept, which `re.escape` does not give."""
    return "|".join(re.sub(r"[\\^$.|?*+()\[\]{}]", r"\\\g<0>", title) for title in titles)


def _selects(word: str, file: str) -> bool:
    word = word.removeprefix("./")
    return file.startswith(f"{word.rstrip('/')}/") or ("*" in word and fnmatchcase(file, word))
