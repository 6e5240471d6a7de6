import json
from types import SimpleNamespace

import pytest

from arena_ls.scaffold.detection import main_projects, owners, projects_to_test
from arena_ls.scaffold.tree import tree_of
from tests.support.repositories import commit, write


@pytest.fixture
def repo(tmp_path):
    (tmp_path / "my repo").mkdir()
    return tmp_path / "my repo"


def best(repo, files, programs=("node", "npm"), packages=("pytest",)):
    write(repo, files)
    host = SimpleNamespace(
        has=programs.__contains__, output_of=lambda _: json.dumps([packages, []])
    )
    with tree_of(repo) as tree:
        return main_projects(tree)[0].recipes(tree, host)[0]


def test_a_commit_is_no_older_than_its_forebears_unless_their_clock_was_wrong(repo, monkeypatch):
    for year in (2021, 2099, 2019):
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"{year}-06-01T12:00:00Z")
        commit(repo, {"year": str(year)})
    with tree_of(repo, "HEAD") as tree:
        assert tree.date.year == 2021


def test_pytest_is_installed_where_the_machine_lacks_it(repo):
    recipe = best(repo, {"test_a.py": ""}, packages=())
    assert recipe.setup[-1].command == "uv pip install pytest"


def test_pytest_options_that_would_hide_tests_are_undone(repo):
    recipe = best(repo, {"test_a.py": "", "pytest.ini": "[pytest]\naddopts = -vx --cov=a"})
    assert recipe.tests.command == "python -m pytest --maxfail=0 --no-cov"


@pytest.mark.parametrize(
    ("scripts", "command"),
    [
        ({"test": "eslint . && vitest --coverage"}, "vitest run"),
        ({"test": "npm run unit && tsd", "unit": "c8 --100 node --test"}, "node --test"),
        ({"test": "cross-env TZ=UTC jest --ci"}, "jest --ci"),
        ({"test": "node --test test/*.js"}, "npm test"),
        ({"pretest": "npm run build", "build": "tsc", "test": "jest"}, "npm test"),
        ({"test": "mocha -R dot"}, "mocha --reporter tap"),
        ({"test": "istanbul cover _mocha -- -b -u tdd"}, "mocha -u tdd --reporter tap"),
        ({"test": "tsc && mocha --bail"}, "npm test -- --no-bail --reporter tap"),
        ({"test": "jest --bail 1 -u --coverageDirectory out"}, "jest --coverageDirectory out"),
        ({"test": "vitest --run typecheck && vitest run"}, "vitest run"),
        ({"test": "jest test/*.js"}, "npm test"),
        ({"test": "node --experimental-vm-modules node_modules/jest/bin/jest.js"}, "npm test"),
        ({"pretest": "eslint .", "test": "nyc tape test/*.js | faucet"}, "tape 'test/*.js'"),
        (
            {"test": "tap --100 -R dot", "posttest": "eslint ."},
            "tap --disable-coverage --allow-empty-coverage --reporter=tap",
        ),
        ({"test": 'echo "Error: no test specified" && exit 1'}, None),
    ],
)
def test_node_test_command(repo, scripts, command):
    recipe = best(repo, {"package.json": json.dumps({"scripts": scripts}), "a.test.js": ""})
    assert (recipe.tests and recipe.tests.command) == command


@pytest.mark.parametrize("script", ["node test", "covert test", "nyc node test | faucet"])
def test_a_tape_suite_that_node_starts_runs_without_the_lint_and_the_audit(repo, script):
    scripts = {"pretest": "node lint.js", "test": script, "posttest": "npx aud"}
    package = json.dumps({"scripts": scripts, "devDependencies": {"tape": "5"}})
    tests = best(repo, {"package.json": package, "test/index.js": ""}).tests
    assert (tests.command, tests.type) == ("node test", "test-result")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_manifests_as_windows_saves_them(repo, encoding):
    manifest = '{"scripts":\r\n{"test": "jest"}}\r\n'.encode(encoding)
    assert best(repo, {"package.json": manifest, "a.test.js": ""}).tests.command == "jest"


@pytest.mark.parametrize(
    ("file", "settings", "command"),
    [
        (".mocharc.yml", "bail: true", "mocha --no-bail --reporter tap"),
        (".mocharc.json", '{"bail": false}', "mocha --reporter tap"),
        (
            "ava.config.js",
            "export default {failFast: true}",
            "ava --no-fail-fast --timeout=2m --tap",
        ),
        ("jest.config.js", "module.exports = {bail: 1}", "jest --bail=0"),
        ("vite.config.ts", "export default {test: {bail: 1}}", "vitest run --bail=0"),
    ],
)
def test_a_runner_does_not_stop_at_the_first_failure(repo, file, settings, command):
    package = json.dumps({"scripts": {"test": command.split()[0]}})
    assert best(repo, {"package.json": package, file: settings}).tests.command == command


def test_cargo_checks_every_member_and_fails_on_clippys_warnings(repo):
    files = {"Cargo.toml": "[package]\n[workspace]", "clippy.toml": "", "src/lib.rs": "#[test]"}
    assert [check.command for check in best(repo, files).checks] == [
        "cargo build --workspace",
        "cargo test --workspace",
        "cargo clippy --workspace -- -D warnings",
    ]


@pytest.mark.parametrize(("version", "flag"), [("1.9", " -mod=vendor"), ("1.14", "")])
def test_go_uses_the_vendor_folder_of_an_old_module(repo, version, flag):
    manifest = f"module a\ngo {version}\nrequire b v1.0.0\n"
    recipe = best(repo, {"go.mod": manifest, "vendor/modules.txt": "", "a_test.go": ""})
    assert (recipe.setup, recipe.tests.command) == ((), f"go test{flag} ./...")


def test_jest_leaves_coverage_out(repo):
    files = {"package.json": '{"scripts": {"test": "jest"}, "jest": {"collectCoverage": true}}'}
    assert best(repo, files).tests.command == "jest --coverage=false"


@pytest.mark.parametrize(
    ("own", "command", "cwd"),
    [
        ({}, "vitest run packages/a/", ""),
        ({"packages/a/vitest.config.ts": ""}, "vitest run", "packages/a"),
        ({"packages/a/package.json": '{"scripts": {"test": "jest"}}'}, "jest", "packages/a"),
    ],
)
def test_a_package_without_test_settings_is_tested_from_the_root(repo, own, command, cwd):
    root = {
        "scripts": {"test": "vitest"},
        "devDependencies": {"vitest": "4"},
        "workspaces": ["*/*"],
    }
    test = "packages/a/a.spec.ts"
    write(
        repo, {"package.json": json.dumps(root), "packages/a/package.json": "{}", test: "", **own}
    )
    with tree_of(repo) as tree:
        [project] = owners(tree, [test])
        host = SimpleNamespace(has=lambda _: True, version=lambda _: None)
        tests = project.recipes(tree, host)[0].tests
    assert (tests.command, tests.cwd) == (command, cwd)


@pytest.mark.parametrize(("script", "owner"), [("spec_test.py", "cmake"), ("other.py", "python")])
def test_a_script_that_the_build_starts_is_tested_through_that_build(repo, script, owner):
    tests, sources = ["test/spec_test.py"], ["src/a.c"]
    builds = {"CMakeLists.txt": "", "test/CMakeLists.txt": f"add_test(spec python {script})"}
    with tree_of(write(repo, builds | dict.fromkeys([*tests, *sources], ""))) as tree:
        assert projects_to_test(tree, tests, sources)[0].ecosystem.name == owner
