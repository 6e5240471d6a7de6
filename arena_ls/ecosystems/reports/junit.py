"""JUnit XML, as pytest, Maven, Gradle, Jest, Vitest and Node write it."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from xml.etree.ElementTree import Element, ParseError, fromstring

from arena_ls.ecosystems.reports.cases import (
    SEPARATOR,
    Case,
    Report,
    ReportError,
    TestStatus,
)
from arena_ls.ecosystems.reports.paths import ReportPaths
from arena_ls.ecosystems.testing.catalog import runners
from arena_ls.text.phrases import first_line

JUNIT_NAMES = ("junit", "pytest")
"""The values of a judge's `format` that ask for it."""

_START = re.compile(rb"<testsuites?[\s>/]")
_DECLARATION = re.compile(rb"<\?xml[^>]*\?>")
_CLASS_SOURCES = (".java", ".kt", ".scala", ".groovy")


def holds_junit(content: bytes) -> bool:
    return _START.search(content) is not None


def parse_junit(content: bytes, paths: ReportPaths) -> Report:
    root = junit_document(content)
    report = Report()
    class_file = _class_finder(paths)
    for suites, element in _cases(root, ()):
        report.add(_case(element, suites, paths, class_file))
    totals = (
        suite.get(key, "0") for suite in root.iter("testsuite") for key in ("errors", "failures")
    )
    if any(total.strip("0") for total in totals) and not report.having("failed"):
        report.problem = "the report counts failures that belong to no test"
    return report


def junit_document(content: bytes) -> Element:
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
    paths: ReportPaths,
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

    located = (runner.junit_location(group or title, paths) for runner in runners())
    if module := next(filter(None, located), None):
        path, classes = module
        parts = [*classes, title] if group else []
        name, file = SEPARATOR.join([path, *parts]), paths.path(path)
    else:
        # Node calls every class "test", and Maven names the suite after the class.
        owners = dict.fromkeys([*suites, group if group != "test" else ""])
        parts = [*filter(None, owners), *([] if title == group else [title])]
        name, file = (
            SEPARATOR.join(parts) or title,
            paths.path(element.get("file")) or class_file(group),
        )
    names = (f"{group}.{title}", f"{group}#{title}", f"{group}{SEPARATOR}{title}", title)
    cause = skip if fault is None else fault
    if cause is None:
        return Case(name, status, names, file)
    detail = cause.text or ""
    message = first_line(cause.get("message") or detail)
    return Case(name, status, names, file, paths.line_in(file, detail), message, detail)


def _class_finder(paths: ReportPaths) -> Callable[[str], str | None]:
    @cache
    def sources() -> list[str]:
        return [path for path in paths.files.names() if path.endswith(_CLASS_SOURCES)]

    @cache
    def class_file(name: str) -> str | None:
        if (path := paths.path(name)) and paths.files.is_file(path):
            return path
        stem = "/" + name.partition("$")[0].replace(".", "/")
        endings = tuple(stem + extension for extension in _CLASS_SOURCES)
        return next((path for path in sources() if f"/{path}".endswith(endings)), None)

    return class_file
