import os

import pytest

from tests.support.editors.findings import NAME, with_keys
from tests.support.launchers import script
from tests.support.repositories import commit


@pytest.mark.posix
async def test_the_editor_says_that_git_is_too_old(start_editor, tmp_path):
    commit(tmp_path / "repo", {NAME: with_keys(""), "src/app.py": ""})
    old = script(tmp_path / "bin/git", "#!/bin/sh\necho 'git version 2.25.1'\n")
    path = f"{old.parent}{os.pathsep}{os.environ['PATH']}"
    editor = await start_editor(tmp_path / "repo", env={"PATH": path})
    uri = editor.open(tmp_path / "repo" / NAME)
    await editor.until(lambda: editor.diagnostics.get(uri))
    [problem] = editor.diagnostics[uri]
    assert "needs git 2.32 or later" in problem.message
