from pathlib import Path

import pytest

from arena_ls.agents.protocol import Script
from arena_ls.results.usage import Cost, Tokens

RIGHT, WRONG = Path("right.patch"), Path("wrong.patch")


@pytest.mark.parametrize(
    ("name", "has_solutions", "patches", "writes_note"),
    [
        ("noop", True, [], False),
        ("reference", True, [RIGHT], False),
        ("demo-thorough", True, [RIGHT], False),
        ("demo-fast", True, [WRONG], False),
        ("demo-budget", True, [], True),
        ("demo-thorough", False, [], True),
        ("demo-fast", False, [], True),
    ],
)
def test_each_follows_its_script(desk, name, has_solutions, patches, writes_note):
    applied = []
    solutions = (RIGHT, [WRONG, Path("other.patch")]) if has_solutions else (None, [])
    attempt = desk.attempt(desk.agent(name=name), script=Script(*solutions, applied.append))
    assert (attempt.ending, attempt.tokens, attempt.cost) == ("finished", Tokens(), Cost())
    assert applied == patches
    assert (desk.workspace / "agentarena-demo" / f"{name}.md").exists() == writes_note
    assert "scripted" in desk.events[0].text


def test_reference_needs_a_reference_solution(desk):
    attempt = desk.attempt(desk.agent(name="reference"))
    assert (attempt.ending, "referenceSolution" in attempt.message) == ("preflight", True)


@pytest.mark.posix
def test_the_note_follows_no_link_out_of_the_workspace(desk):
    (desk.workspace / "agentarena-demo").symlink_to(desk.home)
    assert desk.attempt(desk.agent(name="demo-budget")).ending == "machine"
    assert list(desk.home.iterdir()) == []
