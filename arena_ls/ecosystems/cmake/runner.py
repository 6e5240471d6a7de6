"""CTest. It builds nothing, so the judge's command runs inside a script that does."""

import os
import posixpath
import re
import shlex
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from arena_ls.ecosystems.cmake.report import read_report
from arena_ls.ecosystems.commands.calls import ToolCall
from arena_ls.ecosystems.recipe import Check
from arena_ls.ecosystems.reports.cases import Report
from arena_ls.ecosystems.testing.runner import (
    FinishedRun,
    PlannedRun,
    ReportPlan,
    Skipped,
    TestRunner,
    any_of,
    titles_of,
    with_flags,
)
from arena_ls.ecosystems.tools import ToolSettings

_SCRIPT = Path(__file__).with_name("build_and_test.cmake")
_OWN_BUILD = ("--build-and-test", "-S", "--script", "--preset")
_EXCLUDE = ("-E", "--exclude-regex")


class CTest(TestRunner):
    programs = ("ctest",)
    title = "CTest"
    signs = {r"^\d+% tests passed, \d+ tests failed": "Run `ctest --test-dir FOLDER` directly."}
    settings = ToolSettings("CTestConfig.cmake CTestCustom.cmake* CTestTestfile.cmake")

    def request(self, call: ToolCall, run: PlannedRun) -> ReportPlan | None:
        if call.start is None or call.has("--build-and-test", "-S", "--script"):
            return None
        argv = call.appending("--output-junit", str(run.private / "ctest.xml"))
        if not _is_built_here(call):
            return ReportPlan(argv)
        folder = os.path.normpath(run.paths.folder / (_value(call.arguments, "--test-dir") or ""))
        settings = {
            "TESTS": Path(folder).as_posix(),
            "CONFIG": _value(call.arguments, "-C", "--build-config") or "",
            "JOBS": str(os.cpu_count() or 1),
            "OUT": run.private.as_posix(),
        }
        lines = [
            *(f"set({name} {_quoted(value)})" for name, value in settings.items()),
            "function(run_ctest)",
            f"  execute_process(COMMAND {' '.join(map(_quoted, argv))} RESULT_VARIABLE status)",
            "  if(NOT status EQUAL 0)",
            '    message(SEND_ERROR "CTest ended with status ${status}.")',
            "  endif()",
            "endfunction()",
        ]
        script = "\n".join([*lines, _SCRIPT.read_text("utf-8")]).encode()
        return ReportPlan(
            ["cmake", "-P", str(run.private / "run.cmake")], files={"run.cmake": script}
        )

    def read(self, run: FinishedRun) -> Report | None:
        has_report = run.private.is_file("ctest.xml")
        log = run.private.source("build.log") if run.private.is_file("build.log") else None
        if not has_report and log is None:
            return None
        return read_report(run.private.content("ctest.xml") if has_report else None, log, run.paths)

    def folders_built(self, call: ToolCall, cwd: str, made: Iterable[str]) -> list[str]:
        if not _is_built_here(call):
            return []
        tests = posixpath.normpath(posixpath.join(cwd, _value(call.arguments, "--test-dir") or ""))
        caches = (path for path in made if posixpath.basename(path) == "CMakeCache.txt")
        folders = (path.removesuffix("CMakeCache.txt") for path in caches)
        return [folder for folder in folders if f"{tests}/".startswith(folder)]

    def only(self, tests: Check, files: Sequence[str]) -> Check | None:
        """CTest does not know which file a test comes from."""
        return None

    def skip(
        self, tests: Check, unwanted: Sequence[str], fixed: Collection[str], known: Collection[str]
    ) -> Skipped:
        if not (titles := titles_of(unwanted)):
            return tests, set()
        # Only the last such option counts.
        earlier = _value(shlex.split(tests.command), *_EXCLUDE)
        pattern = "|".join(filter(None, (earlier, f"^({any_of(titles)})$")))
        return with_flags(tests, ["-E", pattern]), set()


def _is_built_here(call: ToolCall) -> bool:
    return call.start is not None and not call.has(*_OWN_BUILD)


def _value(words: Sequence[str], *options: str) -> str | None:
    found = None
    for word, following in zip(words, [*words[1:], None], strict=False):
        name, equals, value = word.partition("=")
        if name in options:
            found = value if equals else following
    return found


def _quoted(text: str) -> str:
    return '"' + re.sub(r'[\\"$]', r"\\\g<0>", text) + '"'
