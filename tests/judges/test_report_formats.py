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
