import pytest

from arena_ls.ecosystems.commands.wrappers import ALLOWED
from arena_ls.pack.dialects.commands import split_command
from arena_ls.pack.dialects.policy import CommandPolicy
from tests.support.repositories import PROJECT


@pytest.mark.parametrize(
    "command",
    [
        "python -m pytest -c other.ini",
        "python3.12 -X dev -mpytest -c other.ini",
        "python -Wignore::DeprecationWarning check.py -c",
        "/usr/bin/python3 check.py",
        "npm.cmd test",
        "node --test -r ./setup.js",
        "node -c index.js",
        "grep -c -e TODO README.md",
        "mkdir -p build",
        "./scripts/check.sh",
        "scripts/check.sh -c",
        "bash -eu -o pipefail scripts/check.sh -c",
        "env CI=1 pytest",
        "uv run --with httpx own-tool -c x",
        "uv run pytest -k python -c x.ini",
        "npx -p typescript tsc -p .",
        "pnpm test -- -e",
    ],
)
def test_ordinary_commands_are_allowed(command):
    assert CommandPolicy().refusal(split_command(command)) is None


@pytest.mark.parametrize(
    ("command", "culprit"),
    [
        ("python -c pass", "-c"),
        ("python3.12 -W error -Bcpass", "-Bcpass"),
        (".venv/bin/python -c pass", "-c"),
        ("node --eval=1", "--eval=1"),
        ("node -r ./x.js -p 1", "-p"),
        ("ruby -e 1", "-e"),
        ("bash -lc ls", "-lc"),
        ("env -u A B=1 python -c pass", "-c"),
        ("env --split-string='python -c pass'", "--split-string=python -c pass"),
        ("uv run --with httpx python -c pass", "-c"),
        ("uv run --frozen env A=1 node -e 1", "-e"),
        ("poetry run python -c pass", "-c"),
        ("npm exec -- node -e 1", "-e"),
        ("yarn node -e 1", "-e"),
        ("npx -c ls", "-c"),
        ("find . -exec sh -c ls {} +", "-c"),
    ],
)
def test_inline_code_is_refused_until_the_named_flag_is_given(command, culprit):
    argv = split_command(command)
    refusal = CommandPolicy().refusal(argv)
    assert (refusal.code, argv[refusal.argument]) == ("inline-eval", culprit)
    assert "--allow-eval" in refusal.remedy.in_terminal
    assert CommandPolicy(allow_eval=True).refusal(argv) is None


@pytest.mark.parametrize(
    ("command", "program"),
    [
        ("rm -rf build", "rm"),
        ("/usr/bin/docker ps", "docker"),
        ("curl example.invalid", "curl"),
        ("env A=1 docker ps", "docker"),
        ("uv run curl example.invalid", "curl"),
        ("bash", "bash"),
        ("bash /opt/install.sh", "bash"),
    ],
)
def test_other_programs_are_refused_until_the_named_flag_is_given(command, program):
    argv = split_command(command)
    refusal = CommandPolicy(allow_eval=True).refusal(argv)
    assert refusal.code == "command-not-allowed"
    assert argv[refusal.argument].endswith(program)
    assert f"--allow {program}" in refusal.remedy.in_terminal
    assert CommandPolicy(allow=frozenset([program])).refusal(argv) is None


def test_allowing_an_interpreter_does_not_allow_inline_code():
    policy = CommandPolicy(allow=frozenset(["perl"]))
    assert policy.refusal(["perl", "-e", "1"]).code == "inline-eval"


def test_relaxations_read_as_flags():
    assert CommandPolicy().relaxations == []
    assert CommandPolicy(True, frozenset(["sed"])).relaxations == ["--allow-eval", "--allow sed"]


def test_the_manual_lists_exactly_the_allowed_programs():
    manual = (PROJECT / "docs/reference/runs/security.md").read_text(encoding="utf-8")
    table = manual.partition("| Kind | Programs |")[2].partition("\n\n")[0]
    assert set(" ".join(table.split("`")[1::2]).split()) == ALLOWED
