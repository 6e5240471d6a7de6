"""Mine History, over real stdio."""

import asyncio

import pytest
from pygls.exceptions import JsonRpcException

from tests.support.samples.counter import quick_and_endless


@pytest.mark.slow
async def test_packs_are_announced_as_they_come_and_outlive_a_cancel(start_editor, tmp_path):
    quick, _ = quick_and_endless(tmp_path)
    editor = await start_editor(tmp_path, options={"runEvents": True, "sandbox": "off"})
    editor.answers.append("Cancel")
    with pytest.raises(JsonRpcException, match="not trusted"):
        await editor.execute("arena.mine", build=2)
    assert editor.events == []

    mining = asyncio.create_task(editor.execute("arena.mine", build=2))
    [tried] = await editor.until(lambda: [e for e in editor.events if e["kind"] == "commitTried"])
    [listed] = (await editor.execute("arena.listPacks"))["packs"]
    assert (tried["commit"], tried["pack"], listed["problem"]) == (quick, listed["uri"], None)
    with pytest.raises(JsonRpcException, match="is under way"):
        await editor.execute("arena.mine", build=2)

    await editor.execute("arena.cancel")
    mined = await mining
    assert [pack["uri"] for pack in mined["packs"]] == [listed["uri"]]
    assert (mined["ending"], mined["refused"], len(editor.questions)) == ("cancelled", [], 2)
    assert mined["summary"].endswith("1 proven (100%). It was stopped at 1 of 2 new packs.")
