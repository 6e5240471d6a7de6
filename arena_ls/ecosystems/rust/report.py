"""Reads a run of `cargo test`: Cargo's messages, each binary's log, and rustdoc's output."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from arena_ls.ecosystems.reports.cases import SEPARATOR, Case, Report, TestStatus
from arena_ls.ecosystems.reports.documents import json_lines
from arena_ls.ecosystems.reports.paths import Files, ReportPaths
from arena_ls.text.escapes import without_escapes

_BUILD_END = re.compile(r'^\{"reason":"build-finished".*', re.MULTILINE)
_LISTED = re.compile(r"^(\S+): (?:test|bench|benchmark)$", re.MULTILINE)
_LOGGED = re.compile(r"^(ok|ignored|failed)(?::.*)? (\S+)$", re.MULTILINE)
_FAILURE = re.compile(r"(?ms)^---- ([^\n]+) stdout ----\n(.*?)(?=^---- |^failures:$|\Z)")
_DOCTEST = re.compile(
    r"^test ((\S.*?) - (.*?) ?\(line (\d{1,9})\))[ a-z-]* \.\.\. (ok|FAILED|ignored)", re.MULTILINE
)
_STATUSES: dict[str, TestStatus] = {"ok": "passed", "ignored": "skipped"}
_CRASH = re.compile(r"^(fatal runtime error|memory allocation of).*", re.MULTILINE)
_LAST_LINES = 30


def is_doctest(test: str) -> bool:
    return re.search(r"\(doctest( \d+)?\)$", test) is not None


def parse_cargo(stdout: str, logs: Files, paths: ReportPaths) -> Report | None:
    """None if Cargo stopped before it built anything."""
    built = _BUILD_END.search(stdout)
    if built is None:
        return None
    report = Report()
    for message in json_lines(stdout[: built.start()]):
        if message.get("reason") == "compiler-message":
            cases = _build_errors(message, paths)
        elif message.get("reason") == "compiler-artifact" and message.get("executable"):
            cases = _binary(message, logs, paths)
        else:
            continue
        for case in cases:
            report.add(case)
    for case in _doctests(without_escapes(stdout[built.end() :]), paths):
        report.add(case)
    return report


def _root_of(message: dict[str, Any], paths: ReportPaths) -> str:
    """A binary goes by its first source file, since names repeat across packages and kinds."""
    target = message.get("target", {})
    return paths.path(target.get("src_path")) or str(target.get("name"))


def _build_errors(message: dict[str, Any], paths: ReportPaths) -> Iterator[Case]:
    error = message.get("message", {})
    if error.get("level") != "error":
        return
    spans = [span for span in error.get("spans", []) if span.get("is_primary")]
    file, line = next(filter(None, (_place(span, paths) for span in spans)), (None, None))
    summary = f"It does not compile: {error.get('message')}"
    detail = without_escapes(error.get("rendered") or "")
    yield Case(_root_of(message, paths), "failed", (), file, line, summary, detail)


def _place(span: dict[str, Any] | None, paths: ReportPaths) -> tuple[str, int] | None:
    """For an error inside another crate's macro, where the project uses it."""
    while span:
        if file := _project_file(span["file_name"], paths):
            return file, span["line_start"]
        span = (span.get("expansion") or {}).get("span")
    return None


def _project_file(name: str, paths: ReportPaths) -> str | None:
    """The compiler's paths start at Cargo's workspace, which may be above the command's folder."""
    for folder in (paths.folder, *paths.folder.parents):
        file = paths.starting_at(str(folder)).path(name)
        if file and paths.files.is_file(file):
            return file
    return None


def _binary(artifact: dict[str, Any], logs: Files, paths: ReportPaths) -> Iterator[Case]:
    stem = re.split(r"[/\\]", artifact["executable"])[-1]
    if not logs.is_file(f"{stem}.out"):
        return
    root, output = _root_of(artifact, paths), without_escapes(logs.source(f"{stem}.out"))
    succeeded = logs.source(f"{stem}.status").strip() == "0"
    ending = "\n".join(output.splitlines()[-_LAST_LINES:])
    if not logs.is_file(f"{stem}.list"):
        status: TestStatus = "passed" if succeeded else "failed"
        whole = Case(f"{root}{SEPARATOR}main", status, ("main",), root)
        yield whole if succeeded else replace(whole, message="It failed.", detail=ending)
        return
    logged = {name: word for word, name in _LOGGED.findall(logs.source(f"{stem}.log"))}
    failures = dict(_FAILURE.findall(output))
    crash = _CRASH.search(output)
    has_failure = False
    for name in _LISTED.findall(logs.source(f"{stem}.list")):
        names = (name, name.rpartition("::")[2])
        status = _STATUSES.get(logged.get(name, ""), "failed")
        case = Case(f"{root}{SEPARATOR}{name}", status, names, _file_of(root, name, paths))
        if status != "failed":
            yield case
        elif name in failures or name in logged:
            yield _explained(case, failures.get(name, ""), paths)
        else:
            cause = f": {crash[0]}" if crash else "."
            yield replace(case, message=f"Its process ended before it did{cause}", detail=ending)
        has_failure = has_failure or status == "failed"
    if not succeeded and not has_failure:
        yield Case(root, "failed", (), root, None, "The binary failed, but no test did.", ending)


def _file_of(root: str, test: str, paths: ReportPaths) -> str:
    """The file of the innermost of the test's modules that has its own."""
    modules = test.replace("r#", "").split("::")[:-1]
    for length in range(len(modules), 0, -1):
        stem = posixpath.join(posixpath.dirname(root), *modules[:length])
        for file in (f"{stem}.rs", f"{stem}/mod.rs"):
            if paths.files.is_file(file):
                return file
    return root


def _explained(case: Case, printed: str, paths: ReportPaths) -> Case:
    places = re.findall(r"(\S{1,400}\.rs):(\d{1,9}):\d", printed[:20_000])
    own = (int(line) for name, line in places if _project_file(name, paths) == case.file)
    cause = re.search(
        r"(?m)panicked at (?:\S+:\n)?(.+)|^(error.+|Error: .+|note: test .+)", printed
    )
    message = (cause[1] or cause[2]) if cause else "It failed."
    return replace(case, line=case.line or next(own, None), message=message, detail=printed.strip())


def _doctests(output: str, paths: ReportPaths) -> Iterator[Case]:
    """A patch moves lines, so an item's examples are numbered instead."""
    failures = dict(_FAILURE.findall(output))
    results = _DOCTEST.findall(_FAILURE.sub("", output))
    numbers: dict[str, int] = {}
    seen: Counter[tuple[str, str]] = Counter()
    for title, name, item, line, word in sorted(results, key=lambda result: int(result[3])):
        if title not in numbers:
            seen[name, item] += 1
            numbers[title] = seen[name, item]
        file = _project_file(name, paths)
        number = f" {numbers[title]}" if numbers[title] > 1 else ""
        label = f"{item} (doctest{number})".lstrip()
        status = _STATUSES.get(word, "failed")
        case = Case(f"{file or name}{SEPARATOR}{label}", status, (label,), file, int(line))
        yield _explained(case, failures.get(title, ""), paths) if status == "failed" else case
