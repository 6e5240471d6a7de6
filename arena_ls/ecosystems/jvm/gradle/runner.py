"""Gradle, which reports and skips tests through our init script."""

import shlex
from collections.abc import Collection, Sequence
from pathlib import Path

from arena_ls.ecosystems.commands.calls import ToolCall
from arena_ls.ecosystems.jvm.cases import JvmTest, classes_in, lost_with, skippable
from arena_ls.ecosystems.jvm.gradle.report import read_results
from arena_ls.ecosystems.recipe import Check
from arena_ls.ecosystems.reports.cases import Report
from arena_ls.ecosystems.testing.runner import (
    FinishedRun,
    PlannedRun,
    ReportPlan,
    Skipped,
    TestRunner,
    with_flags,
)
from arena_ls.ecosystems.tools import ToolSettings
from arena_ls.text.decoding import decode

_SCRIPT = "report.gradle"
_RESULTS = "results.jsonl"
_FLAGS = (
    "--continue",
    # A daemon that is already running would run the tests outside our limits.
    "--no-daemon",
    # The configuration cache refuses the script's listeners. Old Gradles lack its flag.
    "-Dorg.gradle.configuration-cache=false",
    "-Dorg.gradle.unsafe.configuration-cache=false",
    "-Dorg.gradle.unsafe.isolated-projects=false",
)
_CONFLICTING = ("--daemon", "--configuration-cache", *_FLAGS)


class Gradle(TestRunner):
    programs = ("gradle", "gradlew")
    title = "Gradle"
    signs = {
        r"\d+ tests completed": "Start `gradle` directly, or set `reportFile` to the folder of "
        "JUnit files, such as build/test-results/test."
    }
    settings = ToolSettings(files="gradlew gradlew.bat", path_parts="/gradle/wrapper/")

    def request(self, call: ToolCall, run: PlannedRun) -> ReportPlan | None:
        if call.start is None:
            return None
        rest = (word for word in call.argv[call.start :] if word not in _CONFLICTING)
        flags = ["--init-script", str(run.private / _SCRIPT), *_FLAGS]
        script = Path(__file__).with_name(_SCRIPT).read_bytes()
        return ReportPlan([*call.argv[: call.start], *flags, *rest], files={_SCRIPT: script})

    def read(self, run: FinishedRun) -> Report | None:
        if not run.private.is_file(_RESULTS):
            return None
        return read_results(decode(run.private.content(_RESULTS)), run.paths)

    def only(self, tests: Check, files: Sequence[str]) -> Check | None:
        # `--tests` is an option of the task before it.
        if shlex.split(tests.command)[-1:] != ["test"] or not (classes := classes_in(files)):
            return None
        return with_flags(tests, [f"--tests={name}{end}" for name in classes for end in ("", "$*")])

    def skip(
        self, tests: Check, unwanted: Sequence[str], fixed: Collection[str], known: Collection[str]
    ) -> Skipped:
        skipped = skippable(unwanted)
        if not skipped:
            return tests, set()
        patterns = ",".join(sorted({each for test in skipped for each in _patterns(test)}))
        return with_flags(tests, [f"-Parena.skip={patterns}"]), lost_with(skipped, known)


def _patterns(test: JvmTest) -> list[str]:
    if not test.method:
        return [test.class_name, f"{test.class_name}$*"]
    name = f"{test.class_name}.{test.method}"
    # To JUnit 4, a parameter is a part of the method's name.
    return [name, f"{name}[*"] if test.title.startswith(f"{test.method}[") else [name]
