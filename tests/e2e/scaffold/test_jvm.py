"""Real Maven and Gradle builds with three modules, in the sandbox."""

import os
import shlex

from arena_ls.ecosystems.jvm.gradle.runner import Gradle
from arena_ls.execution.launcher import Launcher
from arena_ls.execution.process.command import Command
from arena_ls.runner.request import Options
from arena_ls.scaffold.detection import main_projects
from arena_ls.scaffold.host import host_for
from arena_ls.scaffold.tree import tree_of
from tests.support import judging
from tests.support.launchers import isolating_backend, script
from tests.support.repositories import commit
from tests.support.scaffolding import from_head
from tests.support.tools import require

QUICK_START = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
JUPITER = "org.junit.jupiter:junit-jupiter:5.10.2"
JUNIT_4 = "junit:junit:4.13.2"
CALC = "package a; public class Calc {{ public static int add(int a, int b) {{ return {}; }} {} }}"
SOURCES = {
    ".gitignore": "target/\nbuild/\n.gradle/\n",
    "core/src/main/java/a/Calc.java": CALC.format("a - b", ""),
    "core/src/test/java/a/CalcTest.java": """
        package a;
        public class CalcTest { @org.junit.Test public void zero() { assert Calc.add(1, 0) == 1; } }
    """,
    "app/src/test/java/a/CalcTest.java": """
        package a;
        import org.junit.jupiter.api.*;
        import org.junit.jupiter.params.*;
        import org.junit.jupiter.params.provider.*;
        class CalcTest {
          @Test @DisplayName("Zero, in words") void zero() { assert Calc.add(1, 0) == 1; }
          @ParameterizedTest @ValueSource(ints = {1, 2})
          void subtracts(int n) { assert Calc.add(3, n) == 3 - n; }
          @ParameterizedTest @ValueSource(ints = {1, 2})
          void subtractsNothing(int n) { assert Calc.add(n, 0) == n; }
          @Nested class Inner {
            @Test void holds() {}
            @Test void breaks() { assert Calc.add(1, 1) == 0; }
          }
        }
    """,
    "app/src/test/java/a/ExcludedTest.java": """
        package a;
        class ExcludedTest { @org.junit.jupiter.api.Test void exits() { System.exit(3); } }
    """,
    "old/src/test/java/b/TableTest.java": """
        package b;
        import org.junit.runners.Parameterized;
        @org.junit.runner.RunWith(Parameterized.class)
        public class TableTest {
          @Parameterized.Parameters public static Object[] rows() { return new Object[] {1, 2}; }
          @Parameterized.Parameter public int n;
          @org.junit.Test public void holds() {}
          @org.junit.Test public void breaks() { assert a.Calc.add(n, n) == 0; }
        }
    """,
}
FIX = {
    "core/src/main/java/a/Calc.java": CALC.format("a + b", "static int two() { return 2; }"),
    "core/src/test/java/a/TwoTest.java": """
        package a;
        public class TwoTest { @org.junit.Test public void two() { assert Calc.two() == 2; } }
    """,
}


def pom(name, body):
    head = f"<groupId>x</groupId><artifactId>{name}</artifactId><version>1</version>"
    return f"<project><modelVersion>4.0.0</modelVersion>{head}{body}</project>"


def module(name, *dependencies, more=""):
    parent = "<parent><groupId>x</groupId><artifactId>top</artifactId><version>1</version></parent>"
    form = "<groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version>"
    listed = "".join(f"<dependency>{form.format(*d.split(':'))}</dependency>" for d in dependencies)
    return pom(name, f"{parent}<dependencies>{listed}</dependencies>{more}")


def test_maven(tmp_path, monkeypatch):
    require("mvn")
    modules = "".join(f"<module>{name}</module>" for name in ("core", "app", "old"))
    levels = "".join(f"<maven.compiler.{k}>8</maven.compiler.{k}>" for k in ("source", "target"))
    properties = f"<properties>{levels}<argLine>{QUICK_START}</argLine></properties>"
    excluding = """<build><plugins><plugin><artifactId>maven-surefire-plugin</artifactId>
        <configuration><excludes><exclude>**/Excluded*.java</exclude></excludes></configuration>
        </plugin></plugins></build>"""
    files = {
        "pom.xml": pom(
            "top", f"<packaging>pom</packaging><modules>{modules}</modules>{properties}"
        ),
        "core/pom.xml": module("core", JUNIT_4),
        "app/pom.xml": module("the-app", "x:core:1", JUPITER, more=excluding),
        "old/pom.xml": module("old", "x:core:1"),
        ".mvn/jvm.config": QUICK_START,
        ".mvn/wrapper/maven-wrapper.properties": "",
    }
    # A date at which Debian's JDK was current, so that none is fetched.
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2024-06-01T00:00:00Z")
    script(tmp_path / "mvnw", "#!/bin/sh\necho 'Could not download the distribution'; exit 1")
    commit(tmp_path, {**SOURCES, **files})
    commit(tmp_path, FIX, "Add properly, and add `two`")
    pack, warnings = from_head(tmp_path, sandbox="require")
    [judge] = pack.judges
    assert judge.test_suite.startswith("mvn ")
    # The new test does not compile before the fix, and takes only its own module with it.
    assert judge.fail_to_pass_tests == ["core::a.TwoTest::two"]
    assert judge.pass_to_pass_tests == ["core::a.CalcTest::zero"]
    assert "broken by the commit: 5 tests" in warnings


def test_gradle(tmp_path, monkeypatch):
    folder = require("gradle", "gradle/bin").parent
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("GRADLE_OPTS", QUICK_START)
    files = {
        "settings.gradle": "include 'core', 'app', 'old'",
        "gradle.properties": f"""
            org.gradle.jvmargs={QUICK_START}
            org.gradle.caching=true
            org.gradle.configuration-cache=true
        """,
        "build.gradle": f"""
            subprojects {{
              apply plugin: 'java'
              repositories {{ mavenCentral() }}
              dependencies {{
                testImplementation(name == 'app' ? '{JUPITER}' : '{JUNIT_4}')
                if (name != 'core') implementation project(':core')
              }}
              test {{ failFast = true; jvmArgs '{QUICK_START}'.split() }}
            }}
            project(':app').test {{ useJUnitPlatform(); exclude '**/Excluded*' }}
        """,
    }
    testbed = judging.Testbed(tmp_path, monkeypatch).write({**SOURCES, **FIX, **files})
    launcher = Launcher(testbed.root, tmp_path / "temp", backend=isolating_backend())
    with tree_of(testbed.root) as tree, host_for(testbed.root, Options()) as host:
        recipe = main_projects(tree)[0].recipes(tree, host)[0]
    for step in recipe.setup:
        done = launcher.run(Command(shlex.split(step.command), network=True))
        assert done.exit_code == 0, done.stderr
    testbed.given(launcher=launcher)

    broken = ["app::a.CalcTest::subtracts(int)[1]", "app::a.CalcTest$Inner::breaks"]
    tests, _ = Gradle().skip(recipe.tests, [*broken, "old::b.TableTest::breaks[0]"], [], [])
    result = testbed.judge("test-result", command=tests.command)
    assert result.verdict == "passed", result
    others = {
        "app::a.CalcTest::zero",
        "app::a.CalcTest$Inner::holds",
        *(f"app::a.CalcTest::subtractsNothing(int)[{n}]" for n in (1, 2)),
        *(f"old::b.TableTest::holds[{n}]" for n in (0, 1)),
    }
    assert set(result.tests) == {*others, "core::a.CalcTest::zero", "core::a.TwoTest::two"}

    # `app` is up to date, and runs again even so.
    wrong = "core/src/test/java/a/TwoTest.java"
    testbed.write({wrong: FIX[wrong].replace("Calc.two", "Calc.three")})
    tests, _ = Gradle().skip(recipe.tests, broken, [], [])
    result = testbed.judge("test-result", command=tests.command)
    failed = ["core", "old::b.TableTest::breaks[0]", "old::b.TableTest::breaks[1]"]
    assert result.tests == dict.fromkeys(others, "passed") | dict.fromkeys(failed, "failed")
    assert judging.places(result) == {(wrong, 3), ("old/src/test/java/b/TableTest.java", 9)}
