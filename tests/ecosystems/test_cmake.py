import pytest

from arena_ls.ecosystems.cmake.recipes import recipes
from arena_ls.ecosystems.cmake.report import read_report
from arena_ls.ecosystems.reports.paths import ReportPaths
from arena_ls.judges.files.reading import UntrustedFiles
from arena_ls.scaffold.commits.changes import read_change
from arena_ls.scaffold.detection import owners
from arena_ls.scaffold.tree import tree_of
from tests.support.repositories import commit

REPORT = b"""<testsuite name="(empty)">
<testcase name="a" status="run"/>
<testcase name="b" status="fail"><failure message=""/><system-out>b.c:3: Failure</system-out>
</testcase>
<testcase name="c" status="notrun"><skipped message="Unable to find executable"/></testcase>
<testcase name="d" status="notrun"><skipped message="SKIP_RETURN_CODE=77"/></testcase>
<testcase name="e" status="disabled"/>
</testsuite>"""


class AnyMachine:
    def has(self, program):
        return True


def test_a_test_without_its_program_has_failed(tmp_path):
    report = read_report(REPORT, None, ReportPaths(UntrustedFiles(tmp_path), tmp_path))
    statuses = [case.status for case in report.cases.values()]
    assert statuses == ["passed", "failed", "failed", "skipped", "skipped"]


@pytest.mark.parametrize(
    ("options", "switched"),
    [
        ("FMT_TEST FMT_CUDA_TEST FMT_MODULE_TEST FMT_INSTALL", ["-DFMT_TEST=ON"]),
        ("JSON_BuildTests JSON_NO_TESTS", ["-DJSON_BuildTests=ON"]),
        ("${PROJECT_NAME}_TESTS BUILD_DOCS", ["-Dx_TESTS=ON", "-DBUILD_DOCS=OFF"]),
    ],
)
def test_the_main_switch_of_the_tests_is_set(tmp_path, options, switched):
    lines = ["project(x)", "include(CTest)", *(f'option({n} "" OFF)' for n in options.split())]
    commit(tmp_path, {"CMakeLists.txt": "\r\n".join(lines)})
    with tree_of(tmp_path) as tree:
        command = recipes(tree, AnyMachine())[0].setup[0].command
    assert command.partition("-DCMAKE_CXX_FLAGS=-w")[2].split() == switched


@pytest.mark.parametrize(
    ("choice", "flag"),
    [
        ("if(STD)\nset(CMAKE_CXX_STANDARD ${STD})\nelse()", "-DSTD=17"),
        ("if(NOT DEFINED CMAKE_CXX_STANDARD)", "-DCMAKE_CXX_STANDARD=17"),
        ("if(UNIX)", None),
    ],
)
def test_a_later_standard_is_in_reserve_where_the_project_offers_one(tmp_path, choice, flag):
    text = f"include(CTest)\n{choice}\nset(CMAKE_CXX_STANDARD 11)\nendif()"
    commit(tmp_path, {"CMakeLists.txt": text})
    with tree_of(tmp_path, "HEAD") as tree:
        stricter = recipes(tree, AnyMachine())[0].stricter
    assert (stricter and stricter.setup[0].command.split()[-1]) == flag


def test_the_outermost_list_makes_the_project(tmp_path):
    commit(tmp_path, dict.fromkeys(("a/CMakeLists.txt", "a/b/CMakeLists.txt"), ""))
    with tree_of(tmp_path) as tree:
        assert [each.folder for each in owners(tree, ["a/b/c.cc", "ext/d.c"])] == ["a"]


def test_a_list_that_names_a_new_test_is_part_of_the_tests(tmp_path):
    commit(tmp_path, {"CMakeLists.txt": "", "src/CMakeLists.txt": ""})
    lists = {
        "CMakeLists.txt": "add_executable(t tests/sum.c)",
        "src/CMakeLists.txt": "add_library(l)",
    }
    commit(tmp_path, {**lists, "tests/sum.c": ""})
    change = read_change(tmp_path, "HEAD")
    assert (change.files_with_tests, change.sources) == (
        ["tests/sum.c", "CMakeLists.txt"],
        ["src/CMakeLists.txt"],
    )
