"""Hidden tests that are skipped or never collected leave a part of the fix unjudged."""

import pytest

from arena_ls.ecosystems.reports.cases import Case
from arena_ls.runner.proof.unrun_tests import unrun_tests

OTHER = Case("b.py::test_b", "passed", file="b.py")
FILES = {
    "test_a.py": "class A:\n    @mark\n    async def test_new(self): ...",
    "a.test.js": "describe('a', () => {\r\n  it.skip('test_new', () => {})\r\n})",
    "a_test.go": "//go:build slow\nfunc Test_new(t *testing.T) {\n}",
    "src/a.rs": "mod tests {\n    #[test]\n    #[ignore]\n    fn test_new() {}\n}",
    "src/test/java/AIT.java": "class AIT {\n  @Test\n  @Disabled\n  void test_new() {}\n}",
    "tests/a.cc": "TEST_F(A, test_new) {\n}",
}


def found(path, text, *cases, old="", is_whole=True, **others):
    files = {path: text, **{f"{name}.py": text for name, text in others.items()}}

    def read(name):
        return files.get(name, "").encode()

    return list(unrun_tests({path: old.encode()}, read, cases, is_whole=is_whole))


@pytest.mark.parametrize("path", FILES)
def test_a_new_test_must_be_in_a_report_and_not_be_skipped(path):
    text, title = FILES[path], "Test_new" if path.endswith(".go") else "test_new"
    assert found(path, text, OTHER) == [f"No judge runs `{title}` in {path}"]
    skipped = Case(f"x::{title}", "skipped", file=path, message="Needs a GPU.")
    assert found(path, text, skipped) == [f"In {path}, `{title}` is skipped here (Needs a GPU)"]
    assert found(path, text, skipped, Case(f"x::{title}[2]", "passed", file=path)) == []
    assert found(path, text, Case(f"suite {title}", "passed")) == []
    assert found(path, text, OTHER, old=text.replace("\r", "")) == []
    assert found(path, text, OTHER, is_whole=False) == []


def test_a_namesake_hides_nothing_but_an_heir_runs_the_test():
    text, case = FILES["test_a.py"], Case("b.py::B::test_new", "passed", file="b.py")
    assert found("test_a.py", text, case, b="class B(A): ...") == []
    assert found("test_a.py", text, case, b=text) != []


def test_what_only_looks_unrun_is_not_reported():
    assert found("tests/a.cc", FILES["tests/a.cc"], Case("ctest::all", "passed")) == []
    text = "@pytest.fixture(scope='module')\ndef test_db():\n    def test_inner(x): ..."
    assert found("test_a.py", text, OTHER) == []
    assert found("helpers_test.go", "func helper() {}", OTHER) == []


@pytest.mark.parametrize("path", ["a.test.js", "spec/a_spec.rb"])
def test_a_file_whose_tests_have_no_plain_titles_is_reported_whole(path):
    text = "describe(name, () => it.each(rows)(title, check))"
    assert found(path, text, OTHER) == [f"No judge runs the tests in {path}"]
