"""`arena.newPack` with an agent's help, over real stdio."""

import json
import sys
from pathlib import Path

import pytest
from pygls.exceptions import JsonRpcException
from pygls.uris import to_fs_path

from tests.support.repositories import write
from tests.support.samples.tap_project import CHECK, commit_fix


@pytest.mark.slow
async def test_an_agent_is_paid_only_once_the_user_agrees(start_editor, tmp_path):
    commit_fix(tmp_path, {"generate.py": "open('tables.py', 'w').close()"}, "import tables")
    answer = json.dumps({"setup": ["python -S generate.py"], "testCommand": CHECK})
    command = json.dumps([sys.executable, "helper.py"])
    files = {
        "helper.py": f"open('arena-answer.json', 'w').write({answer!r})",
        "arena.toml": f'[agents.helper]\nadapter = "command"\ncommand = {command}\n',
    }
    write(tmp_path, files)
    editor = await start_editor(tmp_path)
    wanted = {"commit": "HEAD", "testCommand": CHECK, "assist": "helper", "setupOnly": True}

    editor.answers = ["Cancel", "Run"]
    with pytest.raises(JsonRpcException, match="not trusted"):
        await editor.execute("arena.newPack", wanted)
    assert "at your cost" in editor.questions[0].message
    assert "helper.py" in editor.questions[0].message

    made = await editor.execute("arena.newPack", wanted)
    assert "drafted-setup" in Path(to_fs_path(made["uri"])).read_text(encoding="utf-8")
