"""Going back to a stored run from an editor."""

import asyncio
import shutil

import pytest
from pygls.exceptions import JsonRpcException

from tests.server.features.test_stopping import start_sleeper
from tests.support.samples import runs
from tests.support.samples.greeter import greeter


def outcomes(run):
    return [trial["outcome"] for trial in run["trials"]]


async def reason_refused(editor, command, **keys):
    with pytest.raises(JsonRpcException) as raised:
        await editor.execute(command, **keys)
    return raised.value.data["reason"]


@pytest.mark.slow
async def test_a_run_is_repeated_and_rejudged_where_its_repository_is_now(start_editor, tmp_path):
    pack = greeter(tmp_path / "old")
    editor = await start_editor(pack.parent)
    first = await editor.execute("arena.run", uri=pack.as_uri(), agents=["demo-thorough", "noop"])
    [heading] = (await editor.execute("arena.listRuns"))["runs"]
    assert heading["brief"] == "Undecided · demo-thorough succeeded · noop failed"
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


@pytest.mark.slow
async def test_an_unsaved_variant_runs_and_a_restart_finds_the_results(start_editor, tmp_path):
    pack = greeter(tmp_path)
    editor = await start_editor(tmp_path, options={"runEvents": True})
    uri, settings = editor.open(pack), editor.open(tmp_path / "arena.toml")
    editor.replace(settings, "agents.sleeper", "agents.unsaved")
    answer, _ = await start_sleeper(editor, uri, ["demo-fast", "noop", "unsaved"])
    assert "sleeper.py" in editor.questions[-1].message
    assert await reason_refused(editor, "arena.rerun", run="latest") == "busy"
    await editor.shutdown_session()
    await asyncio.gather(answer, return_exceptions=True)
    await editor.until(lambda: editor.process.returncode is not None)

    editor = await start_editor(tmp_path, options={"restricted": True})
    [heading] = (await editor.execute("arena.listRuns"))["runs"]
    assert heading["brief"] == "Interrupted · 2 of 3 trials done"
    assert heading["actions"] == ["resume", "rerun", "rejudge"]
    for action in heading["actions"]:
        assert await reason_refused(editor, f"arena.{action}", run=heading["uri"]) == "restricted"

    async def restored():
        return (await editor.execute("arena.lastResults", uris=[uri]))["packs"]

    [results] = await editor.until(restored)
    world, polite = results["judges"]
    assert world["message"].startswith("demo-fast and noop failed: ")
    assert (world["state"], polite["state"]) == ("failed", "failed")


@pytest.mark.slow
async def test_a_run_until_decided_is_forecast_watched_and_extended(start_editor, tmp_path):
    pack = greeter(tmp_path)
    editor = await start_editor(tmp_path, options={"runEvents": True})
    question = {"uri": pack.as_uri(), "agents": ["demo-thorough", "noop"], "baseline": "noop"}
    forecast = await editor.execute("arena.forecast", **question, untilDecided=True)
    assert (forecast["trials"], forecast["costUsd"], editor.questions) == (20, None, [])

    run = await editor.execute("arena.run", **question, untilDecided=True, repeat=1)
    assert (run["decision"]["finding"], run["design"]["baseline"]) == ("undecided", "noop")
    rerun = await editor.execute("arena.forecastRerun", run=run["runId"])
    assert rerun["trials"] == 2
    assert rerun["plan"].endswith("at most 1 round. The baseline is noop. There is no cost limit.")
    more = {"run": run["runId"], "repeat": 2}
    assert (await editor.execute("arena.forecastExtension", **more))["trials"] == 2
    assert len((await editor.execute("arena.extend", **more))["trials"]) == 4
    rounds = [event for event in editor.events if event["kind"] == "roundEnded"]
    assert [(event["round"], event["decision"]["rounds"]) for event in rounds] == [(1, 1), (2, 2)]

    # A plain client has only the lens, so the server proposes a size and asks.
    uri = editor.open(pack)

    async def offered():
        return "Extend" in await editor.titles(uri, 0)

    await editor.until(offered)
    editor.answers = ["Cancel"]
    assert await reason_refused(editor, "arena.extend", run=run["runId"]) == "declined"
    assert "Up to 10 trials" in editor.questions[-1].message
    assert (await editor.click(uri, "Extend"))["decision"]["choice"] == "demo-thorough"
    [heading] = (await editor.execute("arena.listRuns"))["runs"]
    assert heading["extension"] is None


async def test_a_stopped_variant_is_explained_and_its_resumption_forecast(start_editor, tmp_path):
    greeter(tmp_path)
    refused = {"ending": "login", "lasting_error": "login", "message": "The login failed: 401"}
    record = runs.run(
        runs.trial("a", usd=2),
        runs.trial("a", repeat=2, ending="outage", judges=[]),
        runs.trial("b", usd=1),
        runs.trial("b", repeat=2, judges=[], **refused),
        settings={"repeat": 3},
        state="interrupted",
    )
    runs.store(tmp_path / ".arena" / "runs", record)
    editor = await start_editor(tmp_path)
    [heading] = (await editor.execute("arena.listRuns"))["runs"]
    assert (heading["unjudgedTrials"], heading["keptTrials"]) == (2, 1)
    assert heading["stops"] == [
        "b was stopped, with 1 trial not run. The login failed: 401. Log in again, or renew the "
        "key. Then resume the run."
    ]
    for redo, expected in ((False, (3, 4)), (True, (4, 6))):
        plan = await editor.execute("arena.forecastResume", run=heading["uri"], redoUnscored=redo)
        assert (plan["trials"], plan["costUsd"]) == expected
