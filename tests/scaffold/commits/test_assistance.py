import json
import sys
from dataclasses import replace

import pytest

from arena_ls.agents.drivers.command import CommandAgent
from arena_ls.pack.load import load_pack
from arena_ls.results.usage import Cost
from arena_ls.runner.request import Options
from arena_ls.scaffold.commits.assistance import Assistance
from arena_ls.scaffold.commits.changes import UnfitCommitError
from arena_ls.scaffold.detection import Project
from tests.support.repositories import arena, git, write
from tests.support.samples.tap_project import CHECK, commit_fix
from tests.support.scaffolding import from_head

GOOD = {"setup": ["python -S generate.py"], "testCommand": CHECK}
SCRIPTS = {
    "generate.py": "open('tables.py', 'w').close()",
    "always.py": "print('ok 1 - adds\\n1..1')",
    "peek.py": "ok = '+' in open('calc.py').read()\n"
    "print('ok' if ok else 'not ok', '1 - has a plus\\n1..1')\nraise SystemExit(not ok)",
}


def with_agent(repo, answer):
    """The agent answers only if it is shown the error, the parent and the commit's tests."""
    text = answer if isinstance(answer, str | None) else json.dumps(answer)
    script = f"""\
        import sys
        assert "went wrong" in (prompt := sys.stdin.read()) and "at commit" in prompt or (
            "No test runner" in prompt
        )
        assert "+" not in open("calc.py").read() and "adds" in open("tests/test_calc.py").read()
        if {text!r}:
            open("arena-answer.json", "w", encoding="utf-8-sig").write({text!r})
    """
    command = json.dumps([sys.executable, "-S", "helper.py"])
    settings = f'[agents.helper]\nadapter = "command"\ncommand = {command}\n'
    write(repo, {"helper.py": script, "arena.toml": settings})


@pytest.fixture
def unbuildable(repo):
    commit_fix(repo, SCRIPTS, imports="import tables")
    return repo


@pytest.fixture
def no_recipe(monkeypatch):
    monkeypatch.setattr(Project, "recipes", lambda *_: [])


@pytest.mark.slow
def test_a_proposal_that_proves_is_shown_marked_and_reused(unbuildable, no_recipe):
    repo = unbuildable
    with_agent(repo, GOOD)
    flags = ["--from-commit", "HEAD", "--test-command", CHECK, "--assist", "helper", "--json"]
    result = arena("init-taskpack", *flags, "--setup-only", cwd=repo)
    assert result.returncode == 0, result.stderr
    said = " ".join(result.stderr.split())
    assert said.index("at your cost") < said.index("Setup: python -S generate.py")
    assert json.loads(result.stdout)["assist"] == {"questions": 1, "costUsd": None}
    pack = load_pack(repo / "task.taskpack.yaml").pack
    assert [step.command for step in pack.setup_commands] == GOOD["setup"]
    assert (pack.judges[0].fail_to_pass_tests, pack.metadata.tags) == (["adds"], ["drafted-setup"])

    first = git(repo, "rev-parse", "--short=7", "HEAD")
    commit_fix(repo, {}, imports="import tables  # Again.")
    assistance = Assistance("helper", repo, Options())
    neighbour, warnings = from_head(repo, assistance=assistance)
    assert neighbour.setup_commands == pack.setup_commands
    assert (assistance.questions, assistance.cost.usd) == (0, 0)
    assert first in warnings


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        (None, "wrote no arena-answer.json"),
        ("Try pytest.", "Invalid JSON"),
        ({**GOOD, "envAllowList": ["TOKEN"]}, "envAllowList: Extra inputs"),
        ({**GOOD, "setup": ["python -c pass"]}, "setup “Drafted step 1”"),
        ({"testCommand": "strange-program"}, "strange-program"),
        ({**GOOD, "cwd": "../elsewhere"}, "was not kept"),
        ({"testCommand": "python -S always.py"}, "doing nothing would pass"),
        ({"testCommand": "python -S peek.py"}, "is none of the tests in tests/test_calc.py"),
    ],
)
def test_a_bad_proposal_is_dropped_and_the_first_error_stays(unbuildable, no_recipe, answer, said):
    with_agent(unbuildable, answer)
    assistance = Assistance("helper", unbuildable, Options())
    with pytest.raises(UnfitCommitError) as refusal:
        from_head(unbuildable, assistance=assistance)
    assert str(refusal.value).startswith("No test runner was recognised")
    assert said in str(refusal.value)
    assert assistance.questions == 1
    assert not list(unbuildable.glob("*.yaml"))


@pytest.mark.parametrize(("usd", "questions"), [(0.6, 2), (None, 1)])
def test_no_question_is_asked_beyond_the_limit(unbuildable, no_recipe, monkeypatch, usd, questions):
    attempt = CommandAgent.attempt
    cost = Cost(usd=usd, quality="known")
    monkeypatch.setattr(CommandAgent, "attempt", lambda *given: replace(attempt(*given), cost=cost))
    with_agent(unbuildable, None)
    assistance = Assistance("helper", unbuildable, Options(), max_cost_usd=1)
    for _ in range(questions + 1):
        with pytest.raises(UnfitCommitError) as refusal:
            from_head(unbuildable, assistance=assistance)
    assert "keep to the cost limit" in str(refusal.value)
    assert (assistance.questions, assistance.cost.usd) == (questions, usd and 1.2)
