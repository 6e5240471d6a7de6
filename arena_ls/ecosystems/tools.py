"""The test runners, linters and other checking tools of a language."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

    from arena_ls.ecosystems.code.grammar import Grammar
    from arena_ls.ecosystems.commands.calls import Read, ToolCall
    from arena_ls.ecosystems.mutation.grammar import MutationGrammar
    from arena_ls.ecosystems.reports.cases import ReportFormat
    from arena_ls.ecosystems.reports.findings import Linter
    from arena_ls.ecosystems.testing.runner import TestRunner

ANY_REPORT = "Make it write JUnit XML, Jest's JSON or TAP, and name the file in `reportFile`."


class ToolSettings(NamedTuple):
    """Where a tool reads its settings. Each string is a list, split at spaces."""

    files: str = ""
    """Patterns for the names of files that hold nothing else."""
    sections: Mapping[str, str] = {}
    """The dotted names of its sections, by the name of a shared manifest."""
    path_parts: str = ""
    """Any path that contains one of these, after a leading `/` is added."""


class InlineTests(NamedTuple):
    """For a language whose tests are written inside its source files."""

    find: Callable[[bytes], list[bytes]]
    """The text of each test and helper in a file."""
    join: Callable[[bytes, bytes], bytes]
    """The first file, with the second's tests in place of its own."""
    is_documentation: Callable[[str], bool]
    """Whether a test's id is that of an example in a comment, which stays with the source."""
    sign: str
    """A regex for a line of a diff, or a hunk's heading, after which the hunk is likely tests."""


class DocComment(NamedTuple):
    """An item's documentation, or the place for it if it has none."""

    start: int
    end: int
    examples: list[bytes]
    separator: bytes = b""
    """What must follow documentation that is put there."""


class Tools(NamedTuple):
    runners: Sequence[TestRunner] = ()
    linters: Sequence[Linter] = ()
    formats: Sequence[ReportFormat] = ()
    """The test reports that only this language's runners write."""
    inline_tests: InlineTests | None = None
    doc_comments: Callable[[bytes], Mapping[str, DocComment]] | None = None
    """Those of a file, by item, in a language whose runners can take examples for tests."""
    signs: Mapping[str, str] = {}
    """As `TestRunner.signs`, for runners that cannot be asked for a report."""
    settings: ToolSettings = ToolSettings()
    """Protected under any pack, as each runner's are: a script may start a runner unseen."""
    settings_by_program: Mapping[str, ToolSettings] = {}
    """Protected only where a judge starts the program."""
    checkers: frozenset[str] = frozenset()
    """Programs that protection looks for behind a wrapper."""
    installable: frozenset[str] = frozenset()
    """Programs that the project's setup installs, so that their absence is never the task."""
    install_advice: Callable[[str], str] | None = None
    missing_advice: Callable[[str], str | None] | None = None
    """What to install, if the output of a failed command shows that something is missing."""
    not_found: Sequence[str] = ()
    """How its wrappers say that a program does not exist. The one group is the program."""
    script_call: Callable[[Sequence[str], Read, Collection[str]], ToolCall | None] | None = None
    """Finds one of the named tools behind a script of the manifest."""
    setup_files: (
        Callable[[Collection[str], Collection[str], Collection[str], Read], Iterable[str]] | None
    ) = None
    """Given the programs and scripts that are run and all files, those loaded around the tests."""
    imported_files: Callable[[str, bytes, str], Iterable[str]] | None = None
    """Given a file, its content and the script's folder, each path that its imports may mean."""
    declared_tests: Callable[[str], Iterable[str]] | None = None
    """Given the text of one of its `test_lists`, the files that only tests are built from."""
    grammar: Grammar | None = None
    mutation: MutationGrammar | None = None
