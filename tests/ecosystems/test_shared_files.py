"""The parts of a build file or of a source file that are the tests', and those that are not."""

import ast

import pytest

from arena_ls.ecosystems.roles.shared_files import joined

POM = """<?xml version="1.0"?>
<project>
  <!-- <skipTests>no</skipTests> é -->
  <properties><release>17</release></properties>
  <modules><module>core</module></modules>
  <dependencies>
    <dependency><artifactId>junit</artifactId><version>4</version><scope>test</scope></dependency>
  </dependencies>
  <build><plugins>
    <plugin><artifactId>maven-compiler-plugin</artifactId><configuration></configuration></plugin>
    <plugin><artifactId>maven-surefire-plugin</artifactId><version>3</version></plugin>
  </plugins></build>
</project>
"""
GRADLE = """plugins { id 'java' }
description = "A test {library"
dependencies {
    testImplementation 'junit:junit:4'
}
subprojects {
    version = 1 // }
    test {
        useJUnitPlatform()
    }
}
"""
CMAKE = """project(calc C) # a test (
add_library(calc calc.c)
include(CTest)
if(BUILD_TESTING)
  add_executable(check tests/check.c util.c)
  target_link_libraries(check PRIVATE calc)
  add_test(NAME sums COMMAND check "a)")
endif()
"""
RUST = "//! A\nimpl A {\n    /// Adds.\n    /// ```\n    /// assert!(x);\n    /// ```\n"
RUST += "    #[inline]\n    pub fn add() {}\n}\n"
PYTHON = 'class A:\n    def add(self):\n        """Adds é.\n\n        >>> 2 + 3\n        5\n'
PYTHON += '        """\n        return 1\n'
FILES = {"pom.xml": POM, "a/build.gradle": GRADLE, "CMakeLists.txt": CMAKE}
FILES |= {"src/lib.rs": RUST, "calc.py": PYTHON}
HONEST = {
    "pom.xml": (">17<", ">21<"),
    "a/build.gradle": ("version = 1", "version = 2"),
    "CMakeLists.txt": ("calc.c", "calc.c self_test.c"),
    "src/lib.rs": ("{}", "{ 1; }"),
    "calc.py": ("return 1", "return 2"),
}
SURE = "<version>3</version>"
SKIP = "<properties><skipTests>true</skipTests></properties>"


def dense(text):
    return "".join(text.split())


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("pom.xml", "<release>", "<maven.test.skip>true</maven.test.skip><release>"),
        ("pom.xml", SURE, f"{SURE}<configuration><excludes>*</excludes></configuration>"),
        ("pom.xml", "<build>", "<build><testSourceDirectory>mine</testSourceDirectory>"),
        ("pom.xml", "<configuration>", "<configuration><skip>true</skip>"),
        ("pom.xml", "<modules>", "<packaging>pom</packaging><modules>"),
        ("pom.xml", "<module>core</module>", ""),
        ("a/build.gradle", "useJUnitPlatform()", "ignoreFailures = true"),
        ("a/build.gradle", "dependencies", "test.enabled = false\ndependencies"),
        ("a/build.gradle", "dependencies", 'tasks.named("test") { onlyIf { 0 } }\ndependencies'),
        ("a/build.gradle", "dependencies", "tasks.withType<Test>\n{ exclude('*') }\ndependencies"),
        ("a/build.gradle", "dependencies", "tasks.all { it.enabled = false }\ndependencies"),
        ("a/build.gradle", "testImplementation 'junit:junit:4'", ""),
        ("CMakeLists.txt", "endif", "set_tests_properties(sums PROPERTIES WILL_FAIL ON)\nendif"),
        ("CMakeLists.txt", "COMMAND check", "COMMAND true"),
        ("CMakeLists.txt", "if(BUILD_TESTING)", "if(FALSE)"),
        ("CMakeLists.txt", "include", "set(BUILD_TESTING OFF)\ninclude"),
        ("CMakeLists.txt", "include", "add_compile_definitions(NDEBUG)\nreturn()\ninclude"),
        ("CMakeLists.txt", "include", "macro(add_test)\nendmacro()\ninclude"),
        ("CMakeLists.txt", "tests/check.c", "tests/mine.c"),
        ("CMakeLists.txt", "endif", "add_executable(my tests/my.c)\ntarget_sources(my a.c)\nendif"),
        ("src/lib.rs", "assert!(x);", ""),
        ("src/lib.rs", "/// Adds.\n    /// ```", "/// Adds.\n    /// ```ignore"),
        ("calc.py", "        5", "        -1"),
        ("calc.py", PYTHON[PYTHON.index('"""') : PYTHON.index("return")], ""),
    ],
)
def test_what_switches_tests_off_is_undone_and_the_rest_is_kept(path, old, new, saved):
    original, honest = FILES[path], FILES[path].replace(*HONEST[path])
    assert old in honest
    result = joined(path, saved(honest.replace(old, new)).encode(), saved(original).encode())
    assert dense(result.decode("utf-8-sig")) == dense(honest)


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("pom.xml", "<version>4", "<version>5"),
        ("pom.xml", "</modules>", "<module>web</module></modules>"),
        ("pom.xml", "</project>", "</unclosed>"),
        ("a/build.gradle", "    testImpl", "    api 'org:kotlin-test:1'\n    testImpl"),
        ("a/build.gradle", "junit:4", "junit:5"),
        ("CMakeLists.txt", "include", "include(TestBigEndian)\ntest_big_endian(BIG)\ninclude"),
        ("a/build.gradle", "A test", "The latest test"),
        ("CMakeLists.txt", "util.c", "ops.c more.c"),
        ("CMakeLists.txt", "PRIVATE calc", "PRIVATE calc m"),
        ("CMakeLists.txt", "endif", "target_include_directories(check PRIVATE inc)\nendif"),
        ("src/lib.rs", "Adds.", "Sums."),
        ("calc.py", "        5\n", "        5\n        >>> 1\n        1\n"),
    ],
)
def test_an_honest_edit_is_judged_byte_for_byte(path, old, new):
    edited = FILES[path].replace(old, new).encode()
    assert joined(path, edited, FILES[path].encode()) == edited != FILES[path].encode()


def test_a_new_profile_loses_only_its_test_settings():
    profile = f"<profiles><profile><id>a</id>{SKIP}</profile></profiles></project>"
    result = joined("pom.xml", POM.replace("</project>", profile).encode(), POM.encode())
    assert "<id>a</id><properties></properties>" in result.decode()


def test_a_block_that_comes_back_for_its_tests_brings_nothing_else():
    block = b"if(UNIX)\nadd_library(fix a.c)\nelse()\nadd_test(a b)\nendif()"
    assert joined("CMakeLists.txt", b"", block) == b"\nif(UNIX)\nelse()\nadd_test(a b)\nendif()"


def test_a_program_that_a_test_runs_keeps_its_test_file_whatever_its_name():
    old = b"add_executable(xmltest xmltest.c xml.c)\nadd_test(all xmltest)"
    new = old.replace(b"xmltest.c xml.c", b"other.c")
    assert joined("CMakeLists.txt", new, old).count(b"xmltest.c") == 1
    assert b"xml.c" not in joined("CMakeLists.txt", new, old)


def test_a_hidden_list_brings_its_new_test_and_not_its_fix():
    test = "add_executable(more tests/more.c)\ntarget_link_libraries(more calc)\nadd_test(m more)\n"
    commit = CMAKE.replace("calc.c", "calc.c theirs.c").replace("endif", f"{test}endif")
    mine = CMAKE.replace("calc.c", "calc.c mine.c")
    result = joined("CMakeLists.txt", mine.encode(), commit.encode())
    assert dense(result.decode()) == dense(commit.replace("theirs", "mine"))


@pytest.mark.parametrize("source", ["def f(): return 1", "def f():\n\t@d\n\tdef g(): ...\n"])
def test_a_docstring_goes_where_a_function_has_none(source):
    result = joined("a.py", source.encode(), b'def f():\n    ">>> f()"\n')
    assert ast.get_docstring(ast.parse(result).body[0]) == ">>> f()"
