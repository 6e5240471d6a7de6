"""Packs from commits of Node projects, with no package manager on PATH but npm."""

import json

import pytest

from tests.support.repositories import commit
from tests.support.scaffolding import NODE_TEST, from_head
from tests.support.tools import TOOLS, missing

BUGGY, FIXED = "exports.add = (a, b) => a - b;\n", "exports.add = (a, b) => a + b;\n"
MOCHA = "const {equal} = require('assert'), {add} = require('../calc.js');\n"
AVA = "const test = require('ava'), {add} = require('../calc.js');\n"


@pytest.fixture(autouse=True)
def other_nodes(monkeypatch):
    monkeypatch.setenv("NVM_DIR", str(TOOLS / "nvm"))


def require_node(version):
    if not (TOOLS / f"nvm/versions/node/v{version}/bin/node").exists():
        missing(f"Node {version}")


def mined(repo, package, old, new, files=()):
    files = {".gitignore": "node_modules\n.yarn\n", "calc.js": BUGGY, **old, **dict(files)}
    commit(repo, {"package.json": json.dumps(package), **files})
    commit(repo, {"calc.js": FIXED, **new})
    pack, warnings = from_head(repo, sandbox="auto")
    assert "did not work" not in warnings
    assert "Left out" not in warnings
    return pack, [step.command for step in pack.setup_commands]


def test_mocha_with_the_node_and_the_packages_of_its_time(tmp_path, monkeypatch):
    require_node(14)
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2020-12-01T12:00:00Z")
    package = {"scripts": {"test": "mocha"}, "devDependencies": {"mocha": "*"}}
    versions = "equal(parseInt(process.versions.node), 14);"
    versions += "equal(require('mocha/package').version, '8.2.1');"
    old = {"test/old.js": f"{MOCHA}it('is 2020', () => {{ {versions} }});\n"}
    new = {"test/new.js": f"{MOCHA}it('adds', () => equal(add(1, 2), 3));\n"}
    pack, _ = mined(tmp_path, package, old, new, {".nvmrc": "lts/fermium\n"})
    assert pack.toolchain == {"node": "14"}
    assert pack.judges[0].fail_to_pass_tests == ["adds"]


def test_ava_with_yarn_1(tmp_path):
    package = {"scripts": {"test": "ava"}, "devDependencies": {"ava": "5.3.1"}}
    package["packageManager"] = "yarn@1.22.22"
    old = {"test/old.js": f"{AVA}test('zero', t => t.is(add(1, 0), 1));\n"}
    new = {"test/new.js": f"{AVA}test('adds', t => t.is(add(1, 2), 3));\n"}
    pack, setup = mined(tmp_path, package, old, new)
    assert setup[-1].startswith("yarn install --frozen-lockfile")
    assert [name[-4:] for name in pack.judges[0].fail_to_pass_tests] == ["adds"]


@pytest.mark.parametrize("manager", ["pnpm@11.0.8", "yarn@4.5.3"])
def test_a_script_finds_the_manager_that_the_project_names(tmp_path, manager):
    require_node(22)
    name = manager.partition("@")[0]
    scripts = {"build": "node --version", "test": f"{name} run build && node --test"}
    # Its install script is one that nobody approved.
    package = {"packageManager": manager, "scripts": scripts, "dependencies": {"core-js": "2.6.12"}}
    head = f"{NODE_TEST}import 'core-js/library/fn/array/from.js';\nimport calc from './calc.js';\n"
    new = {"new.test.mjs": f"{head}test('adds', () => assert.equal(calc.add(1, 2), 3));\n"}
    pack, setup = mined(tmp_path, package, {}, new)
    assert setup[-1] == f"{name} install"
    assert pack.judges[0].fail_to_pass_tests == ["new.test.mjs::adds"]
    assert name != "pnpm" or int(pack.toolchain["node"]) >= 22
