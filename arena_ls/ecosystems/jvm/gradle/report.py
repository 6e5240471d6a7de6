"""What our init script records: each test's result, and each task that failed."""

from arena_ls.ecosystems.jvm.cases import ClassFiles, JvmTest, case_of, failed_module
from arena_ls.ecosystems.reports.cases import Case, Report, TestStatus, passed_on_retry
from arena_ls.ecosystems.reports.documents import json_lines
from arena_ls.ecosystems.reports.paths import ReportPaths

_STATUSES: dict[str, TestStatus] = {"SUCCESS": "passed", "FAILURE": "failed", "SKIPPED": "skipped"}
_FETCH_IN_SETUP = (
    "Gradle lacks something that it would download, and a judge has no network. Fetch it in "
    "`setupCommands`."
)


def read_results(text: str, paths: ReportPaths) -> Report:
    sources = ClassFiles(paths.files.names())
    cases: dict[tuple[str, str], list[Case]] = {}
    failures: dict[tuple[str, str], str] = {}
    for line in json_lines(text):
        event = {key: str(value) for key, value in line.items()}
        task = (paths.path(event.get("folder")) or ".", event.get("task", ""))
        if "failure" in event:
            failures[task] = event["failure"]
        else:
            test = JvmTest(task[0], event.get("owner", ""), event.get("title", ""))
            status = _STATUSES.get(event.get("result", ""), "failed")
            case = case_of(test, status, sources, trace=event.get("trace", ""))
            cases.setdefault(task, []).append(case)

    report = Report()
    for task, results in cases.items():
        # A task succeeds despite a failure only if a plugin ran the test again.
        retried = {} if task in failures else passed_on_retry(results)
        for case in results:
            if case.status != "failed" or case.id not in retried:
                report.add(case)
    if failures and not cases and all("offline mode" in each for each in failures.values()):
        report.remedy = _FETCH_IN_SETUP
    for task, output in failures.items():
        if not any(case.status == "failed" for case in cases.get(task, ())):
            report.add(failed_module(task[0], output, paths))
    return report
