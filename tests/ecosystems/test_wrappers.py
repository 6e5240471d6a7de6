import pytest

from arena_ls.ecosystems.commands.recognition import runner_call
from arena_ls.runner.protection.invocations import Invocations


@pytest.mark.parametrize(
    "wrapper", ["hatch run", "coverage run -m", "nice", "nohup", "uv run", "c8"]
)
def test_judges_and_protection_look_behind_the_same_wrappers(wrapper):
    argv = [*wrapper.split(), "pytest"]
    started = Invocations((), lambda path: b"")
    started.follow_judge(argv, "")
    assert "pytest" in started.programs
    assert runner_call(argv, lambda path: "").tool == "pytest"


def test_protection_looks_behind_an_interpreter_that_is_also_a_wrapper():
    started = Invocations((), lambda path: b"")
    started.follow_judge(["bun", "x", "eslint"], "")
    assert "eslint" in started.programs


@pytest.mark.parametrize("command", ["xargs jest", "turbo jest", "bun run jest", "npx mocha"])
def test_no_report_is_asked_of_what_may_not_give_exactly_one(command):
    assert runner_call(command.split(), lambda path: "") is None


@pytest.mark.parametrize(
    "script",
    [
        "echo it's odd\npython sub/check.py\n",
        "cd sub\nfound=$(python check.py)\ncd ..\n",
        "check() {\n  python ${DIR:-elsewhere}/check.py\n}\ncheck\n",
    ],
)
def test_protection_finds_the_script_that_a_shell_starts(script):
    files = {"run.sh": script.encode(), "sub/check.py": b""}
    started = Invocations(files, files.__getitem__)
    started.follow_judge(["sh", "run.sh"], "")
    assert started.scripts == files.keys()
