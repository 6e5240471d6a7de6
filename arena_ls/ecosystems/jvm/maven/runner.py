"""Maven, whose reports cannot be sent outside the workspace."""

from collections.abc import Collection, Sequence
from itertools import pairwise

from arena_ls.ecosystems.commands.calls import ToolCall
from arena_ls.ecosystems.jvm.cases import classes_in, lost_with, skippable
from arena_ls.ecosystems.jvm.maven.pom import POM, Pom, reactor
from arena_ls.ecosystems.jvm.maven.report import read_build, report_files
from arena_ls.ecosystems.jvm.maven.selection import selecting, skipping, within_modules
from arena_ls.ecosystems.recipe import Check
from arena_ls.ecosystems.reports.cases import Report
from arena_ls.ecosystems.reports.paths import ReportPaths
from arena_ls.ecosystems.testing.runner import (
    FinishedRun,
    PlannedRun,
    ReportPlan,
    Skipped,
    TestRunner,
)
from arena_ls.ecosystems.tools import ToolSettings

_START = "first-pom"
"""The private file that says which POM the build starts from."""
_STOPS_EARLY = ("-ff", "--fail-fast", "-fae", "--fail-at-end")


class Maven(TestRunner):
    programs = ("mvn", "mvnw")
    title = "Maven"
    signs = {
        r"Tests run: \d+": "Start `mvn` directly, or set `reportFile` to the folder of JUnit "
        "files, such as target/surefire-reports."
    }
    settings = ToolSettings(files="mvnw mvnw.cmd", path_parts="/.mvn/")

    def request(self, call: ToolCall, run: PlannedRun) -> ReportPlan | None:
        if call.start is None:
            return None
        start = _first_pom(call.arguments)
        stale = report_files(_modules(start, run.paths), run.paths.files.names())
        argv = call.argv
        # Otherwise Maven skips each module that depends on one whose tests fail or do not compile.
        # It then always exits with 0, so its output must be there to say what failed.
        if not call.has("-l", "--log-file"):
            rest = (word for word in argv[call.start :] if word not in _STOPS_EARLY)
            argv = [*argv[: call.start], "--batch-mode", "--fail-never", *rest]
        return ReportPlan(argv, files={_START: start.encode()}, stale=list(stale))

    def read(self, run: FinishedRun) -> Report | None:
        modules = _modules(run.private.source(_START) or POM, run.paths)
        return read_build(modules, run.stdout(), run.paths)

    def only(self, tests: Check, files: Sequence[str]) -> Check | None:
        classes = classes_in(files)
        return selecting(within_modules(tests, files), classes) if classes else None

    def skip(
        self, tests: Check, unwanted: Sequence[str], fixed: Collection[str], known: Collection[str]
    ) -> Skipped:
        skipped = skippable(unwanted)
        if not skipped:
            return tests, set()
        return skipping(tests, skipped, known), lost_with(skipped, known)


def _first_pom(arguments: Sequence[str]) -> str:
    for before, word in pairwise(["", *arguments]):
        if before in ("-f", "--file") or word.startswith("--file="):
            return word.removeprefix("--file=")
    return POM


def _modules(start: str, paths: ReportPaths) -> dict[str, Pom]:
    return reactor(paths.path(start) or POM, paths.files.source)
