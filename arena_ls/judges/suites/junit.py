"""JUnit XML, as pytest, Maven, Gradle, Jest, Vitest and Node write it."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from xml.etree.ElementTree import Element, ParseError, fromstring

from arena_ls.judges.commands.report_paths import ReportPaths
from arena_ls.judges.commands.report_sources import ReportError
from arena_ls.judges.files.reading import is_file, list_files
from arena_ls.judges.suites.report import SEPARATOR, Case, Report
from arena_ls.results.records.evidence import TestStatus
from arena_ls.text.phrases import first_line

_START = re.compile(rb"<testsuites?[\s>/]")
_DECLARATION = re.compile(rb"<\?xml[^>]*\?>")
_CLASS_SOURCES = (".java", ".kt", ".scala", ".groovy")


def holds_junit(content: bytes) -> bool:
    return _START.search(content) is not None


def parse_junit(content: bytes, report_paths: ReportPaths) -> Report:
    root = _document(content)
    report = Report()
    class_file = _class_finder(report_paths)
    for suites, element in _cases(root, ()):
        report.add(_case(element, suites, report_paths, class_file))
    totals = (
        suite.get(key, "0") for suite in root.iter("testsuite") for key in ("errors", "failures")
    )
    if any(total.strip("0") for total in totals) and not report.having("failed"):
        report.problem = "the report counts failures that belong to no test"
    return report


def _document(content: bytes) -> Element:
    """What surrounds the report is dropped, and with it any DOCTYPE and its entities."""
    start = _START.search(content)
    if start is None:
        raise ReportError("it is not JUnit XML")
    declaration = _DECLARATION.search(content, 0, start.start())
    last = max(content.rfind(b"</testsuite"), content.rfind(b"<testsuite"))
    body = content[start.start() : content.find(b">", last) + 1]
    try:
        return fromstring((declaration[0] if declaration else b"") + body)
    except (ParseError, LookupError, ValueError) as error:
        raise ReportError(f"the JUnit XML is broken, or is several documents ({error})") from None


def _cases(element: Element, suites: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Element]]:
    if element.tag == "testsuite":
        suites = (*suites, element.get("name", ""))
    for child in element:
        if child.tag == "testcase":
            yield suites, child
        else:
            yield from _cases(child, suites)


def _case(
    element: Element,
    suites: tuple[str, ...],
    report_paths: ReportPaths,
    class_file: Callable[[str], str | None],
) -> Case:
    title, group = element.get("name", ""), element.get("classname", "")
    fault = next((child for child in element if child.tag in ("failure", "error")), None)
    skip = element.find("skipped")
    status: TestStatus = "passed"
    if fault is not None and (skip is None or skip.get("type") != "todo"):
        status = "failed"
    elif skip is not None or element.get("status") in ("notrun", "disabled", "skipped"):
        status = "skipped"

    if module := _python_module(group or title, report_paths):
        path, classes = module
        parts = [*classes, title] if group else []
        name, file = SEPARATOR.join([path, *parts]), report_paths.path(path)
    else:
        # Node calls every class "test", and Maven names the suite after the class.
        owners = dict.fromkeys([*suites, group if group != "test" else ""])
        parts = [*filter(None, owners), *([] if title == group else [title])]
        name, file = (
            SEPARATOR.join(parts) or title,
            report_paths.path(element.get("file")) or class_file(group),
        )
    names = (f"{group}.{title}", f"{group}#{title}", f"{group}{SEPARATOR}{title}", title)
    cause = skip if fault is None else fault
    if cause is None:
        return Case(name, status, names, file)
    detail = cause.text or ""
    message = first_line(cause.get("message") or detail)
    return Case(name, status, names, file, report_paths.line_in(file, detail), message, detail)


def _python_module(dotted: str, report_paths: ReportPaths) -> tuple[str, list[str]] | None:
    """pytest turns `tests/test_a.py::TestB` into `tests.test_a.TestB`. This turns it back."""
    parts = dotted.split(".")
    for length in range(len(parts), 0, -1) if re.fullmatch(r"[\w.-]+", dotted) else ():
        path = "/".join(parts[:length]) + ".py"
        if all(parts) and is_file(report_paths.folder / path):
            return path, parts[length:]
    return None


def _class_finder(report_paths: ReportPaths) -> Callable[[str], str | None]:
    @cache
    def sources() -> list[str]:
        return [path for path in list_files(report_paths.root) if path.endswith(_CLASS_SOURCES)]

    @cache
    def class_file(name: str) -> str | None:
        if (path := report_paths.path(name)) and is_file(report_paths.root / path):
            return path
        stem = "/" + name.partition("$")[0].replace(".", "/")
        endings = tuple(stem + extension for extension in _CLASS_SOURCES)
        return next((path for path in sources() if f"/{path}".endswith(endings)), None)

    return class_file
