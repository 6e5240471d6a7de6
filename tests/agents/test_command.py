import json
import sys

import pytest

from arena_ls.results.usage import Cost, Tokens
from tests.support.repositories import write


def command_agent(desk, *command):
    argv = json.dumps([str(part) for part in command])
    return desk.agent(f'[agents.mine]\nadapter = "command"\ncommand = {argv}')


def test_the_prompt_comes_on_stdin_and_the_workspace_is_the_directory(desk):
    script = "Path('out').write_bytes(sys.stdin.buffer.read()); print(os.environ['ARENA_MODEL'])"
    attempt = desk.attempt(desk.stand_in("command", script, 'model = "m"'), prompt="Größe 🎉\n")
    assert (desk.workspace / "out").read_text(encoding="utf-8") == "Größe 🎉\n"
    assert (attempt.ending, attempt.tokens, attempt.cost) == ("finished", Tokens(), Cost())
    assert [event.text for event in desk.events] == ["m"]


def test_a_non_zero_exit_is_a_crash_whatever_was_printed(desk):
    attempt = desk.attempt(desk.stand_in("command", "sys.exit('401 Unauthorized')"))
    assert attempt.ending == "crashed"
    assert attempt.message == "The agent exited with status 1: 401 Unauthorized"


def test_running_out_of_time(desk):
    attempt = desk.attempt(desk.stand_in("command", "time.sleep(600)"), timeout_ms=300)
    assert (attempt.ending, "0.3 s" in attempt.message) == ("timed-out", True)


def test_only_named_variables_are_passed_and_their_secrets_are_not_kept(desk, monkeypatch):
    monkeypatch.setenv("MY_TOKEN", "0123456789-mine")
    monkeypatch.setenv("OTHER_TOKEN", "0123456789-other")
    script = "print(os.environ['MY_TOKEN'], os.environ.get('OTHER_TOKEN'), os.environ['MODE'])"
    agent = desk.stand_in("command", script, 'pass_env = ["MY_TOKEN"]\nenv = { MODE = "fast" }')
    assert desk.attempt(agent).stdout.strip() == "[redacted] None fast"
    assert desk.events[0].text == "[redacted] None fast"


@pytest.mark.parametrize(
    ("command", "named"),
    [
        (["no-such-agent"], "no-such-agent"),
        (["./gone"], "./gone"),
        ([sys.executable, "-u", "gone.py"], "gone.py"),
    ],
)
def test_a_missing_program_or_script_is_found_out_before_any_trial(desk, command, named):
    preflight = command_agent(desk, *command).preflight(desk.launcher).preflight
    assert (preflight.state, f"`{named}`" in preflight.message) == ("missing", True)


@pytest.mark.posix
@pytest.mark.parametrize(
    ("line", "missing"),
    [
        ("/no/such/bash", "/no/such/bash"),
        ("/usr/bin/env no-such-bash", "no-such-bash"),
        ("/usr/bin/env -S no-such-bash -e", "no-such-bash"),
        ("/usr/bin/env -S MODE=fast sh", None),
        ("/usr/bin/env sh", None),
    ],
)
def test_a_missing_interpreter_is_found_out_before_any_trial(desk, tmp_path, line, missing):
    script = write(tmp_path / "own", {"agent": f"#!{line}\n"}) / "agent"
    script.chmod(0o755)
    preflight = command_agent(desk, script).preflight(desk.launcher).preflight
    assert preflight.state == ("missing" if missing else "ready")
    assert not missing or f"names `{missing}`" in preflight.message


def test_editing_the_script_changes_the_lock(desk):
    first, second = (desk.stand_in("command", text).preflight(desk.launcher).lock for text in "12")
    assert first.version != second.version


def test_other_relative_paths_mean_the_workspace(desk):
    edit = "import sys; open(sys.argv[1], 'w').write('new')"
    write(desk.checkout, {"agent.py": edit, "a.py": "old"})
    for command in (("agent.py", "a.py"), ("-c", edit, "a.py")):
        write(desk.workspace, {"a.py": "old"})
        desk.attempt(command_agent(desk, sys.executable, *command))
        assert (desk.workspace / "a.py").read_text() == "new"
        assert (desk.checkout / "a.py").read_text() == "old"


@pytest.mark.posix
@pytest.mark.parametrize("spelling", ["relative", "absolute", "program"])
def test_a_script_in_the_checkout_runs_in_the_sandbox_and_uncovers_nothing(sandboxed, spelling):
    checkout = sandboxed.checkout
    script = f"#!{sys.executable}\nimport os; print(os.listdir({str(checkout)!r}))"
    write(checkout, {"agent.py": script, "solution.patch": "The answer."})
    (checkout / "agent.py").chmod(0o755)
    command = {
        "relative": (sys.executable, "agent.py"),
        "absolute": (sys.executable, checkout / "agent.py"),
        "program": ("./agent.py",),
    }
    attempt = sandboxed.attempt(command_agent(sandboxed, *command[spelling]))
    assert attempt.stdout.strip() == "['agent.py']", attempt.stderr


def test_a_script_beside_the_checkout_finds_its_own_modules(sandboxed):
    tools = sandboxed.folder / "tools"
    write(tools, {"agent.py": "import helper", "helper.py": "print('helped')"})
    attempt = sandboxed.attempt(command_agent(sandboxed, sys.executable, "../tools/agent.py"))
    assert attempt.stdout.strip() == "helped", attempt.stderr
