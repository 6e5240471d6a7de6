"""The Test Anything Protocol, with the subtests and YAML blocks of `node --test`."""

import re
from dataclasses import dataclass, field, replace
from textwrap import dedent

from arena_ls.ecosystems.files import is_test_file
from arena_ls.ecosystems.reports.cases import (
    Case,
    Report,
    ReportError,
    ReportFormat,
    TestStatus,
)
from arena_ls.ecosystems.reports.paths import ReportPaths
from arena_ls.ecosystems.testing.catalog import runners

_POINT = re.compile(r"( *)(not )?ok\b *(\d+)? *(?:- )?(.*)")
_PLAN = re.compile(r"^1\.\.(\d{1,9})\b", re.MULTILINE)
_VERSION = re.compile(r"^TAP version \d+", re.MULTILINE)
_DIRECTIVE = re.compile(r"(?:^|(?<!\\)\s)#\s*(?:skip|todo)\S*\s*(.*)", re.IGNORECASE)
_ERROR = re.compile(r"^(?:error|message): (?:[|>]-?\n((?: .*\n|\n)+)|['\"`]?(.*?)['\"`]?$)", re.M)
_TAPE = re.compile(r"(?m)^TAP version 13\r?\n(# .*\n)+(not )?ok 1 (?!- )")
_UNNAMED = re.compile(
    r"should (not )?(be (\w+ly )?(equal|equivalent|truthy|falsy)|throw)|\(unnamed assert\)"
)


@dataclass
class _Point:
    indent: int
    status: TestStatus
    title: str
    notes: list[str]
    """The comments before it, which hold what a crashed file printed."""
    block: list[str] = field(default_factory=list)
    prose: list[str] = field(default_factory=list)
    """The indented lines after it, which Mocha writes in place of a block."""
    children: list["_Point"] = field(default_factory=list)


def holds_tap(text: str) -> bool:
    return bool(_VERSION.search(text) or _PLAN.search(text))


def parse_tap(text: str, paths: ReportPaths) -> Report:
    plans = _PLAN.findall(text)
    if len(plans) > 1 or len(_VERSION.findall(text)) > 1:
        raise ReportError("the output holds several TAP reports, and none can be trusted")
    points = _points(text)
    report = Report()
    # tape reports assertions, under a comment with the test's name. Most have one of a few titles.
    has_headings = _TAPE.search(text) and any(_UNNAMED.fullmatch(each.title) for each in points)
    heading: list[str] = []
    for point in points:
        heading = (point.notes[-1:] or heading) if has_headings else []
        _add(report, point, heading, paths)
    if re.search(r"^ *Bail out!", text, re.MULTILINE):
        report.problem = "the run bailed out"
    elif not plans:
        report.problem = "the TAP report has no plan, so the run was cut short"
    elif int(plans[0]) != len(points):
        report.problem = f"the TAP report plans {plans[0]} tests and holds {len(points)}"
    return report


def _points(text: str) -> list[_Point]:
    """Subtests come before their parent, and are indented further."""
    points: list[_Point] = []
    notes: list[str] = []
    block_end = None
    follows_point = False
    for number, line in enumerate(map(str.rstrip, text.split("\n")), start=1):
        found = None
        if block_end is not None:
            block_end = None if line == block_end else block_end
            points[-1].block += [line] if block_end else []
        elif follows_point and line.strip() == "---":
            block_end = line.replace("---", "...")
        elif found := _POINT.fullmatch(line):
            point = _point(found, notes, number)
            while points and points[-1].indent > point.indent:
                point.children.append(points.pop())
            point.children.reverse()
            points.append(point)
            notes = []
        elif line.startswith("# ") and not line.startswith("# Subtest"):
            notes.append(line[2:])
        elif points and re.match(r" +(?!1\.\.\d)[^ #]", line):
            points[-1].prose.append(line)
        follows_point = found is not None
    return points


def _point(found: re.Match[str], notes: list[str], line_number: int) -> _Point:
    indent, negated, number, description = found.groups()
    status: TestStatus = "failed" if negated else "passed"
    if directive := _DIRECTIVE.search(description):
        status, description = "skipped", description[: directive.start()]
    title = re.sub(r"\\([\\#])", r"\1", re.sub(r" # time=\S+$", "", description)).strip()
    return _Point(len(indent), status, title or f"test {number or line_number}", notes)


def _add(report: Report, point: _Point, parents: list[str], paths: ReportPaths) -> None:
    if not parents and not point.children and point.status != "skipped":
        output, passed = "\n".join(point.notes), point.status == "passed"
        for runner in runners():
            if file := runner.tap_file(point.title, output, paths, passed=passed):
                report.add(file)
                return
    chain = [*parents, point.title]
    for child in point.children:
        _add(report, child, chain, paths)
    block = dedent("\n".join(point.block)) + "\n"
    is_suite = re.search(r"^type: 'suite'$", block, re.MULTILINE)
    if is_suite and (point.status != "failed" or "'subtestsFailed'" in block):
        return
    case = Case(" ".join(chain), point.status, (" > ".join(chain), point.title))
    if point.status == "failed":
        case = _failure(case, block, point.prose, paths)
    report.add(case)


def _failure(case: Case, block: str, prose: list[str], paths: ReportPaths) -> Case:
    detail = block if block.strip() else dedent("\n".join(prose))
    error = _ERROR.search(block)
    message = (error[1] or error[2] or "") if error else "".join(prose[:1])
    # A stack may start in the source, and a test that seemed to live there would be unprotected.
    frames = paths.places(detail.partition("\nstack:")[2] + detail)
    file, line = next((place for place in frames if is_test_file(place[0])), (None, None))
    return replace(case, file=file, line=line, message=" ".join(message.split()), detail=detail)


TAP = ReportFormat(("tap",), holds_tap, parse_tap)
