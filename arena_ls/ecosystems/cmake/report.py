"""CTest's JUnit XML, and the log of a build that failed."""

import re
from xml.etree.ElementTree import Element

from arena_ls.ecosystems.failures import telling_lines
from arena_ls.ecosystems.reports.cases import SEPARATOR, Case, Report
from arena_ls.ecosystems.reports.junit import junit_document
from arena_ls.ecosystems.reports.paths import ReportPaths

SUITE = "ctest"
"""Starts each test's id. Alone, it is the id of a failed build."""

_ERROR = re.compile(r"(?m)^(CMake Error.*(\n +\S.*)?|.*(: (fatal )?error|undefined reference).*)")


def read_report(junit: bytes | None, failed_build: str | None, paths: ReportPaths) -> Report:
    report = Report(built=[SUITE])
    error = None
    if failed_build is not None:
        found = _ERROR.search(failed_build)
        error = " ".join(found[0].split()) if found else "The build failed."
        file, line = next(paths.places(error), (None, None))
        detail = "\n".join(telling_lines(failed_build, 30))
        report.add(Case(SUITE, "failed", (), file, line, error, detail))
    for element in junit_document(junit).iter("testcase") if junit else ():
        # GoogleTest's stand-in for a program that it cannot list is gone once that is built.
        if not (error and re.search(r"_NOT_BUILT(-\w+)?$", element.get("name", ""))):
            report.add(_case(element, error))
    return report


def _case(element: Element, build_error: str | None) -> Case:
    title, status = element.get("name", ""), element.get("status")
    name, names = f"{SUITE}{SEPARATOR}{title}", (title,)
    skip = element.find("skipped")
    reason = "" if skip is None else skip.get("message", "")
    if status == "run":
        return Case(name, "passed", names)
    if status == "disabled" or reason.startswith("SKIP_"):
        return Case(name, "skipped", names)
    # CTest also reports as skipped a test whose program or fixture is missing.
    if skip is not None:
        return Case(name, "failed", names, message=f"It did not run: {build_error or reason}")
    output = element.findtext("system-out", "")
    lines = [line.strip() for line in output.splitlines() if line.strip()]
    telling = (line for line in lines if re.search(r"(?i):\d+\b.*(fail|error|assert)", line))
    message = next(telling, lines[-1] if lines else "")
    return Case(name, "failed", names, message=message, detail=output)
