"""A runner that writes a report in each module, as Maven does, needs no change in the judges."""

from arena_ls.ecosystems.reports.cases import merged
from arena_ls.ecosystems.reports.junit import parse_junit
from arena_ls.ecosystems.testing import catalog, runner
from arena_ls.ecosystems.tools import Tools

REPORT = '<testsuite><testcase name="{}"/></testsuite>'


class PerModule(runner.TestRunner):
    programs = ("build.py",)
    title = "build.py"

    def request(self, call, run):
        return runner.ReportPlan(stale=self.reports(run.paths.files))

    def read(self, run):
        files = run.paths.files
        return merged([parse_junit(files.content(each), run.paths) for each in self.reports(files)])

    def reports(self, files):
        return [name for name in files.names() if name.endswith("/report.xml")]


def test_fresh_reports_are_merged_and_a_planted_one_is_not(testbed, monkeypatch):
    tools = (*catalog.all_tools(), Tools(runners=[PerModule()]))
    monkeypatch.setattr(catalog, "all_tools", lambda: tools)
    build = f"for m in 'ab': open(m + '/report.xml', 'w').write({REPORT!r}.format(m))"
    planted = {f"{module}/report.xml": REPORT.format("planted") for module in "abc"}
    testbed.write({"build.py": build, **planted})
    result = testbed.judge("test-result", command="python -S build.py")
    assert (result.verdict, result.tests) == ("passed", {"a": "passed", "b": "passed"})
