"""JUnit XML, as pytest, Maven, Gradle, Jest, Vitest and Node write it."""

import re
import sys
from collections.abc import Callable, Iterator
from functools import cache
from xml.etree.ElementTree import Element, ParseError, fromstring

from arena_ls.ecosystems.reports.cases import (
    SEPARATOR,
    Case,
    Report,
    ReportError,
    TestStatus,
    passed_on_retry,
)
from arena_ls.ecosystems.reports.paths import ReportPaths
from arena_ls.ecosystems.testing.catalog import runners
from arena_ls.text.phrases import first_line

JUNIT_NAMES = ("junit", "pytest")
"""The values of a judge's `format` that ask for it."""

_START = re.compile(rb"<testsuites?[\s>/]")
_DECLARATION = re.compile(rb"<\?xml[^>]*\?>")
_ENCODING = re.compile(rb"""encoding=["'](?!(?i:utf-?16))([\w.-]+)""")
"""A report that is found in bytes is not UTF-16, whatever .NET declares."""
_REFERENCE = re.compile(r"&#(?:x([0-9a-fA-F]{1,8})|(\d{1,8}));")
_COLOUR = re.compile(r"\x1b\[[\d;?]*[A-Za-z]")
_FORBIDDEN = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_BUILD_REPORT = re.compile(r"/(test-results/[^/]+|(surefire|failsafe)-reports)/[^/]+$")
_FIXTURE_FOLDERS = frozenset(
    ("src", "tests", "resources", "test-classes", "fixtures", "testdata", "node_modules")
)
_CLASS_SOURCES = (".java", ".kt", ".scala", ".groovy")


def holds_junit(content: bytes) -> bool:
    return _START.search(content) is not None


def is_build_report(folder: str, name: str) -> bool:
    """Whether a file deep in the folder is where a build writes its results, and is no fixture."""
    is_fixture = not _FIXTURE_FOLDERS.isdisjoint(name.split("/"))
    return not is_fixture and _BUILD_REPORT.search(f"/{folder}/{name}") is not None


def parse_junit(content: bytes, paths: ReportPaths) -> Report:
    root = junit_document(content)
    class_file = _class_finder(paths)
    attempts = [_case(element, suites, paths, class_file) for suites, element in _cases(root, ())]
    report = Report(retried=passed_on_retry(attempts))
    for case in attempts:
        report.add(case)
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
        encoding = declaration and _ENCODING.search(declaration[0])
        text = body.decode(encoding[1].decode() if encoding else "utf-8", errors="replace")
        return fromstring(_well_formed(text))
    except (ParseError, LookupError, ValueError) as error:
        raise ReportError(f"the JUnit XML is broken, or is several documents ({error})") from None


def _well_formed(text: str) -> str:
    """Runners copy a test's output as it is, with colour codes and all that XML forbids."""

    def resolved(reference: re.Match[str]) -> str:
        code = int(reference[1], 16) if reference[1] else int(reference[2])
        is_forbidden = code <= sys.maxunicode and _FORBIDDEN.match(chr(code))
        return chr(code) if is_forbidden else reference[0]

    return _FORBIDDEN.sub("", _COLOUR.sub("", _REFERENCE.sub(resolved, text)))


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
