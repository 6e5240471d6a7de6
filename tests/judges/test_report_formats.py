import json

import pytest

from tests.support.judging import places
from tests.support.samples.real_reports import FIXTURES, SAMPLES, check

PASSING_JEST = json.dumps({"numTotalTests": 1, "numPassedTests": 1, "success": True})
PASSING_JUNIT = '<testsuite name="s"><testcase name="a"/></testsuite>'
PASSING_TAP = "TAP version 13\nok 1 - a\n1..1\n"


@pytest.mark.parametrize("name", SAMPLES)
def test_captured_output_of_the_real_tool(testbed, name):
    sample = SAMPLES[name]
    text = (FIXTURES / name).read_text(encoding="utf-8").replace("/workspace", str(testbed.root))
    command = testbed.write(sample.project).printing(f"> npm banner\n\n{text}\nDone.\n", 1)
    result = testbed.judge("lint-check" if sample.lint else "test-result", command=command)
    check(result, sample)
    assert str(testbed.root) not in result.model_dump_json()
    assert "\\u001b" not in result.model_dump_json()


@pytest.mark.parametrize(
    "output", [PASSING_JEST, PASSING_JUNIT, PASSING_TAP, "\ufeff1..1\r\nok 1\r\n"]
)
def test_a_passing_report_passes_only_with_status_0(testbed, output):
    assert testbed.judge("test-result", command=testbed.printing(output)).verdict == "passed"
    result = testbed.judge("test-result", command=testbed.printing(output, 1))
    assert (result.verdict, result.remedy) == ("failed", None)
    assert "names no failure" in result.message


@pytest.mark.parametrize(
    ("output", "found"),
    [
        ("tests/test_a.py::test_a PASSED\n", "left none"),
        (f"{PASSING_JEST}\n{PASSING_JEST}", "2 reports"),
        (f"{PASSING_JEST}\n{PASSING_TAP}", "both jest and tap"),
        (PASSING_TAP * 2, "several TAP reports"),
        (PASSING_JUNIT * 2, "several documents"),
        ("TAP version 13\nok 1 - a\n", "no plan"),
        ("1..2\nok 1 - a\n", "plans 2 tests and holds 1"),
        ("1..1\nok 1 - a\nBail out! no database\n", "bailed out"),
        ("1..1\nnot ok 1 - a\n", "status 0 although a test failed"),
        ("1..1\nok 1 - a # SKIP\n", "were skipped"),
        ("1..0\n", "holds none"),
        ('<testsuite errors="1"><testcase name="a"/></testsuite>', "belong to no test"),
        ('<!DOCTYPE x [<!ENTITY a "b">]>\n<testsuite><testcase name="&a;"/></testsuite>', "broken"),
        ('{"numTotalTests": 2, "numPassedTests": 1}', "do not add up"),
        ('{"numTotalTests": 1, "numPassedTests": 1, "success": false}', "says that the run failed"),
        ('{"numTotalTests": 1, "testResults": [7]}', "evidence that can be read"),
        ('{"Action":"run","Package":"p","Test":"TestA"}\n', "never ended"),
    ],
)
def test_doubtful_output_fails(testbed, output, found):
    result = testbed.judge("test-result", command=testbed.printing(output))
    assert result.verdict == "failed"
    assert found in result.message


def test_pass_on_no_tests_needs_a_report(testbed):
    def verdict(output, status):
        command = testbed.printing(output, status)
        return testbed.judge("test-result", command=command, passOnNoTests=True).verdict

    assert verdict('{"numTotalTests": 0, "success": false}', 1) == "passed"
    assert verdict('{"numTotalTests": 0}', 139) == "failed"
    assert verdict("", 0) == "failed"


def test_a_planted_report_is_removed_first(testbed):
    testbed.write({"out/report.xml": PASSING_JUNIT})
    result = testbed.judge("test-result", command=testbed.printing(""), reportFile="out/report.xml")
    assert result.verdict == "failed"
    assert "out/report.xml" in result.remedy


@pytest.mark.posix
def test_a_report_behind_a_link_is_neither_read_nor_removed(testbed, tmp_path):
    (tmp_path / "report.xml").write_text(PASSING_JUNIT, encoding="utf-8")
    (testbed.root / "out").symlink_to(tmp_path)
    result = testbed.judge("test-result", command=testbed.printing(""), reportFile="out/report.xml")
    assert "leads outside" in result.message
    assert (tmp_path / "report.xml").exists()


def test_a_folder_of_junit_files(testbed):
    report = (
        '<testsuite name="shop.CartTest">'
        '<testcase classname="shop.CartTest" name="adds"/></testsuite>'
    )
    testbed.write(
        {
            "src/test/java/shop/CartTest.java": "",
            "out/stale.xml": PASSING_JUNIT,
            "out/pom.xml": "<project/>",
            "run.py": f"open('out/TEST-cart.xml', 'w').write({report!r})",
        }
    )
    result = testbed.judge("test-result", command="python -S run.py", reportFile="out")
    assert result.verdict == "passed"
    assert result.test_files == {"shop.CartTest::adds": "src/test/java/shop/CartTest.java"}
    assert (testbed.root / "out/pom.xml").exists()


@pytest.mark.parametrize(
    ("output", "status", "remedy"),
    [
        ("Ran 3 tests in 0.1s\nFAILED", 1, "ARENA_UNITTEST_REPORT"),
        ("Tests:       1 failed, 1 total", 1, "--json"),
        ("--- FAIL: TestA (0.00s)", 1, "-json"),
        ("all good", 0, "reportFile"),
        ("src/a.ts(3,1): error TS2304: Cannot find name 'add'.", 2, None),
    ],
)
def test_a_missing_report_has_a_remedy_only_if_tests_ran(testbed, output, status, remedy):
    result = testbed.judge("test-result", command=testbed.printing(output, status))
    assert result.verdict == "failed"
    assert remedy in result.remedy if remedy else result.remedy is None


def test_warnings_are_held_against_the_limit(testbed):
    command = testbed.printing('[{"errorCount": 0, "warningCount": 2}]')
    assert testbed.judge("lint-check", command=command, maxWarnings=2).verdict == "passed"
    result = testbed.judge("lint-check", command=command, maxWarnings=1)
    assert result.message == (
        "Expected no errors and at most 1 warning, but found 0 errors and 2 warnings."
    )


@pytest.mark.parametrize(
    ("output", "status", "fields"),
    [
        ("[]", 2, {}),
        ("", 0, {}),
        ("[]\n[]", 0, {}),
        ('["a"]', 0, {}),
        ('{"diagnostics": []}', 0, {"format": "eslint"}),
    ],
)
def test_a_doubtful_lint_run_fails_and_has_no_counts(testbed, output, status, fields):
    result = testbed.judge("lint-check", command=testbed.printing(output, status), **fields)
    assert (result.verdict, result.lint) == ("failed", None)


def test_sarif_levels_and_suppressions(testbed):
    results = [
        {"ruleId": "strict"},
        {"ruleId": "other"},
        {"level": "note"},
        {"level": "error", "suppressions": [{"kind": "inSource"}]},
    ]
    rules = [{"id": "strict", "defaultConfiguration": {"level": "error"}}]
    report = {"runs": [{"tool": {"driver": {"rules": rules}}, "results": results}]}
    lint = testbed.judge("lint-check", command=testbed.printing(json.dumps(report))).lint
    assert (lint.errors, lint.warnings) == (1, 1)


def test_biome_1_gives_offsets_and_lists_only_some_findings(testbed):
    location = {"path": {"file": "a.js"}, "span": [5, 9], "sourceCode": "é;\n debugger"}
    report = {
        "summary": {"errors": 30},
        "diagnostics": [{"severity": "error", "location": location}],
    }
    result = testbed.judge("lint-check", command=testbed.printing(json.dumps(report), 1))
    assert (result.lint.errors, places(result)) == (30, {("a.js", 2)})


def writing(testbed, files, status=0):
    """A command that writes these reports."""
    testbed.write({f"made/{name}.txt": content for name, content in files.items()})
    program = f"""\
import os
for name in {list(files)!r}:
    os.renames(f"made/{{name}}.txt", name)
raise SystemExit({status})
"""
    testbed.write({"run.py": program})
    return "python -S run.py"


@pytest.mark.parametrize(
    "content",
    [
        b'<testsuite><testcase name="\x1b[32m\xc3\xa9\x1b[0m"/></testsuite>',
        b'<testsuite><testcase name="&#27;[1m&#233;&#x1B;[0m&#0;"/></testsuite>',
        b'<testsuite><testcase name="\xc3\xa9"><![CDATA[\x00\x07\xff]]></testcase></testsuite>',
        b'<?xml version="1.0" encoding="latin-1"?><testsuite><testcase name="\xe9"/></testsuite>',
        '<?xml version="1.0" encoding="UTF-16"?><testsuite><testcase name="é"/></testsuite>'.encode(
            "utf-16"
        ),
    ],
    ids=["colour", "escaped colour", "binary output", "latin-1", "utf-16"],
)
def test_junit_as_runners_really_write_it(testbed, content):
    command = writing(testbed, {"out.xml": content})
    result = testbed.judge("test-result", command=command, reportFile="out.xml")
    assert (result.verdict, result.tests) == ("passed", {"é": "passed"})


def junit_attempts(results):
    ends = {"p": "", "f": "<failure/>", "s": "<skipped/>"}
    cases = "".join(f'<testcase name="a">{ends[each]}</testcase>' for each in results)
    return f'<testsuite failures="1">{cases}</testsuite>'


def go_events(*events):
    keys = ("Action", "Test", "Output")
    lines = ({**dict(zip(keys, each, strict=False)), "Package": "m"} for each in events)
    return "".join(f"{json.dumps(line)}\n" for line in lines)


def go_attempts(results):
    return go_events(*(({"p": "pass", "f": "fail", "s": "skip"}[r], "TestA") for r in results))


@pytest.mark.parametrize("report", [junit_attempts, go_attempts])
@pytest.mark.parametrize(
    ("results", "status", "found"),
    [
        ("ffp", 0, "passed"),
        ("fp", 1, "failed"),
        ("pf", 0, "failed"),
        ("fpf", 0, "failed"),
        ("fs", 0, "failed"),
    ],
)
def test_only_a_later_pass_with_status_0_is_a_retry(testbed, report, results, status, found):
    result = testbed.judge("test-result", command=testbed.printing(report(results), status))
    assert (result.verdict, *result.tests.values()) == (found, found)


def test_a_pass_in_another_junit_file_is_no_retry(testbed):
    files = {"out/a.xml": junit_attempts("fp"), "out/b.xml": junit_attempts("f")}
    result = testbed.judge("test-result", command=writing(testbed, files), reportFile="out")
    assert result.tests == {"a": "failed"}


def test_the_reports_of_every_module_are_read_and_fixtures_are_spared(testbed):
    fixture = "core/src/test/resources/surefire-reports/TEST-old.xml"
    stale = "gone/target/surefire-reports/TEST-old.xml"
    testbed.write(dict.fromkeys([fixture, stale, "docs/sample.xml"], junit_attempts("f")))
    files = {
        "core/target/surefire-reports/TEST-a.xml": PASSING_JUNIT,
        "app/build/test-results/test/TEST-b.xml": PASSING_JUNIT.replace('"a"', '"b"'),
    }
    result = testbed.judge("test-result", command=writing(testbed, files), reportFile=".")
    assert result.tests == {"s::a": "passed", "s::b": "passed"}
    assert (testbed.root / fixture).exists()
    assert (testbed.root / "docs/sample.xml").exists()


@pytest.mark.parametrize(
    ("events", "tests"),
    [
        ([("output", "", "\tm\t\tcoverage: 0.0% of statements\n"), ("pass",)], {}),
        ([("output", "", "ok  \tm\t0.1s\tcoverage: 0.0%\n"), ("pass",)], {"m": "failed"}),
        ([("run", "BenchmarkA"), ("pass",)], {"m::BenchmarkA": "passed"}),
        ([("run", "BenchmarkA"), ("fail",)], {"m::BenchmarkA": "failed"}),
    ],
    ids=["no test is compiled", "an early exit", "a benchmark", "a benchmark that crashes"],
)
def test_what_go_reports_without_a_result(testbed, events, tests):
    testbed.write({"go.mod": "module m\n", "a_test.go": "func TestA(t *testing.T) {}\n"})
    assert testbed.judge("test-result", command=testbed.printing(go_events(*events))).tests == tests


@pytest.mark.parametrize(
    ("result", "counts"),
    [
        ({"ruleId": "strict"}, (1, 0)),
        ({"rule": {"id": "strict"}}, (1, 0)),
        ({"rule": {"index": 1, "toolComponent": {"index": 0}}}, (1, 0)),
        ({"rule": {"index": 1, "toolComponent": {"name": "queries"}}}, (1, 0)),
        ({"ruleIndex": 0}, (1, 0)),
        ({"ruleIndex": 0, "rule": {"toolComponent": {"index": 0}}}, (0, 1)),
        ({"ruleId": "mild", "ruleIndex": -1}, (0, 1)),
        ({"level": "error", "baselineState": "absent"}, (0, 0)),
        ({"level": "error", "baselineState": "unchanged"}, (1, 0)),
    ],
)
def test_a_sarif_result_finds_its_rule_however_it_names_it(testbed, result, counts):
    error = {"defaultConfiguration": {"level": "error"}}
    extension = {"name": "queries", "rules": [{"id": "mild"}, {"id": "strict", **error}]}
    tool = {"driver": {"rules": [{"id": "own", **error}]}, "extensions": [extension]}
    report = {"runs": [{"tool": tool, "results": [result]}]}
    lint = testbed.judge("lint-check", command=testbed.printing(json.dumps(report))).lint
    assert (lint.errors, lint.warnings) == counts


@pytest.mark.parametrize(
    ("title", "ids"),
    [
        (
            "should be strictly equal",
            ["adds should be strictly equal", "cuts should be strictly equal"],
        ),
        ("is right", ["is right"]),
    ],
)
def test_the_assertions_of_tape_are_told_apart_by_their_tests(testbed, title, ids):
    points = f"# adds\nok 1 {title}\nok 2 {title}\n# cuts\nnot ok 3 {title}\n"
    output = f"TAP version 13\n{points}\n1..3\n# tests 3\n# pass  2\n# fail  1\n"
    tests = testbed.judge("test-result", command=testbed.printing(output, 1)).tests
    assert (list(tests), tests[ids[-1]]) == (ids, "failed")
