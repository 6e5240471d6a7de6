"""Which of a commit's files are hidden, and which are asked of the agent."""

import pytest

from arena_ls.pack.load import load_pack
from arena_ls.results.records.proofs import load_proof
from arena_ls.runner.comparison.baseline import establish_baseline
from arena_ls.runner.comparison.planning import frozen_tasks
from arena_ls.runner.events import Observer, Stage
from arena_ls.runner.request import Options
from arena_ls.runner.trial.judging import judge_edits
from arena_ls.runner.trial.testbed import prepare_testbed
from arena_ls.scaffold.commits.changes import read_change
from arena_ls.scaffold.commits.from_commit import pack_from_commit
from tests.support.repositories import commit
from tests.support.samples.projects import BUGGY, FIXED

PY = {"app/__init__.py": "", "app/core.py": "", "tests/test_core.py": "def test_a(): ..."}
JS = {"package.json": "{}", "src/core.js": "", "src/core.test.js": "it('a', () => {})"}
GO = {"go.mod": "module m", "core.go": "", "core_test.go": "func TestA(t *testing.T) {}"}
RUST = {"Cargo.toml": "", "src/core.rs": "", "tests/core.rs": "#[test]\nfn a() {}"}
JAVA = {"pom.xml": "", "src/main/java/core.java": "", "src/test/java/coreTest.java": ""}
C = {"CMakeLists.txt": "", "src/core.c": "", "tests/core.c": "int main() {}"}
RUN = (
    "add_executable(xmltest xmltest.c main.c)\nadd_test(NAME all COMMAND $<TARGET_FILE:xmltest>)\n"
)
HELPERS = {"a-test-util/pom.xml": ""}
SUITE = {"testing/test_rows.py": "def test_a(): ..."}


@pytest.mark.parametrize(
    ("project", "path", "others", "role"),
    [
        (PY, "app/test/client.py", {"app/test/__init__.py": ""}, "source"),
        (PY, "app/test/utils.py", {"app/test/__init__.py": ""}, "unsure"),
        (PY, "app/test/utils.py", {"app/cli.py": "from app.test import utils"}, "source"),
        (PY, "app/test/data.py", {"app/test/__init__.py": "", "app/test/test_b.py": ""}, "test"),
        (PY, "app/tests.py", {"app/defaults.py": "from .tests import ALL"}, "source"),
        (PY, "app/test.py", {}, "source"),
        (PY, "app/test_helpers.py", {}, "test"),
        (PY, "app/testing/runner.py", {"app/testing/tests/test_runner.py": ""}, "source"),
        (PY, "tests/client.py", {"app/cli.py": "import tests.client"}, "test"),
        (PY, "testing/samples/gaps.csv", SUITE, "test"),
        (PY, "testing/samples/README.md", SUITE, "test"),
        (PY, "testing/scripts/example.py", SUITE, "test"),
        (PY, "testing/clock.py", {"testing/test_clock.py": ""}, "source"),
        (PY, "checks/rows.csv", {"checks/test_rows.py": ""}, "test"),
        (PY, "app/fixtures/users.json", {}, "test"),
        (PY, "app/fixtures/users.json", {"app/seed.py": "load('users.json')"}, "source"),
        (PY, "app/data/rates.json", {}, "source"),
        (PY, "samples/a.csv", {"tests/test_b.py": "open('samples/a.csv')"}, "unsure"),
        (PY, "data/de.json", {"tests/test_b.py": " 'de.json' ", "app/a.py": "'data'"}, "source"),
        (PY, "pytest.ini", {}, "test"),
        (JS, "src/commands/test.js", {"src/cli.js": "require('./commands/test')"}, "source"),
        (JS, "src/api.spec.ts", {"src/App.tsx": "import a from '@/api.spec'"}, "source"),
        (JS, "src/test/setup.js", {"vite.config.js": "import './src/test/setup.js'"}, "test"),
        (JS, "src/test/client.js", {}, "unsure"),
        (JS, "src/testUtils.js", {}, "unsure"),
        (JS, "spec/api.yaml", {"src/load.js": "read('spec/api.yaml')"}, "source"),
        (JS, "jest.config.js", {}, "test"),
        (GO, "testdata/in.txt", {}, "test"),
        (GO, "render/page.golden", {}, "test"),
        (GO, "api_spec.go", {}, "source"),
        (GO, "internal/testutil/db.go", {"a_test.go": '"m/internal/testutil"'}, "test"),
        (GO, "internal/testutil/db.go", {"main.go": 'import "m/internal/testutil"'}, "source"),
        (GO, "internal/testutil/db.go", {"internal/testutil/db_test.go": ""}, "source"),
        (GO, "cmd/test/run.go", {"main.go": 'import "m/cmd/test"'}, "source"),
        (RUST, "src/ab_test.rs", {"src/lib.rs": "pub mod ab_test;"}, "source"),
        (RUST, "src/ab_test.rs", {"src/lib.rs": "#[cfg(test)]\nmod ab_test;"}, "test"),
        (RUST, "src/testutil.rs", {"src/lib.rs": "#[cfg(test)]\nmod testutil;"}, "test"),
        (RUST, "src/testutil.rs", {"src/lib.rs": "pub mod testutil;"}, "source"),
        (RUST, "src/test/mod.rs", {"src/lib.rs": "pub mod test;"}, "source"),
        (RUST, "src/snapshots/core__a.snap", {}, "test"),
        (JAVA, "src/test/resources/in.json", {}, "test"),
        (JAVA, "src/test/java/Samples.java", {}, "test"),
        (JAVA, "src/main/resources/fixtures/in.json", {}, "source"),
        (JAVA, "a-test-util/src/main/java/A.java", HELPERS, "unsure"),
        (
            JAVA,
            "a-test-util/src/main/java/A.java",
            {**HELPERS, "a-test-util/src/test/ATest.java": ""},
            "source",
        ),
        (JAVA, "src/main/java/testutil/A.java", {}, "source"),
        (JAVA, "src/main/java/test/AbTest.java", {}, "source"),
        (C, "src/test/probe.h", {"src/main.c": '#include "test/probe.h"'}, "source"),
        (C, "xmltest.c", {"CMakeLists.txt": RUN}, "test"),
        (C, "main.c", {"CMakeLists.txt": RUN}, "source"),
        (C, "src/test_xml/main.c", {"src/test_xml/CMakeLists.txt": RUN}, "test"),
        (C, "xmltest.c", {"CMakeLists.txt": f"{RUN}install(TARGETS xmltest)"}, "source"),
        (C, "xmltest.c", {"CMakeLists.txt": f"{RUN}add_library(xml xmltest.c)"}, "source"),
        (C, "xmltest.c", {"CMakeLists.txt": "add_executable(xmltest xmltest.c)"}, "source"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_who_uses_a_file_corrects_what_its_path_suggests(tmp_path, project, path, others, role):
    commit(tmp_path, {**project, **others})
    edited = {name: f"{text}\n" for name, text in project.items() if "core" in name}
    commit(tmp_path, {**edited, path: "x = 1\n"})
    change = read_change(tmp_path, "HEAD")
    lists = {"unsure": change.unsure, "test": change.tests, "source": change.sources}
    assert next(name for name, paths in lists.items() if path in paths) == role


def made(repo):
    """The pack, its warnings, and how often the suite ran."""
    events, output = [], repo / "made.taskpack.yaml"
    result = pack_from_commit(repo, "HEAD", output, Options(sandbox="off"), Observer(events.append))
    stages = [event.message for event in events if isinstance(event, Stage)]
    runs = sum(stage.startswith("Running the tests") for stage in stages)
    return load_pack(output).pack, "\n".join(result.warnings), runs


@pytest.mark.slow
def test_a_doubtful_file_is_the_fix_if_it_mends_a_test_and_is_hidden_if_not(repo):
    tests = "from calc import add\ndef test_adds():\n"
    tests += "    assert add(2, 3) == int(open('sum.txt').read())\n"
    tests += "def test_rate():\n    assert open('rate.txt').read() == '19'\n"
    tests += "def test_zero():\n    assert add(2, 0) == 2\n"
    commit(repo, {"calc.py": BUGGY, "rate.txt": "16", "sum.txt": "-1", "test_calc.py": ""})
    commit(repo, {"calc.py": FIXED, "rate.txt": "19", "sum.txt": "5", "test_calc.py": tests})
    pack, warnings, _ = made(repo)
    assert pack.expected_changed_paths == ["calc.py", "rate.txt"]
    assert pack.hidden_files[0].paths == ["sum.txt", "test_calc.py"]
    assert len(pack.judges[0].fail_to_pass_tests) == 2
    assert "hides sum.txt" in warnings
    assert "the change to rate.txt" in warnings


@pytest.mark.slow
def test_what_the_runner_collects_is_a_test_and_that_costs_no_run(repo):
    check = "from calc import add\ndef test_zero(): assert add(2, 0) == 2\n"
    settings = "[pytest]\npython_files = check_*.py\npythonpath = .\n"
    commit(repo, {"calc.py": BUGGY, "checks/check_calc.py": check, "pytest.ini": settings})
    check += "def test_adds(): assert add(2, 3) == 5\n"
    plugin = "def test_connection(): ..."
    files = {"checks/check_calc.py": check, "checks/in.bin": "", "plugin.py": plugin}
    commit(repo, {"calc.py": FIXED, **files})
    pack, _, runs = made(repo)
    assert pack.hidden_files[0].paths == ["checks/check_calc.py", "checks/in.bin"]
    assert (pack.expected_changed_paths, runs) == (["calc.py", "plugin.py"], 4)


@pytest.mark.slow
def test_old_tests_that_only_fail_to_load_are_not_what_the_commit_fixes(repo):
    old = "\ndef test_adds():\n    assert add(2, 3) == 5\n"
    commit(repo, {"calc.py": FIXED, "test_calc.py": "from calc import add\n" + old})
    new = "from calc import add, one\n" + old + "def test_one():\n    assert one == 1\n"
    commit(repo, {"calc.py": FIXED + "one = 1\n", "test_calc.py": new})
    pack, warnings, _ = made(repo)
    assert pack.judges[0].fail_to_pass_tests == ["test_calc.py::test_one"]
    assert pack.judges[0].pass_to_pass_tests == ["test_calc.py::test_adds"]
    assert "No test passed before" not in warnings


@pytest.mark.slow
def test_tests_of_the_commit_that_do_not_run_are_named_in_a_warning_and_in_the_proof(repo):
    tests = "import pytest\nfrom calc import add\ndef test_zero(): assert add(2, 0) == 2\n"
    commit(repo, {"calc.py": BUGGY, "test_calc.py": tests, "test_more.py": ""})
    tests += "def test_adds(): assert add(2, 3) == 5\n"
    more = "import pytest\n@pytest.mark.skip(reason='needs a GPU')\ndef test_fast(): ..."
    client = "test('rounds', () => {})"
    files = {"test_calc.py": tests, "test_more.py": more, "web/calc.test.js": client}
    commit(repo, {"calc.py": FIXED, **files})
    pack, warnings, _ = made(repo)
    skipped, absent = [c for c in load_proof(repo, pack.id).caveats if c.code == "test-not-run"]
    assert "`test_fast` is skipped here (needs a GPU)" in skipped.message
    assert "No judge runs `rounds` in web/calc.test.js" in absent.message
    assert skipped.message in warnings
    assert absent.message in warnings


@pytest.mark.slow
def test_a_doctest_that_a_commit_adds_is_hidden_and_no_patch_can_bend_one(repo):
    zero = 'def zero():\n    """\n    >>> zero()\n    0\n    """\n    return 0\n'
    adds = 'def add(a, b):\n    """\n    >>> add(2, 3)\n    5\n    """\n    return a + b\n'
    settings = {"pytest.ini": "[pytest]\naddopts = --doctest-modules\n", "test_none.py": ""}
    commit(repo, {"calc.py": BUGGY, "other.py": zero, **settings})
    commit(repo, {"calc.py": adds})
    pack, _, runs = made(repo)
    assert (pack.judges[0].fail_to_pass_tests, runs) == (["calc.py::calc.add"], 4)
    options, observer = Options(sandbox="off"), Observer()
    with (
        frozen_tasks([load_pack(repo / "made.taskpack.yaml")], options, observer) as [frozen],
        prepare_testbed(frozen.task, frozen.guards, observer) as testbed,
    ):
        baseline = establish_baseline(testbed, observer).judges

        def verdict(**files):
            put = testbed.workspace.store.put
            edits = {f"{name}.py": put(text.encode()) for name, text in files.items()}
            return judge_edits(testbed, edits, baseline=baseline).judges[0].verdict

        assert verdict(calc=FIXED) == "passed"
        assert verdict(calc=adds.replace("+", "-").replace("5", "-1")) == "failed"
        assert verdict(calc=FIXED, other=zero.replace("0", "1")) == "failed"
