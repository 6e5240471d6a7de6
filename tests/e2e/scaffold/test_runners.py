"""Packs from commits with real runners, each with a test that has to be kept from running."""

import json
import os

import pytest

from arena_ls.results.records.proofs import load_proof
from tests.support.repositories import commit
from tests.support.scaffolding import NODE_TEST, from_head
from tests.support.tools import require

OLD = """
test('zero', () => assert.equal(add(1, 0), 1));
test('subtracts (wrongly)', () => assert.equal(add(3, 1), 2));
"""
NEW = "test('adds', () => assert.equal(add(1, 2), 3));\n"
IMPORTS = "import assert from 'node:assert';\nimport {add} from './calc.js';\n"
JAVASCRIPT = {
    "jest": (
        "const assert = require('node:assert');\nconst {add} = require('./calc.js');\n",
        "exports.add =",
    ),
    "vitest": (f"import {{test}} from 'vitest';\n{IMPORTS}", "export const add ="),
    "node --test": (f"{NODE_TEST}import {{add}} from './calc.js';\n", "export const add ="),
}


def put_on_path(monkeypatch, program, folder):
    monkeypatch.setenv("PATH", f"{require(program, folder).parent}{os.pathsep}{os.environ['PATH']}")


def passing_before(repo, pack):
    [baseline] = load_proof(repo, pack.id).baseline
    return [name for name, status in baseline.tests.items() if status == "passed"]


@pytest.mark.parametrize("runner", JAVASCRIPT)
def test_javascript(tmp_path, monkeypatch, runner):
    put_on_path(monkeypatch, "jest", "test-runners/node_modules/.bin")
    head, export = JAVASCRIPT[runner]
    package = {"type": "commonjs" if runner == "jest" else "module", "scripts": {"test": runner}}
    source = f"{export} (a, b) => a - b;\n"
    files = {"package.json": json.dumps(package), "calc.js": source, "old.test.js": head + OLD}
    commit(tmp_path, files)
    commit(tmp_path, {"calc.js": source.replace("a - b", "a + b"), "new.test.js": head + NEW})
    pack, warnings = from_head(tmp_path)
    assert pack.judges[0].fail_to_pass_tests == ["new.test.js::adds"]
    assert pack.judges[0].exempt_tests == []
    assert passing_before(tmp_path, pack) == ["old.test.js::zero"]
    assert "broken by the commit: 1 test" in warnings


def test_go(tmp_path, monkeypatch):
    put_on_path(monkeypatch, "go", "go/bin")
    source = "package calc\nfunc Add(a, b int) int { return a - b }\n"
    head = 'package calc\nimport "testing"\n'
    check = "func Test{}(t *testing.T) {{ if Add({}) != {} {{ t.Fail() }} }}\n".format
    old = head + check("Zero", "1, 0", 1) + check("Subtracts", "3, 1", 2)
    commit(tmp_path, {"go.mod": "module calc\ngo 1.20\n", "calc.go": source, "old_test.go": old})
    new = head + check("Adds", "1, 2", 3)
    commit(tmp_path, {"calc.go": source.replace("a - b", "a + b"), "new_test.go": new})
    pack, _ = from_head(tmp_path)
    assert pack.judges[0].fail_to_pass_tests == ["calc::TestAdds"]
    assert passing_before(tmp_path, pack) == ["calc::TestZero"]
