"""Maven and Gradle, without a JDK. tests/e2e/scaffold/test_jvm.py runs the real ones."""

import json
import shlex
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

from arena_ls.ecosystems.files import is_test_file
from arena_ls.ecosystems.jvm.gradle.report import read_results
from arena_ls.ecosystems.jvm.jdks import jdks_for, language_levels, toolchains
from arena_ls.ecosystems.jvm.maven.downloads import shared_downloads
from arena_ls.ecosystems.jvm.maven.runner import Maven
from arena_ls.ecosystems.reports.paths import ReportPaths
from arena_ls.judges.files.reading import UntrustedFiles
from arena_ls.runner.protection.runner_config import RunnerConfig
from arena_ls.scaffold.detection import owners
from arena_ls.scaffold.tree import tree_of
from tests.support import judging
from tests.support.repositories import write

TEST = "core/src/test/java/a/CalcTest.java"
BUILD = {
    "pom.xml": b"\xef\xbb\xbf<?xml version='1.0'?>\r\n<project xmlns='urn:pom'>"
    b"<name>J&oslash;</name><modules><module>core</module><module>app/</module></modules></project>",
    "core/pom.xml": "<project><artifactId>the-core</artifactId></project>",
    "app/pom.xml": "<project><artifactId>app</artifactId><dependencies><dependency>"
    "<artifactId>the-core</artifactId></dependency></dependencies></project>",
    "core/src/main/java/a/Calc.java": "",
    TEST: "",
}
SUCCESS = "[INFO] BUILD SUCCESS\n"
FAILURE = """[INFO] BUILD FAILURE
[ERROR] Failed to execute goal org.apache.maven.plugins:maven-{} (default) on project the-core: {}
[ERROR] -> [Help 1]
[INFO] Build failures were ignored.
"""


def host(*installed):
    return SimpleNamespace(
        has=lambda _: True,
        version=lambda _: "17.0.15",
        installed_versions=lambda _: ["17.0.15", *installed],
        can_provide=lambda _, version: version in installed,
    )


def report(module, *cases):
    listed = "".join(f'<testcase classname="a.CalcTest" {case}</testcase>' for case in cases)
    return {f"{module}/target/surefire-reports/TEST-a.xml": f"<testsuite>{listed}</testsuite>"}


@pytest.fixture
def testbed(tmp_path, monkeypatch):
    return judging.Testbed(tmp_path, monkeypatch).write(BUILD)


def judged(testbed, output, reports, **lists):
    """By a wrapper that does what Maven does under --fail-never."""
    lines = [
        f"mkdir -p {path.rpartition('/')[0]}; echo {shlex.quote(text)} > {path}"
        for path, text in reports.items()
    ]
    testbed.write({"mvnw": "\n".join(["#!/bin/sh", *lines, f"echo {shlex.quote(output)}"])})
    (testbed.root / "mvnw").chmod(0o755)
    if lists:
        return testbed.judge("patch-validation", testSuite="./mvnw test", **lists)
    return testbed.judge("test-result", command="./mvnw test")


def test_maven_reports_are_fresh_and_by_module_and_fixtures_are_spared(testbed):
    fixture = {
        **report("core/src/test/resources/p", 'name="fixture">'),
        "pom.xml": BUILD["pom.xml"],
    }
    testbed.write({**fixture, **report(".", 'name="stale">')})
    core = report(
        "core",
        'name="rerun"><flakyFailure/>',
        'name="row[a.Row@1b6d3586]">',
        'name="adds"><failure message="3">at a.CalcTest.adds(CalcTest.java:7)</failure>',
    )
    output = FAILURE.format("surefire-plugin:3.2.5:test", "There are test failures.")
    result = judged(testbed, output, core | report("app", 'name="adds">'))
    assert result.tests == {
        "core::a.CalcTest::rerun": "passed",
        "core::a.CalcTest::row[a.Row]": "passed",
        "core::a.CalcTest::adds": "failed",
        "app::a.CalcTest::adds": "passed",
    }
    assert "1 of 4 failed" in result.message
    assert judging.places(result) == {(TEST, 7)}
    assert all((testbed.root / path).exists() for path in fixture)


@pytest.mark.parametrize(
    ("goal", "others"), [("testCompile", {"app::a.CalcTest::adds": "passed"}), ("compile", {})]
)
def test_a_module_that_does_not_compile_fails_with_the_error(testbed, goal, others):
    error = f"Compilation failure\n[ERROR] {testbed.root / TEST}:[3,78] cannot find symbol"
    output = FAILURE.format(f"compiler-plugin:3.1:{goal}", error)
    result = judged(testbed, output, report("app", 'name="adds">'))
    assert (result.verdict, result.tests) == ("failed", {"core": "failed", **others})
    assert "cannot find symbol" in result.message
    assert judging.places(result) == {(TEST, 3)}


@pytest.mark.parametrize(
    ("output", "verdict"),
    [
        (FAILURE.format("surefire-plugin:3.2.5:test", "The forked VM terminated"), "failed"),
        ("[INFO] BUILD FAILURE\n[ERROR] Java heap space", "failed"),
        (FAILURE.format("compiler-plugin:3.1:compile", "Printed by a test") + SUCCESS, "passed"),
    ],
)
def test_how_the_build_ended_counts_although_maven_exits_with_0(testbed, output, verdict):
    assert judged(testbed, output, report("core", 'name="adds">')).verdict == verdict


def test_a_provider_that_setup_did_not_fetch_gets_advice(testbed):
    output = FAILURE.format("surefire-plugin:3.2.5:test", "Cannot access central in offline mode")
    assert "`setupCommands`" in judged(testbed, output, {}).remedy


def test_a_test_that_an_edit_to_the_pom_switches_off_fails(testbed):
    both = report("core", 'name="adds">') | report("app", 'name="adds">')
    before = judged(testbed, SUCCESS, both)
    testbed.given(baseline=[before], is_protected=is_test_file)
    after = judged(testbed, SUCCESS, report("app", 'name="adds">'))
    assert (before.verdict, after.tests["core::a.CalcTest::adds"]) == ("passed", "failed")


def test_so_does_one_that_did_not_compile_before_and_is_listed_by_a_glob(testbed):
    lists = {"failToPassTests": ["core::*"], "minFailToPassTests": 2}
    broken = FAILURE.format("compiler-plugin:3.1:testCompile", "Compilation failure")
    testbed.given(baseline=[judged(testbed, broken, {}, **lists)])
    both = judged(testbed, SUCCESS, report("core", 'name="easy">', 'name="hard">'), **lists)
    one = judged(testbed, SUCCESS, report("core", 'name="easy">'), **lists)
    assert (both.verdict, one.verdict, one.tests["core::*"]) == ("passed", "failed", "failed")
    assert "Only 1 of the 2 tests" in one.message


def test_a_module_is_built_from_the_top_and_skipping_keeps_the_poms_excludes(tmp_path):
    plugins = """<project><build><plugins>
        <plugin><artifactId>maven-enforcer-plugin</artifactId></plugin>
        <plugin><artifactId>maven-surefire-plugin</artifactId><version>${v}</version>
          <configuration><excludes><exclude>**/Slow*.java</exclude><exclude>**/Calc*</exclude>
          </excludes></configuration></plugin>
        </plugins></build><properties><v>2.22.2</v></properties></project>"""
    with tree_of(write(tmp_path, {**BUILD, "core/pom.xml": plugins})) as tree:
        tests = owners(tree, [TEST])[0].recipes(tree, host())[0].tests
    assert (tests.cwd, tests.command) == ("", "mvn -B -o clean test -Denforcer.skip")
    only = Maven().only(tests, [TEST]).command
    assert only.startswith(f"{tests.command} -pl core -am -Dtest=a.CalcTest ")
    known = ["core::a.CalcTest::row[1]", "core::a.CalcTest::rows", "app::a.Checks::x"]
    narrower, gone = Maven().skip(tests, ["core::a.CalcTest::row[0]", "app"], [], known)
    assert "-Dtest=*Test,a.Checks,!**/Slow*.java,!a.CalcTest#row+row[*]" in shlex.split(
        narrower.command
    )
    assert gone == {known[0]}


@pytest.mark.parametrize(
    ("level", "year", "installed", "wanted"),
    [
        ("1.8", None, ["8"], [None]),
        ("1.6", None, ["8"], ["8"]),
        ("1.6", 2024, [], ["11"]),
        ("8", 2021, ["11"], ["11", "17"]),
        ("${unknown}", 2025, ["21"], ["17", "21"]),
        ("21", 2024, ["21"], ["21"]),
    ],
)
def test_the_jdk_accepts_the_language_level_and_is_of_its_time(level, year, installed, wanted):
    date = year and datetime(year, 6, 1, tzinfo=UTC)
    chosen = toolchains(jdks_for(language_levels([level])), date, host(*installed))
    assert [each.get("java") for each in chosen] == wanted


def test_gradle_counts_a_retried_test_and_a_task_that_failed_with_no_test(tmp_path):
    def event(module, **fields):
        return json.dumps({"folder": str(tmp_path / module), "task": f":{module}:test", **fields})

    twice = [{"owner": "a.T", "title": "t()", "result": each} for each in ("FAILURE", "SUCCESS")]
    lines = [event(module, **result) for module in ("retried", "twins") for result in twice]
    error = f"Compilation failed\n{tmp_path / TEST}:3: error: cannot find symbol"
    lines += [event("twins", failure="There were failing tests"), event("core", failure=error)]
    paths = ReportPaths(UntrustedFiles(write(tmp_path, BUILD)), tmp_path)
    cases = read_results("\n".join(lines), paths).cases
    statuses = {name: case.status for name, case in cases.items()}
    assert statuses == {"retried::a.T::t": "passed", "twins::a.T::t": "failed", "core": "failed"}
    assert (cases["core"].file, cases["core"].message) == (TEST, "cannot find symbol")


def test_tests_and_wrappers_are_protected_and_main_sources_are_not():
    tests = """m/src/test/java/a/Helper.java src/testFixtures/java/A.java src/test/resources/a.txt
        src/test/resources/p/src/main/java/A.java src/main/view.test.ts"""
    sources = "m/src/main/java/a/FooTest.java src/main/java/a/test/Runner.java"
    assert [path for path in f"{tests} {sources}".split() if is_test_file(path)] == tests.split()
    settings = ".mvn/maven.config mvnw a/gradlew gradle/wrapper/w.jar junit-platform.properties"
    assert all(map(RunnerConfig([], []).is_config, settings.split()))


def test_no_release_of_the_project_is_shared_between_setups(tmp_path):
    paths = ["junit/junit/4/junit-4.jar", "x/the-core/2/the-core-2.jar", "a/b/1/b.lastUpdated"]
    assert list(filter(shared_downloads(write(tmp_path, BUILD)), paths)) == paths[:1]


@pytest.mark.parametrize(
    ("gradle", "named", "jdk"), [("6.9.2", 11, "11"), ("6.9.2", 17, "11"), ("9.1.0", 8, "17")]
)
def test_the_wrapper_gets_a_jdk_that_can_run_it(tmp_path, gradle, named, jdk):
    files = {
        "build.gradle": f"toolchain {{ languageVersion = JavaLanguageVersion.of({named}) }}"
        "\njavaToolchains.launcherFor { languageVersion = JavaLanguageVersion.of(21) }",
        "gradle/wrapper/gradle-wrapper.properties": f"distributionUrl=gradle-{gradle}-bin.zip",
        "gradlew": "",
        TEST: "",
    }
    with tree_of(write(tmp_path, files)) as tree:
        tree.date = datetime(2023, 1, 1, tzinfo=UTC)
        assert owners(tree, [TEST])[0].recipes(tree, host())[0].toolchain == {"java": jdk}
