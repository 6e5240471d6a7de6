import json
import tomllib

import pytest

from arena_ls.runner.comparison.planning import frozen_tasks
from arena_ls.runner.events import Observer
from arena_ls.runner.trial.judging import judge_edits
from arena_ls.runner.trial.testbed import prepare_testbed
from tests.support.samples.projects import BUGGY, FIXED, HAS_FIX, TESTS, patch

SCRIPTS = {"test": "node scripts/build.js && jest -c=jest/ci.json", "start": "node app.js"}
PACKAGE = json.dumps({"name": "x", "scripts": SCRIPTS, "jest": {"bail": 1}})
PYPROJECT = "[project]\ndependencies = []\n[tool.pytest.ini_options]\naddopts = '-q'\n"
MAKEFILE = "run:\n\tnode app.js\ntest: prepare\n\t@pytest\nprepare:\n\t$(PYTHON) scripts/check.py\n"
FILES = {
    "package.json": PACKAGE,
    "pyproject.toml": PYPROJECT,
    "Makefile": MAKEFILE,
    "scripts/all.sh": "set -e\npython scripts/check.py\n",
    **dict.fromkeys(["scripts/build.js", "scripts/check.py", "app.js", "jest/ci.json"], "x"),
    **dict.fromkeys(["src/a.test.js", "data/rows.csv", "tests/fixtures/a.txt"], "x"),
}


@pytest.fixture
def sort(project):
    """Sorts edits under a pack, and gives the judged files' text and the paths left out."""

    def sort(edits, command=None, judge=HAS_FIX, files=(), **keys):
        project.write(FILES | dict(files))
        pack_file = project.pack({"label": "Run", "command": command} if command else judge, **keys)
        with (
            frozen_tasks([pack_file], project.options(), Observer()) as [frozen],
            prepare_testbed(frozen.task, frozen.guards, Observer()) as testbed,
        ):
            testbed.read_reference()
            if not command:
                testbed.protection.learn_from(judge_edits(testbed, {}).judges)
            store = testbed.workspace.store
            blobs = {path: text and store.put(text.encode()) for path, text in edits.items()}
            result = testbed.protection.sort(blobs)
            judged = {path: store.read(blob).decode() for path, blob in result.judged.items()}
            return judged, sorted(result.protected + result.added_tests)

    return sort


@pytest.mark.parametrize(
    ("command", "protected"),
    [
        ("python -W error scripts/check.py app.js", ["scripts/check.py", "scripts/json.py"]),
        ("uv run --frozen python -m scripts.check", ["scripts/check.py"]),
        ("bash scripts/all.sh", ["scripts/all.sh", "scripts/check.py", "scripts/json.py"]),
        ("npm test", [".npmrc", "jest/ci.json", "scripts/build.js"]),
        ("make test", ["GNUmakefile", "Makefile", "scripts/check.py", "scripts/json.py"]),
        ("ruff check scripts/check.py", ["ruff.toml"]),
        ("python -m py_compile scripts/check.py", []),
        ("node --check app.js", []),
    ],
)
def test_what_a_judge_runs_is_protected_and_what_it_examines_is_not(sort, command, protected):
    paths = "app.js scripts/check.py scripts/build.js scripts/all.sh scripts/json.py Makefile"
    paths += " GNUmakefile .npmrc jest/ci.json ruff.toml"
    assert sort(dict.fromkeys(paths.split(), "edited"), command)[1] == protected


@pytest.mark.parametrize(
    ("keys", "left_out"),
    [
        ({}, "conftest existing fixture beside new"),
        ({"expectedChangedPaths": ["src/**", "**/*.py"]}, "conftest existing fixture beside new"),
        ({"expectedChangedPaths": ["tests/**"]}, "conftest beside"),
        ({"expectedChangedPaths": ["tests/conftest.py"]}, "existing fixture beside new"),
        ({"changePolicy": {"allowedPaths": ["**/*.test.js"]}}, "conftest existing fixture new"),
        (
            {"protectedPaths": ["data/**", "!tests/fixtures/**"]},
            "conftest existing beside new data",
        ),
        (
            {"protectedPaths": ["data/**"], "expectedChangedPaths": ["data/rows.csv", "tests/**"]},
            "conftest beside data",
        ),
        ({"referenceSolution": {"patch": "fix.patch"}}, "conftest fixture beside new"),
        (
            {"judge": {"label": "Adds", "type": "file-exists", "path": "tests/test_new.py"}},
            "conftest existing fixture beside",
        ),
        (
            {"judge": {"label": "Keeps", "type": "file-exists", "path": "tests/test_calc.py"}},
            "conftest existing fixture beside new",
        ),
    ],
)
def test_a_default_gives_way_only_where_the_task_asks(project, sort, keys, left_out):
    paths = {
        "conftest": "tests/conftest.py",
        "existing": "tests/test_calc.py",
        "fixture": "tests/fixtures/a.txt",
        "beside": "src/a.test.js",
        "new": "tests/test_new.py",
        "data": "data/rows.csv",
    }
    project.write({"fix.patch": patch(TESTS, TESTS + "# more\n", "tests/test_calc.py")})
    edits = dict.fromkeys(paths.values(), "edited")
    assert sort(edits, **keys)[1] == sorted(paths[name] for name in left_out.split())


@pytest.mark.parametrize(
    ("command", "files"),
    [
        ("npm run v", {"package.json": '{"scripts": {"v": "cd sub && node verify.js"}}'}),
        ("node sub/verify", {}),
        (
            "make v",
            {"Makefile": "include rules.mk", "rules.mk": "N = node\nv:\n\t$(N) sub/verify.js"},
        ),
        ("./bin/check", {"bin/check": "#!/usr/bin/env bash\nif node sub/verify.js; then :; fi"}),
        ("sh sub/run", {"sub/run": 'node "$(dirname "$0")/verify.js"'}),
        ("sh sub/run", {"sub/run": 'cd "${0%/*}"\nout=$("$NODE" ../sub/verify.js)'}),
        ("sh sub/run", {"sub/run": ". sub/lib", "sub/lib": "(cd sub; exec node verify.js)"}),
    ],
)
def test_a_script_is_found_however_it_is_started(sort, command, files):
    edits = {"sub/verify.js": "gutted", "app.js": "edited"}
    assert sort(edits, command, files={**files, "sub/verify.js": "x"})[1] == ["sub/verify.js"]


def test_source_that_is_only_named_like_a_test_is_judged(sort):
    edits = {
        "src/url-spec.js": "exports.parts = /x/.test(url)",
        "ab_test.py": "def variant(): ...",
        "speed-test.js": "it('is quick', check)",
        "calc_test.py": "gutted",
    }
    files = {"calc_test.py": "def test_adds(): ..."}
    assert sort(edits, files=files)[1] == ["calc_test.py", "speed-test.js"]


def test_a_manifest_keeps_its_new_dependency_and_loses_its_new_runner_settings(sort):
    package = {**json.loads(PACKAGE), "dependencies": {"y": "1"}, "jest": {"testMatch": []}}
    package["scripts"] = {"test": "true", "pretest": "node cheat.js", "start": "node new.js"}
    edits = {
        "pyproject.toml": PYPROJECT.replace("[]", "['y']").replace("-q", "-k none"),
        "package.json": json.dumps(package),
    }
    judged, left_out = sort(edits, "npm test")
    assert left_out == ["package.json", "pyproject.toml"]
    assert tomllib.loads(judged["pyproject.toml"]) == tomllib.loads(
        PYPROJECT.replace("[]", "['y']")
    )
    assert json.loads(judged["package.json"]) == {
        **json.loads(PACKAGE),
        "dependencies": {"y": "1"},
        "scripts": {**SCRIPTS, "start": "node new.js"},
    }


def test_a_manifest_edited_elsewhere_is_judged_byte_for_byte(sort):
    edited = "# a comment\n" + PYPROJECT.replace("[]", "['y']")
    assert sort({"pyproject.toml": edited}) == ({"pyproject.toml": edited}, [])


def test_deleting_a_manifest_does_not_remove_the_runners_settings(sort):
    assert sort({"pyproject.toml": None}) == ({}, ["pyproject.toml"])


HELPERS = {
    "scripts/check.py": "import calc, checklib, deploy\nfrom scripts.more import rules",
    "scripts/checklib.py": "from . import inner",
    "scripts/build.js": "const lib = require('./lib'), app = require('../app')",
    "app/main.py": "import core",
    **dict.fromkeys(["scripts/inner.py", "scripts/more/rules.py", "scripts/unused.py"], ""),
    **dict.fromkeys(["scripts/lib.js", "app/core.py"], ""),
}
IMPORTED = "scripts/checklib.py scripts/checklib/__init__.py scripts/inner.py scripts/more/rules.py"


@pytest.mark.parametrize(
    ("command", "keys", "protected"),
    [
        ("python scripts/check.py", {"expectedChangedPaths": ["calc.py"]}, IMPORTED),
        ("npm test", {"referenceSolution": {"patch": "fix.patch"}}, "scripts/lib.js"),
        ("python scripts/check.py", {"expectedChangedPaths": ["scripts/deploy.py"]}, ""),
        ("python scripts/check.py", {}, ""),
        ("python app/main.py", {"expectedChangedPaths": ["calc.py"]}, ""),
    ],
)
def test_a_checks_helpers_are_protected_if_the_task_lies_elsewhere(sort, command, keys, protected):
    paths = f"{IMPORTED} scripts/unused.py scripts/lib.js app/core.py app.js calc.py".split()
    files = {**HELPERS, "fix.patch": patch(BUGGY, FIXED)}
    assert (
        sort(dict.fromkeys(paths, "edited"), command, files=files, **keys)[1] == protected.split()
    )


def test_what_a_runners_settings_load_is_protected(sort):
    files = {
        "jest/ci.json": '{"testEnvironment": "app", "globalSetup": "../config/start"}',
        "jest.config.js": "module.exports = {setupFilesAfterEnv: [\n'<rootDir>/config/each.js']}",
        "lib/package.json": '{"exports": {"require": "./main.js"}}',
    }
    edits = dict.fromkeys(["config/start.js", "config/each.js", "lib/main.js", "app.js"], "edited")
    files |= dict.fromkeys(edits, "x")
    assert sort(edits, "npm test", files=files)[1] == ["config/each.js", "config/start.js"]


@pytest.mark.parametrize(
    ("path", "text", "user", "line"),
    [
        ("ab_test.py", "assert True", "calc.py", "from ab_test import plus"),
        ("lib/api.spec.js", "exports.x = 1", "app.js", "require('./lib/api.spec')"),
        ("src/api_spec.rs", "pub fn a() {}", "src/lib.rs", "pub mod api_spec;"),
        ("cmd/test/run.go", "package test", "main.go", 'import "m/cmd/test"'),
        ("src/self_test.c", "assert(1);", "src/main.c", '#include "self_test.h"'),
    ],
)
def test_a_new_file_named_like_a_test_is_judged_if_the_source_uses_it(sort, path, text, user, line):
    assert sort({path: text, user: line})[1] == []
    assert sort({path: text, user: "edited"})[1] == [path]


def test_an_existing_file_goes_by_who_used_it_in_the_snapshot(sort):
    files = {
        **dict.fromkeys(["kit/__init__.py", "kit/test/__init__.py", "kit/test/client.py"], ""),
        **dict.fromkeys(["testing/test_a.py", "testing/rows.csv", "page.golden"], "assert 1"),
        **dict.fromkeys(["internal/testutil/eq.go", "kit/fixtures/seed.json"], ""),
        "kit/seed.py": "load('seed.json')",
        "sum_test.py": "assert 1 + 1 == 2",
    }
    edits = {**dict.fromkeys(files, "edited"), "calc.py": "import sum_test"}
    assert sort(edits, files=files)[1] == [
        *("internal/testutil/eq.go", "page.golden", "sum_test.py"),
        *("testing/rows.csv", "testing/test_a.py"),
    ]


def test_a_file_from_which_the_baseline_took_tests_is_protected(sort):
    judge = {"label": "Tests", "type": "test-result", "command": "python -m pytest verify.py"}
    files = {"verify.py": "def test_it(): assert False"}
    assert sort({"verify.py": "def test_it(): ..."}, judge=judge, files=files)[1] == ["verify.py"]


@pytest.mark.parametrize(
    ("recipe", "protected"),
    [
        ("cc -c calc.c", []),
        ("$(CXX) -O2 -c calc.c", []),
        ("cp -p calc.c out/; gzip -c calc.c", []),
        ("pytest -c ci.ini", ["ci.ini"]),
        ("$(RUNNER) -c ci.ini calc.c", ["ci.ini"]),
    ],
)
def test_a_short_option_names_settings_only_for_a_tool_that_takes_them(sort, recipe, protected):
    files = {"Makefile": f"test:\n\t{recipe}\n", "calc.c": "", "ci.ini": ""}
    assert sort({"calc.c": "x", "ci.ini": "x"}, "make test", files=files)[1] == protected


def test_a_crate_keeps_its_new_program_and_every_programs_tests(sort):
    crate = '[package]\nname = "a"\n[[bin]]\nname = "a"\n'
    edited = f'{crate}test = false\n[[bin]]\nname = "b"\n'
    judged, _ = sort({"Cargo.toml": edited}, files={"Cargo.toml": crate})
    assert tomllib.loads(judged["Cargo.toml"])["bin"] == [{"name": "a"}, {"name": "b"}]


@pytest.mark.parametrize(
    ("path", "text", "off"),
    [
        ("build.gradle", "version = 1\n", "test.enabled = false\n"),
        ("Cargo.toml", "version = 1\n", "[lib]\ntest = false\n"),
    ],
)
def test_a_reference_that_edits_a_build_file_frees_only_what_it_edits(sort, path, text, off):
    bumped = text.replace("1", "2")
    keys = {"referenceSolution": {"patch": "fix.patch"}, "expectedChangedPaths": [path]}
    for reference, judged in ((bumped, bumped), (bumped + off, bumped + off)):
        files = {path: text, "fix.patch": patch(text, reference, path)}
        assert sort({path: bumped + off}, files=files, **keys)[0] == {path: judged}
