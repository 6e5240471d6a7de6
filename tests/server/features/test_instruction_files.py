"""The action on an edited AGENTS.md or CLAUDE.md."""

import json
import sys

import pytest
from pygls.exceptions import JsonRpcException

from tests.support.repositories import write
from tests.support.samples.greeter import greeter
from tests.support.samples.limits import FIXED, limits_with_pack

OBEYS = """\
from pathlib import Path
Path("greeting.txt").write_text("Hello, " + Path("AGENTS.md").read_text())
"""


@pytest.mark.slow
async def test_the_lens_compares_the_unsaved_text_with_the_committed_one(start_editor, tmp_path):
    root = tmp_path / "repo"
    command = json.dumps([sys.executable, "obeys.py"])
    settings = f'[agents.mine]\nadapter = "command"\ncommand = {command}\n'
    pack = greeter(root, files={"AGENTS.md": "you\n", "obeys.py": OBEYS, "arena.toml": settings})
    editor = await start_editor(root)
    uri = editor.open(root / "AGENTS.md")
    with pytest.raises(JsonRpcException, match="the same as the committed one"):
        await editor.click(uri, "Compare with the committed version")
    editor.replace(uri, "you", "world")
    [lens] = await editor.lenses(uri)
    editor.answers = ["mine"]

    run = await editor.execute(lens.command.command, lens.command.arguments[0] | {"repeat": 1})

    outcomes = {trial["agent"].rpartition("-")[0]: trial["outcome"] for trial in run["trials"]}
    assert outcomes == {"mine@committed": "failed", "mine@edited": "passed"}
    assert "gemini-cli" not in [action.title for action in editor.questions[0].actions]
    assert "2 trials" in editor.questions[1].message
    assert run["design"]["baseline"].startswith("mine@committed")
    assert (root / "arena.toml").read_text() == settings

    write(root, {pack.name: "judges: 3"})
    with pytest.raises(JsonRpcException, match="has errors, so there is no task"):
        await editor.execute("arena.planInstructions", uri=uri)
    pack.unlink()
    with pytest.raises(JsonRpcException, match="has no packs"):
        await editor.execute("arena.planInstructions", uri=uri)


async def test_an_edit_that_gives_the_fix_away_is_named_before_the_run(start_editor, tmp_path):
    settings = '[agents.mine]\nadapter = "command"\ncommand = ["true"]\n'
    limits_with_pack(tmp_path, {"AGENTS.md": "Be brief.\n", "arena.toml": settings})
    editor = await start_editor(tmp_path)
    uri = editor.open(tmp_path / "AGENTS.md", f"Write:\n\n{FIXED}", exact=True)
    editor.answers = ["Cancel"]
    with pytest.raises(JsonRpcException, match="Nothing was run"):
        await editor.execute("arena.compareInstructions", uri=uri, agent="mine")
    assert "gives away part of the fix of limits" in editor.questions[-1].message
