"""`arena.improve` for a plain client, over real stdio."""

from pathlib import Path

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.uris import to_fs_path

from tests.support.samples.weak_pack import FIXED, PROMPT, weak_pack, with_helper

pytestmark = pytest.mark.parser


@pytest.mark.slow
async def test_a_pack_is_improved_once_the_user_agrees_to_the_cost(start_editor, tmp_path):
    path = weak_pack(tmp_path)
    with_helper(tmp_path, prompt={"prompt": PROMPT}, attempt=FIXED)
    editor = await start_editor(tmp_path)
    uri = editor.open(path)
    await editor.until(lambda: editor.coded(uri, "draft-prompt"))
    [warning] = editor.coded(uri, "draft-prompt")
    context = types.CodeActionContext([warning])
    params = types.CodeActionParams(editor.identify(uri), warning.range, context)
    titles = [each.title for each in await editor.text_document_code_action_async(params)]
    assert titles == ["Accept the prompt as it is", "Improve the pack with an agent..."]

    editor.answers = ["helper", "Cancel", "helper", "Start", "Run"]
    with pytest.raises(JsonRpcException, match="Nothing was run"):
        await editor.click(uri, "Improve pack")
    assert "3 goes at your cost" in editor.questions[1].message

    answer = await editor.execute("arena.improve", uri=uri, only=["prompt", "attempt"])
    assert answer["improvement"]["attempt"]["solved"] and PROMPT in path.read_text()
    report = Path(to_fs_path(answer["report"])).read_text(encoding="utf-8")
    assert "# Kept the prompt." in report and f"\n+  {PROMPT}" in report
    with pytest.raises(JsonRpcException, match="save or reload"):
        await editor.execute("arena.improve", uri=uri)
