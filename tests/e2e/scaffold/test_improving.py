"""Drafted tests where they must be compiled in or registered, and drafts by a real CLI."""

import json
import subprocess
import sys

from arena_ls.pack.load import load_pack
from arena_ls.runner.assistant import Assistant
from arena_ls.runner.events import Observer
from arena_ls.runner.request import Options
from arena_ls.scaffold.improvement.improving import improve
from tests.e2e.scaffold.test_cmake import checking
from tests.support.agents.lab import in_lab, mock_variant
from tests.support.repositories import BIN, commit, write
from tests.support.samples.weak_pack import PROMPT, case, weak_pack, wrong_solution
from tests.support.tools import require

PACK = """\
id: calc
title: Add
prompt: add must give the sum of any two numbers.
baseCommit: "{base}"
referenceSolution: {{commit: "{fix}"}}
hiddenFiles: [{{commit: "{fix}", paths: [{hidden}]}}]
setupCommands: {setup}
judges:
  - type: patch-validation
    label: Tests
    testSuite: {suite}
    failToPassTests: ["{test}"]
"""


def drafted(repo, before, after, answer, **pack):
    base, fix = commit(repo, before), commit(repo, after)
    script = f"open('arena-answer.json', 'w').write({json.dumps(answer)!r})"
    command = json.dumps([sys.executable, "-S", "-c", script])
    settings = f'[agents.helper]\nadapter = "command"\ncommand = {command}\n'
    write(repo, {"arena.toml": settings, "a.yaml": PACK.format(base=base, fix=fix, **pack)})
    assistant = Assistant("helper", Options().settings(repo))
    pack_file = load_pack(repo / "a.yaml")
    result = improve(pack_file, assistant, ["tests"], Options(), Observer(), most_mutants=0)
    assert result.proven and result.changed, result
    return {each.name: each for each in result.drafts}


def change(name, *edits):
    keys = ("path", "old", "new")
    return {"name": name, "edits": [dict(zip(keys, edit, strict=True)) for edit in edits]}


def test_a_rust_test_goes_inside_the_source_and_lends_only_itself(tmp_path):
    require("cargo")
    lib = "pub fn add(a: i32, b: i32) -> i32 {\n    a - b\n}\n"
    manifest = '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n'
    inline = "#[cfg(test)]\nmod tests {\n#[test]\nfn odd() { assert!(super::add(1, 2) == 3); }\n}\n"
    answer = {
        "tests": [
            change("source", ("src/lib.rs", "", "pub fn more() {}\n")),
            change("inline", ("src/lib.rs", "", f"\n{inline}")),
        ],
        "wrongSolutions": [change("product", ("src/lib.rs", "a + b", "a * b"))],
    }
    fixed = {
        "src/lib.rs": lib.replace("a - b", "a + b"),
        "tests/sum.rs": "#[test]\nfn even() { assert!(calc::add(2, 2) == 4); }\n",
    }
    files = {"Cargo.toml": f"{manifest}[lib]\ndoctest = false\n", "src/lib.rs": lib}
    pack = {"hidden": "tests/sum.rs", "setup": [], "suite": "cargo test", "test": "even"}
    drafts = drafted(tmp_path, files, fixed, answer, **pack)
    assert "outside the tests" in drafts["source"].reason
    assert drafts["inline"].tests == ["src/lib.rs::tests::odd"] and drafts["product"].kept


def test_a_c_test_is_registered_or_joins_a_program(tmp_path):
    require("cmake")
    root = "cmake_minimum_required(VERSION 3.10)\nproject(calc C)\nadd_library(calc calc.c)\n"
    files = {
        "CMakeLists.txt": f"{root}enable_testing()\n{registered('even')}",
        "calc.c": "int add(int a, int b) { return a - b; }\n",
        "tests/even.c": checking("add(0, 0) == 0"),
    }
    fixed = {
        "calc.c": "int add(int a, int b) { return a + b; }\n",
        "tests/even.c": checking("add(2, 2) == 4"),
    }
    answer = {
        "tests": [
            change(
                "new",
                ("tests/odd.c", "", checking("add(1, 2) == 3")),
                ("CMakeLists.txt", "", registered("odd")),
            ),
            change("joined", ("tests/even.c", "== 4", "== 4 && add(-1, 0) == -1")),
        ],
        "wrongSolutions": [
            change("product", ("calc.c", "a + b", "a * b")),
            change("unsigned", ("calc.c", "a + b", "a < 0 ? b : a + b")),
        ],
    }
    setup = [{"label": "Configure", "command": "cmake -S . -B .arena/build"}]
    suite = "ctest --test-dir .arena/build"
    pack = {"hidden": "tests/even.c", "setup": setup, "suite": suite, "test": "ctest::even"}
    drafts = drafted(tmp_path, files, fixed, answer, **pack)
    assert all(each.kept for each in drafts.values()), drafts
    assert (drafts["new"].tests, drafts["joined"].reason) == (
        ["ctest::odd"],
        "It rejects unsigned.",
    )


def registered(name):
    return (
        f"add_executable({name} tests/{name}.c)\ntarget_link_libraries({name} calc)\n"
        f"add_test(NAME {name} COMMAND {name})\n"
    )


def test_a_real_cli_drafts_and_then_sees_only_the_prompt(tmp_path):
    repo, log = tmp_path / "repo", tmp_path / "requests.jsonl"
    repo.mkdir()
    pack = weak_pack(repo)
    pack.write_text(pack.read_text().replace("python -S", "python3 -S"))
    write(repo, {"arena.toml": mock_variant("real", "codex")})
    answer = {
        "prompt": PROMPT,
        "tests": [case("half", "limits.clamp(1.5, 1, 3) == 1.5")],
        "wrongSolutions": [wrong_solution("rounds", "return round(min(value, high))")],
    }
    command = [BIN / "arena", "improve", pack, "--assist", "real", "--max-mutants", 0]
    command += ["--sandbox", "require", "--json"]
    script = {"file": "arena-answer.json", "content": json.dumps(answer) + "\n", "log": log}
    argv = in_lab(command, tmp_path / "home", env={"ARENA_HOME": tmp_path / "arena"}, **script)

    result = subprocess.run(argv, cwd=repo, capture_output=True, text=True, timeout=900)

    assert result.returncode == 0, result.stdout + result.stderr
    said = json.loads(result.stdout)
    assert [each["kept"] for each in said["drafts"]] == [True] * 3
    assert (said["goes"], said["attempt"]["solved"]) == (3, False) and said["costUsd"] > 0
    first, *_, last = log.read_text(encoding="utf-8").splitlines()
    assert "_is_below" in first and "_is_below" not in last and PROMPT in last
