import errno
import json
from importlib import import_module

import pytest

from arena_ls.ecosystems.commands.recognition import recognise
from arena_ls.judges.files.reading import UntrustedFiles
from arena_ls.judges.types.compilation import build_argv
from arena_ls.pack.dialects.policy import CommandPolicy
from arena_ls.pack.judges import JUDGE_TYPES, CompilationJudge
from tests.support.judging import places


@pytest.mark.parametrize("kind", JUDGE_TYPES)
def test_every_type_has_its_file(kind):
    assert callable(import_module(f"arena_ls.judges.types.{kind.replace('-', '_')}").evaluate)


def test_a_command_goes_by_its_exit_status(testbed):
    assert testbed.judge("command", command=testbed.printing("FAILED")).verdict == "passed"
    result = testbed.judge("command", command=testbed.printing("PASSED", 3))
    assert result.message == (
        "Expected `python -S tool.py` to exit with status 0, but it exited with status 3."
    )


def test_evidence_is_plain_bounded_and_free_of_scratch_paths(testbed):
    temp = testbed.exam.launcher.temp
    text = (
        "x" * 500 + "\n"
    ) * 99 + f"\x1b]0;title\x07\x1b[31m{testbed.root}/a.py {temp}/b\x1b[0m\x08"
    (evidence,) = testbed.judge("command", command=testbed.printing(text, 1)).evidence
    assert evidence.detail.endswith("x\na.py <temp>/b")
    assert len(evidence.detail) <= 4000


@pytest.mark.parametrize("kind", ["command", "test-result", "lint-check", "compilation"])
def test_a_timeout_fails_with_no_remedy(testbed, kind):
    testbed.write({"slow.py": "import time; time.sleep(600)"})
    result = testbed.judge(kind, command="python -S slow.py", timeoutMs=100)
    assert (result.verdict, result.remedy) == ("failed", None)
    assert "timed out after 0.1 s" in result.message


@pytest.mark.posix
@pytest.mark.parametrize(
    ("fields", "has_remedy"),
    [
        ({"command": "sh -c true"}, True),
        ({"command": "echo a && echo b"}, True),
        ({"command": "no-such-tool"}, True),
        ({"command": "echo", "cwd": "not-written-yet"}, False),
        ({"command": "echo", "cwd": ".."}, False),
        ({"command": "./not-written-yet"}, False),
        ({"command": "python not_written_yet.py"}, False),
        ({"command": "python -m not_written_yet"}, False),
        ({"command": "npm run absent"}, True),
        ({"command": "npm test"}, True),
    ],
)
def test_a_judge_that_cannot_start_fails_and_stays_critical(testbed, fields, has_remedy):
    testbed.given(policy=CommandPolicy(allow=frozenset({"no-such-tool"})))
    testbed.write({"package.json": '{"scripts": {"test": "no-such-runner"}}'})
    result = testbed.judge("command", critical=True, weight=3, **fields)
    assert (result.verdict, result.critical, result.weight) == ("failed", True, 3)
    assert bool(result.remedy) == has_remedy


def judge_script(testbed, content):
    testbed.write({"checks/run": content})
    (testbed.root / "checks/run").chmod(0o755)
    return testbed.judge("command", command="./run", cwd="checks")


@pytest.mark.posix
@pytest.mark.parametrize(
    ("content", "remedy"),
    [
        (
            b"#!/no/such/bash -e\n",
            "Install /no/such/bash, or name another interpreter in checks/run",
        ),
        (b"#!/usr/bin/env no-such-bash\n", "Install `no-such-bash`"),
        (b"#!/usr/bin/env no-such-python3.99\n", "Install `no-such-python3.99`"),
        (b"#!/bin/sh\r\ntrue\r\n", "Save checks/run with LF"),
        (b"#!/usr/bin/env sh\r\ntrue\r\n", "Save checks/run with LF"),
    ],
)
def test_a_script_without_its_interpreter_has_a_remedy(testbed, content, remedy):
    assert remedy in judge_script(testbed, content).remedy


@pytest.mark.posix
def test_a_script_that_started_or_that_the_agent_may_mend_has_no_remedy(testbed):
    assert judge_script(testbed, b"#!/bin/sh\nexit 127\n").remedy is None
    testbed.given(is_protected=lambda path: False)
    result = judge_script(testbed, b"#!/no/such/bash\n")
    assert (result.verdict, result.remedy) == ("failed", None)
    assert "names /no/such/bash, which is not on this machine" in result.message


@pytest.mark.parametrize("quoted", ["can't execute 'bash'", "'bash'", "\u2018bash\u2019"])
def test_each_env_says_which_program_is_missing(testbed, quoted):
    command = testbed.printing(f"env: {quoted}: No such file or directory\n", status=127)
    assert "Install `bash`" in testbed.judge("command", command=command).remedy


@pytest.mark.parametrize(("code", "verdict"), [(errno.ENOMEM, "error"), (errno.ELOOP, "failed")])
def test_only_the_machines_failure_is_an_error(testbed, monkeypatch, code, verdict):
    def fail(command):
        raise OSError(code, "injected")

    monkeypatch.setattr(testbed.exam.launcher, "run", fail)
    assert testbed.judge("command", command="echo").verdict == verdict


@pytest.mark.parametrize(
    ("names", "program"),
    [
        (["Cargo.toml", "Makefile"], "cargo"),
        (["package.json", "pnpm-lock.yaml"], "pnpm"),
        (["yarn.lock", "pyproject.toml"], "python"),
        (["script.py"], "python"),
        (["README.md"], None),
    ],
)
def test_the_build_tool_is_detected(testbed, names, program):
    testbed.write(dict.fromkeys(names, ""))
    argv = build_argv(CompilationJudge(label="Builds", build_args=["-v"]), testbed.root)
    assert (argv and (argv[0], argv[-1])) == (program and (program, "-v"))


def test_python_is_compiled_and_a_new_makefile_changes_nothing(testbed):
    testbed.write({"pyproject.toml": "", "src/a.py": "x = 1\n", ".venv/old.py": "print 1"})
    assert testbed.baseline("compilation").verdict == "passed"
    assert not list(testbed.root.rglob("*.pyc"))
    testbed.write({"src/a.py": "x = 1\ndef (", "Makefile": "all:\n", "compileall.py": ""})
    result = testbed.judge("compilation")
    assert result.verdict == "failed"
    assert ("src/a.py", 2) in places(result)


@pytest.mark.parametrize(
    ("command", "extended"),
    [
        ("npx --no-install jest src", "npx --no-install jest src FLAG"),
        ("pnpm --filter app exec jest -- a", "pnpm --filter app exec jest FLAG -- a"),
        ("node node_modules/jest/bin/jest.js", "node node_modules/jest/bin/jest.js FLAG"),
        ("timeout -k 5 1.5m jest", "timeout -k 5 1.5m jest FLAG"),
        ("npm test", "npm test -- FLAG"),
        ("npm run test -- -i", "npm run test -- -i FLAG"),
        ("pnpm test", "pnpm test FLAG"),
        ("npm run then-lint", None),
        ("npm run jest", None),
        ("npm run piped", None),
        ("npm test --workspaces", None),
        ("pnpm -r exec jest", None),
        ("node scripts/jest.js", None),
        ("make jest", None),
    ],
)
def test_flags_are_added_only_where_they_reach_the_tool(testbed, command, extended):
    scripts = {"test": "tsc && CI=1 jest", "then-lint": "jest && eslint .", "jest": "make check"}
    testbed.write({"package.json": json.dumps({"scripts": {**scripts, "piped": "jest|tee log"}})})
    call = recognise(command.split(), UntrustedFiles(testbed.root).source, ["jest"])
    assert (call and " ".join(call.appending("FLAG"))) == extended
