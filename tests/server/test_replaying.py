"""Going back to a stored run from an editor."""

import shutil

import pytest
from pygls.exceptions import JsonRpcException

from tests.support.greeter import greeter


def outcomes(run):
    return [trial["outcome"] for trial in run["trials"]]


async def reason_refused(editor, command, **keys):
    with pytest.raises(JsonRpcException) as raised:
        await editor.execute(command, **keys)
    return raised.value.data["reason"]


async def test_a_run_is_repeated_and_rejudged_where_its_repository_is_now(start_editor, tmp_path):
    pack = greeter(tmp_path / "old")
    editor = await start_editor(pack.parent)
    first = await editor.execute("arena.run", uri=pack.as_uri(), agents=["demo-thorough", "noop"])
    [heading] = (await editor.execute("arena.listRuns"))["runs"]
    assert heading["brief"] == "No winner · demo-thorough succeeded · noop failed"
    assert heading["actions"] == ["rerun", "rejudge"]

    root = shutil.move(pack.parent, tmp_path / "new")
    renamed = (root / pack.name).rename(root / "renamed.taskpack.yaml")
    run = (root / ".arena" / "runs" / first["runId"]).as_uri()
    for command in ("arena.resume", "arena.rerun", "arena.rejudge"):
        editor.answers = ["Cancel"]
        assert await reason_refused(editor, command, run=run) == "declined"
        assert f"Repository: {root}" in editor.questions[-1].message

    editor.replace(editor.open(renamed), "pattern: world", "pattern: planet")
    repeated = await editor.execute("arena.rerun", run=run)
    assert (repeated["rerunOf"], outcomes(repeated)) == (first["runId"], outcomes(first))
    rejudged = await editor.execute("arena.rejudge", run=run)
    assert rejudged["rejudgeOf"] == first["runId"]
    assert rejudged["trials"][0]["judges"][0]["verdict"] == "failed"
