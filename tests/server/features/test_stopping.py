"""However a run is stopped, no agent outlives it."""

import asyncio
import json
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from tests.support.repositories import BIN
from tests.support.samples.greeter import greeter, still_alive

EVENTS = {"runEvents": True}


async def start_sleeper(editor, uri, agents=("sleeper",), request="the-run"):
    """Returns the pending answer, and the processes that the server has started."""
    editor.events.clear()
    params = types.ExecuteCommandParams("arena.run", [{"uri": uri, "agents": list(agents)}])
    answer = asyncio.ensure_future(
        editor.protocol.send_request_async(types.WORKSPACE_EXECUTE_COMMAND, params, request)
    )
    await editor.until(
        lambda: (
            answer.done() or any(e.get("event", {}).get("text") == "asleep" for e in editor.events)
        )
    )
    assert not answer.done(), answer.result()
    started = psutil.Process(editor.process.pid).children(recursive=True)
    assert len(started) >= 2
    return answer, started


@pytest.mark.slow
async def test_every_way_to_cancel_stops_the_agent(start_editor, tmp_path):
    editor = await start_editor(tmp_path, options=EVENTS)
    uri = editor.open(greeter(tmp_path))

    answer, started = await start_sleeper(editor, uri, ["demo-fast", "sleeper"])
    await editor.until(lambda: editor.coded(uri, "judge-failed"))
    assert (await editor.titles(uri, 0))[-1].endswith("still running")
    editor.replace(uri, "title:", "titel:")
    assert any("titel" in each.message for each in await editor.problems(uri))
    editor.replace(uri, "titel:", "title:")
    with pytest.raises(JsonRpcException, match="under way"):
        await editor.execute("arena.run", uri=uri, agents=["noop"])

    [token] = editor.progress_reports
    editor.window_work_done_progress_cancel(types.WorkDoneProgressCancelParams(token))
    run = await answer
    assert [trial["outcome"] for trial in run["trials"]] == ["failed", "cancelled"]
    assert still_alive(started) == []
    assert editor.events[-1]["state"] == "cancelled"

    answer, started = await start_sleeper(editor, uri)
    editor.cancel_request(types.CancelParams("the-run"))
    with pytest.raises(JsonRpcException) as raised:
        await answer
    assert raised.value.code == types.LSPErrorCodes.RequestCancelled
    assert still_alive(started) == []

    answer, started = await start_sleeper(editor, uri)
    assert await editor.click(uri, "Cancel") == {"cancelled": 1}
    assert (await answer)["state"] == "cancelled"
    assert still_alive(started) == []
    assert "Run comparison" in await editor.titles(uri, 0)
    assert editor.coded(uri, "judge-failed"), "a run with no verdict hid the one before it"


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["end of input", "exit", "editor killed", "SIGTERM"])
async def test_the_server_and_its_agent_end_with_the_editor(start_editor, tmp_path, ending):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as stand_in:
        editor = await start_editor(tmp_path, options=EVENTS, process_id=stand_in.pid)
        answer, started = await start_sleeper(editor, editor.open(greeter(tmp_path)))

        if ending == "end of input":
            editor.process.stdin.close()
        elif ending == "exit":
            await editor.shutdown_session()
        elif ending == "SIGTERM":
            editor.process.terminate()
        else:
            stand_in.kill()
        await editor.until(lambda: editor.process.returncode is not None)
        stand_in.kill()

    assert editor.process.returncode == (ending in ("editor killed", "SIGTERM"))
    [record] = tmp_path.glob(".arena/runs/*/run.json")
    assert json.loads(record.read_bytes())["state"] == "interrupted"
    assert still_alive(started) == []
    with suppress(RuntimeError, JsonRpcException):
        await answer


@pytest.mark.slow
async def test_a_killed_server_loses_no_verdict_and_leaves_no_agent(start_editor, tmp_path):
    pack = greeter(tmp_path)
    editor = await start_editor(tmp_path, options=EVENTS | {"sandbox": "off"})
    answer, started = await start_sleeper(editor, editor.open(pack), ["demo-fast", "sleeper"])

    editor.process.kill()

    await editor.until(lambda: not still_alive(started))
    with pytest.raises(RuntimeError):
        await answer
    editor = await start_editor(tmp_path)
    uri = editor.open(pack)
    await editor.until(lambda: editor.coded(uri, "judge-failed"))
    *_, ranking, resume, _, _ = await editor.titles(uri, 0)
    assert (ranking.endswith("interrupted"), resume) == (True, "Resume")
    assert "Resume it" in editor.coded(uri, "run-incomplete")[0].message


def test_malformed_messages_are_answered_and_survived():
    bodies = [
        b"not json",
        b'{"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"capabilities": 3}}',
        b'{"jsonrpc": "2.0", "id": 2, "method": "initialize", "params": {"capabilities": {},'
        b' "initializationOptions": {"restricted": "yes"}}}',
    ]
    given = b"".join(b"Content-Length: %d\r\n\r\n%b" % (len(body), body) for body in bodies)

    ended = subprocess.run([BIN / "arena-ls"], input=given, capture_output=True, timeout=120)

    answers = ended.stdout.split(b"Content-Length: ")
    assert (ended.returncode, answers[0], len(answers)) == (0, b"", 4)
    assert b"-32700" in answers[1]
    assert b"-32602" in answers[2]
    assert b"restricted must be true or false" in answers[3]
