"""`go test`, which reports on stdout."""

import posixpath
import shlex
from collections.abc import Collection, Sequence
from dataclasses import replace

from arena_ls.ecosystems.commands.calls import ToolCall
from arena_ls.ecosystems.go.runners.report import GO_EVENTS
from arena_ls.ecosystems.recipe import Check
from arena_ls.ecosystems.reports.cases import Report
from arena_ls.ecosystems.testing.runner import (
    FinishedRun,
    PlannedRun,
    ReportPlan,
    Skipped,
    TestRunner,
    any_of,
    title_of,
    titles_of,
    with_flags,
)

# Go takes any printed "--- PASS" line for a result until it has seen one of the testing package's
# marked lines, and an `init` function prints before those. So a marked line goes first.
_FRAMING = b"""printf '\\026=== NAME\\n'; exec "$@"\n"""


class GoTest(TestRunner):
    programs = ("go",)
    title = "`go test`"
    signs = {r"^(--- (FAIL|PASS): |ok +\t)": "Add `-json` to `go test`."}

    def request(self, call: ToolCall, run: PlannedRun) -> ReportPlan | None:
        if call.start is None or list(call.arguments[:1]) != ["test"]:
            return None
        flags = [] if call.has("-json", "--json") else ["-json"]
        # A cached result may come from another patch's run.
        flags += [] if call.has("-count", "--count") else ["-count=1"]
        if run.has_program("sh") and not call.has("-exec", "--exec"):
            flags.append(f'-exec=sh "{run.private / "framed.sh"}"')
        at = call.start + (3 if list(call.arguments[1:2]) == ["-C"] else 1)
        return ReportPlan([*call.argv[:at], *flags, *call.argv[at:]], files={"framed.sh": _FRAMING})

    def read(self, run: FinishedRun) -> Report | None:
        output = run.stdout()
        return GO_EVENTS.parse(output, run.paths) if GO_EVENTS.is_in(output) else None

    def only(self, tests: Check, files: Sequence[str]) -> Check | None:
        *start, last = shlex.split(tests.command)
        if start[:2] != ["go", "test"] or last != "./...":
            return None
        packages = sorted({f"./{posixpath.dirname(file)}" for file in files})
        return replace(tests, command=shlex.join([*start, *packages]))

    def only_tests(self, tests: Check, wanted: Sequence[str]) -> Check | None:
        functions = sorted({title.partition("/")[0] for title in titles_of(wanted)})
        return with_flags(tests, [f"-run=^({any_of(functions)})$"]) if functions else None

    def until_failure(self, tests: Check) -> Check:
        return with_flags(tests, ["-failfast"])

    def skip(
        self, tests: Check, unwanted: Sequence[str], fixed: Collection[str], known: Collection[str]
    ) -> Skipped:
        functions = sorted({title.partition("/")[0] for title in titles_of(unwanted)})
        if not functions:
            return tests, set()
        gone = {name for name in known if title_of(name).partition("/")[0] in functions}
        return with_flags(tests, [f"-skip=^({any_of(functions)})$"]), gone
