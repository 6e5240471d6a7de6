"""A server that is killed, or shares its store with a terminal, loses nothing."""

import asyncio
import random
from pathlib import Path

import psutil
import pytest

from arena_ls.results.store.runs import StoredRun
from tests.support.repositories import arena_json
from tests.support.samples.greeter import greeter, still_alive

OPTIONS = {"runEvents": True, "sandbox": "off"}


async def run_until(editor, uri, kind, **choice):
    """Returns the pending answer once an event of this kind has come."""
    answer = asyncio.ensure_future(editor.execute("arena.run", uri=uri, **choice))
    await editor.until(lambda: answer.done() or any(e["kind"] == kind for e in editor.events))
    return answer


@pytest.mark.slow
async def test_kills_at_random_moments_keep_every_announced_trial(start_editor, tmp_path):
    pack, moments = greeter(tmp_path), random.Random(9)
    for _ in range(3):
        editor = await start_editor(tmp_path, options=OPTIONS)
        answer = await run_until(
            editor, editor.open(pack), "trialEnded", agents=["noisy"], repeat=100
        )
        await asyncio.sleep(moments.uniform(0, 0.4))
        started = psutil.Process(editor.process.pid).children(recursive=True)

        editor.process.kill()

        with pytest.raises(RuntimeError):
            await answer
        await editor.until(lambda started=started: not still_alive(started))
        [folder] = [each["run"] for each in editor.events if each["kind"] == "runStarted"]
        run = StoredRun(Path(folder)).load()
        announced = {each["repeat"] for each in editor.events if each["kind"] == "trialEnded"}
        assert (run.state, run.damaged) == ("interrupted", [])
        assert {trial.repeat for trial in run.trials} >= announced


@pytest.mark.slow
async def test_a_terminal_runs_and_cleans_while_the_editor_runs(start_editor, tmp_path):
    pack = greeter(tmp_path)
    editor = await start_editor(tmp_path, options=OPTIONS)
    agents = ["demo-thorough", "sleeper"]
    answer = await run_until(editor, editor.open(pack), "trialEnded", agents=agents)

    theirs = arena_json("run", "--task", pack, "--agents", "demo-fast", cwd=tmp_path)
    arena_json("clean", "--keep", 0, cwd=tmp_path)
    await editor.execute("arena.cancel")

    ours = await answer
    assert [trial["outcome"] for trial in ours["trials"]] == ["passed", "cancelled"]
    listed = (await editor.execute("arena.listRuns"))["runs"]
    assert {run["runId"] for run in listed} == {ours["runId"], theirs["runId"]}
    trial = {"run": ours["runId"], "task": "greet", "agent": "demo-thorough"}
    [changed] = (await editor.execute("arena.trialFiles", trial))["files"]
    assert changed["kept"]
