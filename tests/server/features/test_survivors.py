from ast import literal_eval

import pytest
from lsprotocol import types

from tests.support.repositories import commit

pytestmark = pytest.mark.parser

PACK = """\
id: flags
title: Set the flags
prompt: Set both flags.
referenceSolution: {patch: right.patch}  # Mine.
judges:
  - {type: file-contains, label: Has a flag, path: flags.py, pattern: "A ="}
"""
PATCH = "--- a/flags.py\n+++ b/flags.py\n@@ -1 +1,3 @@\n # Flags.\n+A = True\n+B = True\n"
JUDGE = 5


@pytest.mark.slow
async def test_a_survivor_is_shown_then_saved_or_dismissed(start_editor, tmp_path):
    async def act(warning, verb):
        context = types.CodeActionContext([warning])
        params = types.CodeActionParams(types.TextDocumentIdentifier(uri), warning.range, context)
        actions = await editor.text_document_code_action_async(params)
        # lsprotocol reads an action that has a command as a command, and that as text.
        commands = [literal_eval(each.command) for each in actions if each.title.startswith(verb)]
        [command] = [each for each in commands if each["arguments"][0]["id"] in warning.message]
        answer = await editor.execute(command["command"], *command["arguments"])
        editor.replace(uri, editor.texts[uri], path.read_text())
        return answer

    async def warnings(count):
        await editor.until(lambda: len(editor.coded(uri, "weak-judges")) == count)
        return editor.coded(uri, "weak-judges")

    commit(tmp_path, {"flags.py": "# Flags.\n", "right.patch": PATCH, "a.taskpack.yaml": PACK}, "A")
    path = tmp_path / "a.taskpack.yaml"
    editor = await start_editor(tmp_path)
    uri = editor.open(path)
    await editor.click(uri, "Prove pack")
    await editor.click(uri, "Prove with mutants")

    first, _ = await warnings(2)
    assert first.range.start.line == JUDGE
    assert "at flags.py:2, `A = True` becomes `A = False`" in first.message
    assert "2 survivors of 2 mutants" in await editor.titles(uri, JUDGE)
    [shown] = (await act(first, "Show"))["survivors"]
    assert shown["reference"] == "# Flags.\nA = True\nB = True\n"
    assert shown["mutant"] == "# Flags.\nA = False\nB = True\n"

    await act(first, "Dismiss")
    [second] = await warnings(1)
    assert "✓ Proven" in await editor.titles(uri, 0)
    await act(second, "Save")
    await warnings(0)
    [saved] = tmp_path.glob("flags.wrong-mutant-*.patch")
    assert "+B = False" in saved.read_text()
    assert f"# Mine.\nwrongSolutions:\n  - patch: {saved.name}\n" in path.read_text()
