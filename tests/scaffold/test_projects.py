import json
from types import SimpleNamespace

import pytest

from arena_ls.scaffold.projects.detection import main_projects, owners
from arena_ls.scaffold.tree import tree_of
from tests.support.repositories import write

PIP = "python -m pip install"
BUILDS = '[build-system]\nrequires = ["hatchling"]\n'
NPM = "--no-audit --no-fund"


def best(repo, files, programs=("node", "npm"), packages=("pytest",)):
    write(repo, files)
    host = SimpleNamespace(has=programs.__contains__, python_packages=frozenset(packages))
    with tree_of(repo) as tree:
        return main_projects(tree)[0].recipes(tree, host)[0]


@pytest.mark.parametrize(
    ("files", "install"),
    [
        ({"pyproject.toml": BUILDS}, None),
        ({"pyproject.toml": "not [toml", "setup.py": "def ("}, None),
        ({"requirements.txt": "attrs\n"}, f"{PIP} -r requirements.txt pytest"),
        (
            {"pyproject.toml": BUILDS + '[project.optional-dependencies]\ntest=["pytest", "six"]'},
            f"{PIP} -e '.[test]'",
        ),
        (
            {
                "pyproject.toml": BUILDS
                + '[dependency-groups]\na = ["six"]\ndev = ["ruff", {include-group = "a"}]'
            },
            f"{PIP} -e . six pytest",
        ),
        (
            {"pyproject.toml": BUILDS + '[tool.poetry.group.dev.dependencies]\nsix = "^1.2"'},
            f"{PIP} -e . 'six>=1.2,<2' pytest",
        ),
        (
            {"setup.py": "T = ['six']\nsetup(extras_require={'tests': T})"},
            f"{PIP} -e '.[tests]' pytest",
        ),
        (
            {"pyproject.toml": '[dependency-groups]\ntest=["pytest", "six"]', "uv.lock": ""},
            "uv sync --frozen --group test",
        ),
    ],
)
def test_python_setup(repo, files, install):
    recipe = best(repo, {"tests/test_a.py": "", **files}, programs=("uv",))
    assert [step.command for step in recipe.setup][-1:] == ([install] if install else [])


def test_pytest_is_installed_where_the_machine_lacks_it(repo):
    recipe = best(repo, {"test_a.py": ""}, packages=())
    assert [step.command for step in recipe.setup] == ["python -m venv .venv", f"{PIP} pytest"]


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
        ({"test": 'echo "Error: no test specified" && exit 1'}, None),
    ],
)
def test_node_test_command(repo, scripts, command):
    recipe = best(repo, {"package.json": json.dumps({"scripts": scripts}), "a.test.js": ""})
    assert (recipe.tests and recipe.tests.command) == command


@pytest.mark.parametrize(
    ("lock", "install"),
    [
        ("package-lock.json", f"npm ci {NPM}"),
        ("pnpm-lock.yaml", "npx --yes pnpm@10 install --frozen-lockfile"),
        ("yarn.lock", "npx --yes yarn@1 install --frozen-lockfile"),
        ("README.md", f"npm install --no-package-lock {NPM}"),
    ],
)
def test_node_setup(repo, lock, install):
    recipe = best(repo, {"package.json": '{"devDependencies": {"jest": "30"}}', lock: ""})
    assert [step.command for step in recipe.setup] == [install]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_manifests_as_windows_saves_them(repo, encoding):
    manifest = '{"scripts":\r\n{"test": "jest"}}\r\n'.encode(encoding)
    assert best(repo, {"package.json": manifest, "a.test.js": ""}).tests.command == "jest"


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
        tests = project.recipes(tree, SimpleNamespace(has=lambda program: True))[0].tests
    assert (tests.command, tests.cwd) == (command, cwd)
