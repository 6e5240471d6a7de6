"""Windows' batch files, as npm really writes them, started with real Node on any system."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from arena_ls.execution.process.command import Command
from arena_ls.system import batch_files, programs
from arena_ls.system.batch_files import BatchFileError, without_cmd
from tests.support.launchers import make_launcher, script
from tests.support.repositories import write
from tests.support.tools import require

AWKWARD = ['approval_policy="never"', "%PATH%", "a & b | c > d", "one\r\ntwo", "^!(", "a b\\", ""]
ECHO = "#!/usr/bin/env node\nconsole.log(JSON.stringify(process.argv.slice(2)))\n"
PNPM = r"""@SETLOCAL
@IF NOT DEFINED NODE_PATH (
  @SET "NODE_PATH=/store"
) ELSE (
  @SET "NODE_PATH=/store;%NODE_PATH%"
)
@IF EXIST "%~dp0\node.exe" (
  "%~dp0\node.exe"  "%~dp0\..\tool\cli.js" %*
) ELSE (
  @SET PATHEXT=%PATHEXT:;.JS;=;%
  node  "%~dp0\..\tool\cli.js" %*
)
"""


@pytest.fixture(autouse=True)
def as_on_windows(monkeypatch):
    monkeypatch.setattr(batch_files, "WINDOWS", True)


@pytest.fixture(scope="module")
def npm():
    program = require("npm").resolve()
    beside = program.parent / "node_modules/npm"
    return beside if beside.is_dir() else program.parents[1]


def batch(path, text):
    script(path, "").write_bytes(text.replace("\n", "\r\n").encode())
    return str(path)


def test_npms_shim_is_given_every_argument_as_it_is(tmp_path, npm):
    folder = tmp_path / "R&D 100% é"
    target = write(folder, {"node_modules/codex/bin/codex.js": ECHO}) / "node_modules/codex/bin"
    make = "require(process.argv[1])(...process.argv.slice(2))"
    paths = [npm / "node_modules/cmd-shim", target / "codex.js", folder / "codex"]
    subprocess.run([require("node"), "-e", make, *paths], check=True)
    done = make_launcher(tmp_path).run(Command([str(folder / "codex.cmd"), *AWKWARD]))
    assert (done.stderr, json.loads(done.stdout)) == ("", AWKWARD)


def test_npm_itself_is_the_upgraded_one_if_there_is_one(tmp_path, npm):
    shim = batch(tmp_path / "node/npm.cmd", (npm / "bin/npm.cmd").read_text())
    node = str(script(tmp_path / "node/node.exe", ""))
    cli, variables = Path("node_modules/npm/bin/npm-cli.js"), {"APPDATA": str(tmp_path)}
    bundled = str(tmp_path / "node" / cli)
    assert without_cmd([shim, "a@^1"], variables)[0] == [node, bundled, "a@^1"]
    upgraded = str(script(tmp_path / "npm" / cli, ""))
    assert without_cmd([shim, "a@^1"], variables)[0] == [node, upgraded, "a@^1"]


@pytest.mark.parametrize(("given", "expected"), [({}, "/store"), ({"Node_Path": "x"}, "/store;x")])
def test_pnpms_shim_sets_its_variables(tmp_path, given, expected):
    shim = batch(tmp_path / "bin/tool.CMD", PNPM)
    argv, variables = without_cmd([shim, *AWKWARD], {"PATH": os.environ["PATH"], **given})
    assert argv == [programs.which("node"), str(tmp_path / "tool/cli.js"), *AWKWARD]
    assert variables["NODE_PATH"] == expected


def test_our_own_stand_in_leads_on_through_another_shim(tmp_path, monkeypatch):
    inner = batch(tmp_path / "José 5%/pytest.cmd", f'@"{sys.executable}" -m pytest %*\n')
    with monkeypatch.context() as patch:
        patch.setattr(programs, "WINDOWS", True)
        name, text = programs.shim("test", [inner, "-q"])
    assert (name, text.startswith("@chcp 65001"), "5%%" in text) == ("test.cmd", True, True)
    outer = write(tmp_path, {name: text.encode()}) / name
    expected = [sys.executable, "-m", "pytest", "-q", "a|b"]
    assert without_cmd([str(outer), "a|b"], {})[0] == expected


def test_an_agent_starts_on_the_users_node_and_not_the_packs(tmp_path, monkeypatch):
    monkeypatch.setattr(programs, "WINDOWS", True)
    old, users = (str(script(tmp_path / name / "node.exe", "")) for name in ("old", "users"))
    batch(tmp_path / "pack/node.cmd", f'@"{old}" %*\n')
    variables = {"PATH": os.pathsep.join([str(tmp_path / "pack"), str(tmp_path / "users")])}
    argv = [batch(tmp_path / "bin/tool.cmd", PNPM)]
    assert without_cmd(argv, variables)[0][0] == old
    assert without_cmd(argv, variables, skip_stand_ins=True)[0][0] == users


@pytest.mark.parametrize(
    "text",
    [
        "call prepare.bat\nnode a.js %*\n",
        "node a.js %*\ndel a.log\n",
        "node a.js %* > a.log\n",
        "node a.js & node b.js %*\n",
        'node "%1" %*\n',
        "setlocal EnableDelayedExpansion\nnode a.js %*\n",
        "exit /b\nnode a.js %*\n",
        '"%~dp0\\build.bat" %*\n',
        "",
    ],
)
def test_any_other_batch_file_gets_only_harmless_arguments(tmp_path, text):
    program = batch(tmp_path / "build.bat", text)
    assert without_cmd([program, "-Dtest=A#b"], {})[0] == [program, "-Dtest=A#b"]
    for argument in AWKWARD[:5]:
        with pytest.raises(BatchFileError, match="is a batch file"):
            without_cmd([program, argument], {})


def test_a_shim_whose_program_is_missing_does_not_start(tmp_path):
    shim = batch(tmp_path / "tool.cmd", "@no-such-node a.js %*\n")
    done = make_launcher(tmp_path).run(Command([shim]))
    assert done.ending == "not-started"
    assert done.stderr == f"{shim} starts no-such-node, which was not found."
