"""Which package manager, packages and Node a commit gets."""

import json
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

from arena_ls.ecosystems.node.recipes import recipes
from arena_ls.ecosystems.node.releases import allows
from arena_ls.scaffold.tree import tree_of
from tests.support.repositories import write

BERRY_3 = "__metadata:\n  version: 6\n"


def found(folder, year, files=(), *, can_fetch=True, **package):
    package = {"devDependencies": {"jest": "*"}, **package}
    write(folder, {"package.json": json.dumps(package), "a.test.js": "", **dict(files)})
    host = SimpleNamespace(
        has=("node", "npm").__contains__,
        version=lambda key: "20.20.2",
        installed_versions=lambda key: ["20.20.2"],
        can_provide=lambda key, version: can_fetch,
    )
    with tree_of(folder) as tree:
        tree.date = datetime(year, 6, 1, tzinfo=UTC) if year else None
        return recipes(tree, host)


@pytest.mark.parametrize(
    ("files", "manager", "node"),
    [
        ({"pnpm-lock.yaml": "lockfileVersion: 5.3"}, "pnpm@6", "18"),
        ({"pnpm-lock.yaml": "lockfileVersion: '6.0'"}, "pnpm@8", "20"),
        ({"pnpm-lock.yaml": "lockfileVersion: '9.0'"}, "pnpm@9", "20"),
        ({"pnpm-lock.yaml": "---\nlockfileVersion: '9.0'"}, "pnpm@11", "22"),
        ({"yarn.lock": "# yarn lockfile v1"}, "yarn@1", "20"),
        ({"yarn.lock": BERRY_3}, "@yarnpkg/cli-dist@3", "20"),
        ({"yarn.lock": BERRY_3, ".yarnrc.yml": "yarnPath: y.cjs", "y.cjs": ""}, "yarn@1", "20"),
    ],
)
def test_the_lock_file_chooses_the_manager_and_a_node_that_runs_it(tmp_path, files, manager, node):
    best = found(tmp_path, 2024, files)[0]
    assert (best.setup[0].command.split()[-1], best.toolchain) == (manager, {"node": node})


def test_only_packages_that_no_lock_file_pins_are_chosen_by_date(tmp_path):
    before = "--before=2020-06-01T00:00:00Z"
    *dated, last_resort = (each.setup[0].command for each in found(tmp_path, 2020))
    assert all(before in each for each in dated)
    assert "--before" not in last_resort
    assert "--before" not in found(tmp_path, None)[0].setup[0].command
    locked = found(tmp_path, 2020, {"package-lock.json": '{"lockfileVersion": 1}'})[0]
    assert locked.setup[0].command.startswith("npm ci --legacy-peer-deps --no-audit")


@pytest.mark.parametrize(
    ("year", "given", "nodes"),
    [
        (2020, {}, ["20", "12"]),
        (2020, {"can_fetch": False}, ["20"]),
        (2020, {"engines": {"node": "^10 || ^14"}}, ["14", "20"]),
        (2025, {"files": {".nvmrc": "v24.1.0\r\n"}}, ["24", "20"]),
        (2026, {"packageManager": "pnpm@11.1.0+sha512.ab", "can_fetch": False}, ["24"]),
        (None, {"packageManager": "pnpm@11.1.0"}, ["22"]),
        (None, {}, [None]),
    ],
)
def test_the_node_of_its_time_is_for_where_the_current_one_will_not_do(
    tmp_path, year, given, nodes
):
    every = found(tmp_path, year, **given)
    assert [each.toolchain.get("node") for each in every if each.setup == every[0].setup] == nodes


def test_npm_is_no_fallback_where_it_cannot_work(tmp_path):
    every = found(tmp_path, 2025, {"pnpm-lock.yaml": ""}, dependencies={"a": "workspace:*"})
    assert {each.setup[-1].command for each in every} == {"pnpm install --frozen-lockfile"}


def test_ranges():
    for text in (">= 18.0.0", "20.x", "^18 || ^20.5", "18 - 20", "~20.20", "*", "", "<=20", "lts"):
        assert allows(text, (20, 20, 2)), text
    for text in (">=22.13", ">20", "^18", ">=14 <20", "~20.5", "12 - 18", "20.1.0"):
        assert not allows(text, (20, 20, 2)), text


def test_the_last_resort_widens_the_pins_that_a_registry_may_have_lost(tmp_path):
    wanted = {"jest": "^29.1.0", "top-sites": "1.1.89", "bench": "0.2.4"}
    first, *_, last = found(tmp_path, 2022, devDependencies=wanted)
    assert "top-sites" not in first.setup[0].command
    assert last.setup[0].command.endswith("--no-package-lock top-sites@1 bench@0.2")


@pytest.mark.parametrize(("test", "place"), [("jest", 1), ("npm run build && jest && tsd", 0)])
def test_the_project_is_built_for_tests_that_may_load_its_build(tmp_path, test, place):
    every = found(tmp_path, 2024, scripts={"build": "tsc", "test": test})
    assert [each.setup[-1].command for each in every].index("npm run build") == place


def test_node_tap_is_given_the_flags_of_its_version(tmp_path):
    [best, *_] = found(tmp_path, 2022, devDependencies={"tap": "^16.0.1"})
    assert best.tests.command == "tap --no-coverage --no-check-coverage --reporter=tap"


def test_an_install_that_builds_is_not_the_step_to_repeat_after_a_patch(tmp_path):
    [best, *_] = found(tmp_path, 2024, scripts={"prepare": "tsc", "test": "jest"})
    assert [step.command.split(" -")[0] for step in best.setup] == [
        "npm install",
        "npm run prepare",
    ]


def test_the_second_install_leaves_out_the_tools_that_neither_tests_nor_build_use(tmp_path):
    scripts = {"test": "eslint . && covert test", "build": "babel src", "dist": "browserify a.js"}
    scripts |= {"clean": "rimraf lib && mkdirp lib", "check": "tape test/*.js"}
    names = "tape covert eslint @me/eslint-config babel preset browserify rimraf mkdirp"
    files = {"test/index.js": "require('mkdirp/sync')", "eslint.config.js": "import 'eslint'"}
    wanted = dict.fromkeys(names.split(), "1")
    every = found(tmp_path, 2020, files, scripts=scripts, devDependencies=wanted)
    _, lean, *_ = dict.fromkeys(each.setup[0].command for each in every)
    assert lean.startswith("npm uninstall --no-save")
    assert lean.endswith("=60000 covert eslint @me/eslint-config browserify rimraf")


@pytest.mark.parametrize(
    ("pretest", "built_by", "command"),
    [
        ("npm run lint && npm run build", "npm run build", "jest"),
        ("npm run build && xo", "npm run build", "jest"),
        ("npm run build && xo && node fixtures.js", "", "npm test"),
    ],
)
def test_a_script_that_builds_and_lints_is_judged_without_its_lint(
    tmp_path, pretest, built_by, command
):
    scripts = {"pretest": pretest, "lint": "check", "build": "rm -r lib && tsc", "test": "nyc jest"}
    [best, *_] = found(tmp_path, 2024, scripts=scripts)
    assert (best.tests.built_by, best.tests.command, len(best.setup)) == (built_by, command, 1)
