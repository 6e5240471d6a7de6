"""Surefire's XML in every module, and the failures that Maven lists as it ends."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from xml.etree.ElementTree import Element

from arena_ls.ecosystems.jvm.cases import ClassFiles, JvmTest, case_of, failed_module, parse_id
from arena_ls.ecosystems.jvm.maven.pom import Pom
from arena_ls.ecosystems.reports.cases import Case, Report, TestStatus
from arena_ls.ecosystems.reports.junit import junit_document
from arena_ls.ecosystems.reports.paths import ReportPaths
from arena_ls.text.escapes import without_escapes

_ENDING = re.compile(r"\] BUILD (SUCCESS|FAILURE)\b")
_FAILURE = re.compile(
    r"\[ERROR\] Failed to execute goal (?:(\S+) \([^()\n]*\) )?on project ([^\s:]+): "
    r"((?s:.*?))(?:-> \[Help \d+\]|\Z)"
)
_OTHER_ERROR = re.compile(r"\[ERROR\] (.*\S)")
_RUNS_TESTS = re.compile(r"(surefire|failsafe)-plugin:")
_CONCERNS_TESTS = re.compile(r"(surefire|failsafe)-plugin:|:[\w-]*[tT]est[\w-]*$")
_NO_NETWORK = re.compile(r"offline mode|Could not transfer artifact")
_FETCH_IN_SETUP = (
    "Maven lacks something that it would download, and a judge has no network. Fetch it in "
    "`setupCommands`. Surefire fetches its provider only when it looks for tests, as "
    "`mvn test '-Dtest=*#none' -Dsurefire.failIfNoSpecifiedTests=false` makes it do."
)


def report_files(modules: Mapping[str, Pom], names: Iterable[str]) -> dict[str, str]:
    """Each report, with its module. A fixture is not among them, wherever it is copied to."""
    builds = {"target", *_declared(modules, "build/directory")}
    folders = {f"{build}/{name}-reports" for build in builds for name in ("surefire", "failsafe")}
    for folder in _declared(modules, ".//configuration/reportsDirectory"):
        folders |= {folder.replace("${project.build.directory}", build) for build in builds}
    owners = {
        posixpath.normpath(f"{module}/{folder}"): module for module in modules for folder in folders
    }
    found = {}
    for name in names:
        folder, _, file = name.rpartition("/")
        if file.startswith("TEST-") and file.endswith(".xml"):
            # TestNG repeats every result in `junitreports`.
            around = "" if folder.endswith("/junitreports") else posixpath.dirname(folder)
            if owner := owners.get(folder) or owners.get(around):
                found[name] = owner
    return found


def read_build(modules: Mapping[str, Pom], output: str, paths: ReportPaths) -> Report | None:
    names = paths.files.names()
    sources, report = ClassFiles(names), Report(status_hides_failures=True)
    # Tests may print anything, so only what follows Maven's last word on the build is read.
    *earlier, ending = _ENDING.split(without_escapes(output).replace("\r\n", "\n"))
    folders = {pom.artifact: folder for folder, pom in modules.items()}
    failures = [
        (goal, folders.get(artifact, artifact), re.sub(r"(?m)^.*?\[ERROR\] ?", "", text).strip())
        for goal, artifact, text in _FAILURE.findall(ending)
    ]
    unbuilt = {module for goal, module, _ in failures if not _CONCERNS_TESTS.search(goal)}
    doubtful = _dependents(unbuilt, modules)
    for name, module in report_files(modules, names).items():
        if module not in doubtful:
            for case in _cases(junit_document(paths.files.content(name)), module, sources):
                report.add(case)
    if failures and not report.cases and all(_NO_NETWORK.search(text) for *_, text in failures):
        report.remedy = _FETCH_IN_SETUP
    with_failures = {parse_id(case.id).module for case in report.having("failed")}
    for goal, module, text in failures:
        if not (_RUNS_TESTS.search(goal) and module in with_failures):
            report.add(failed_module(module, text, paths))
    # With --quiet, or a POM that cannot be read, there is no last word.
    has_failed = earlier[-1] == "FAILURE" if earlier else "-> [Help 1]" in ending
    if has_failed and not failures:
        error = _OTHER_ERROR.search(ending)
        report.problem = f"the build failed: {error[1]}" if error else "the build failed"
        report.remedy = _FETCH_IN_SETUP if _NO_NETWORK.search(ending) else None
    return report if report.cases or report.problem or earlier else None


def _declared(modules: Mapping[str, Pom], path: str) -> set[str]:
    texts = (text for pom in modules.values() for text in pom.texts(path))
    return {re.sub(r"^\$\{(project\.)?basedir\}/", "", text) for text in texts}


def _dependents(unbuilt: set[str], modules: Mapping[str, Pom]) -> set[str]:
    """Their tests may have run against a copy of the module that was installed earlier."""
    found: set[str] = set()
    pending = [module for module in unbuilt if module in modules]
    while pending:
        artifact = modules[pending.pop()].artifact
        for folder, pom in modules.items():
            if folder not in found and artifact in pom.texts("dependencies/*/artifactId"):
                found.add(folder)
                pending.append(folder)
    return found


def _cases(suite: Element, module: str, sources: ClassFiles) -> Iterator[Case]:
    """A test that passed when it was rerun has only a `flakyFailure`, and counts as passed."""
    for element in suite.iter("testcase"):
        owner = element.get("classname") or suite.get("name", "")
        test = JvmTest(module, owner, element.get("name", ""))
        fault = next((child for child in element if child.tag in ("failure", "error")), None)
        cause = element.find("skipped") if fault is None else fault
        if cause is None:
            yield case_of(test, "passed", sources)
        else:
            status: TestStatus = "skipped" if fault is None else "failed"
            yield case_of(test, status, sources, cause.get("message", ""), cause.text or "")
