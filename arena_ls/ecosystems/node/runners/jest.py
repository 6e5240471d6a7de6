"""Jest and Vitest, which write the same JSON report."""

from collections.abc import Collection, Sequence
from pathlib import Path

from arena_ls.ecosystems.commands.calls import ToolCall
from arena_ls.ecosystems.node.runners.base import NodeRunner, reporter, with_script_flags
from arena_ls.ecosystems.node.runners.jest_report import JEST_JSON
from arena_ls.ecosystems.node.scripts import MANIFEST
from arena_ls.ecosystems.recipe import Check
from arena_ls.ecosystems.reports.cases import Report
from arena_ls.ecosystems.testing.runner import (
    FinishedRun,
    PlannedRun,
    ReportPlan,
    Skipped,
    any_of,
    title_of,
    titles_of,
)
from arena_ls.ecosystems.tools import ToolSettings
from arena_ls.text.decoding import decode
from arena_ls.text.phrases import first_line

_REPORT = "report.json"
_REPORTER = "jest_reporter.cjs"
_VITEST_REPORTER = "vitest_reporter.mjs"
_UNHANDLED = "unhandled.txt"


class _JestLike(NodeRunner):
    statuses_without_tests = (1,)
    between_titles = " "
    """A pattern for what joins a suite's title to a test's when the runner filters by name."""

    def request(self, call: ToolCall, run: PlannedRun) -> ReportPlan | None:
        names_a_file = any(
            word.startswith(("--outputFile", "--output-file")) for word in call.arguments
        )
        if names_a_file or run.format not in ("auto", *JEST_JSON.names):
            return None
        return self._plan(call, run.private)

    def _plan(self, call: ToolCall, private: Path) -> ReportPlan:
        raise NotImplementedError

    def read(self, run: FinishedRun) -> Report | None:
        text = decode(run.private.content(_REPORT)) if run.private.is_file(_REPORT) else ""
        return JEST_JSON.parse(text, run.paths) if JEST_JSON.is_in(text) else None

    def skip(
        self, tests: Check, unwanted: Sequence[str], fixed: Collection[str], known: Collection[str]
    ) -> Skipped:
        if not (titles := titles_of(unwanted)):
            return tests, set()
        gone = {name for name in known if title_of(name) in titles}
        pattern = any_of(titles).replace(" ", self.between_titles)
        return with_script_flags(tests, [f"--testNamePattern=^(?! ?({pattern})$)"]), gone


class Jest(_JestLike):
    programs = ("jest",)
    title = "Jest"
    signs = {
        r"^Tests: +\d+ \w+": "Add `--json --outputFile=report.json` to jest; set "
        "`reportFile` to it."
    }
    settings = ToolSettings("jest.config.* jest.setup.* setupTests.*", {MANIFEST: "jest"})

    def _plan(self, call: ToolCall, private: Path) -> ReportPlan:
        flags = [f"--outputFile={private / _REPORT}", *([] if call.has("--json") else ["--json"])]
        # Without it Jest reports nothing when it finds no tests. The judge still fails that.
        flags += [] if call.has("--passWithNoTests") else ["--passWithNoTests"]
        flags += [] if call.has("--reporters") else ["--reporters=default"]
        flags.append(f"--reporters={private / _REPORTER}")
        return ReportPlan(call.appending(*flags), files=reporter(_REPORTER))


class Vitest(_JestLike):
    programs = ("vitest",)
    title = "Vitest"
    between_titles = " (> )?"
    signs = {
        r"^ +Tests +\d+ \w+": "Add `--reporter=json --outputFile=report.json` to vitest; set "
        "`reportFile` to it."
    }
    settings = ToolSettings(
        "vitest.config.* vitest.workspace.* vitest.setup.*", {MANIFEST: "vitest"}
    )

    def _plan(self, call: ToolCall, private: Path) -> ReportPlan:
        flags = [f"--outputFile.json={private / _REPORT}", "--reporter=json"]
        flags += [] if call.has("--reporter") else ["--reporter=default"]
        flags.append(f"--reporter={private / _VITEST_REPORTER}")
        return ReportPlan(call.appending(*flags), files=reporter(_VITEST_REPORTER))

    def read(self, run: FinishedRun) -> Report | None:
        report = super().read(run)
        if report and run.private.is_file(_UNHANDLED):
            report.errors["unhandled error"] = first_line(run.private.source(_UNHANDLED))
        return report
