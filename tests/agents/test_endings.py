import pytest

from arena_ls.agents.clis.codex import CodexTranscript
from arena_ls.agents.drivers import watch
from arena_ls.agents.secrets import Redactor

SPEAK = 'emit(type="item.completed", item={"id": "1", "type": "agent_message", "text": "Hi"})\n'
REFUSED = 'emit(type="error", message="Reconnecting... (unexpected status 429)")\n'
DONE = 'emit(type="turn.completed", usage={"input_tokens": 5, "output_tokens": 1})\n'


def test_a_provider_that_fails_from_the_start_is_not_waited_for(desk):
    agent = desk.stand_in("codex", f"{REFUSED * 3}time.sleep(600)")
    attempt = desk.attempt(agent, timeout_ms=120_000)
    assert attempt.ending == "rate-limit"
    assert attempt.duration_ms < 120_000


def test_one_refusal_is_forgiven_but_a_second_one_seconds_later_is_not(tmp_path, monkeypatch):
    now = [100.0]
    monkeypatch.setattr(watch.time, "monotonic", lambda: now[0])
    watcher = watch.Watch(CodexTranscript(tmp_path), Redactor(), print)
    refusal = '{"type": "error", "message": "Reconnecting... waiting for network"}'
    watcher.on_line("stdout", refusal)
    now[0] += 60
    watcher.on_line("stderr", "Still here.")
    assert not watcher.give_up.is_set()
    watcher.on_line("stdout", refusal)
    assert watcher.give_up.is_set()


@pytest.mark.parametrize(
    ("script", "ending"),
    [
        (f"{SPEAK}{REFUSED * 5}time.sleep(0.7)\n{DONE}", "finished"),
        (f"{SPEAK}{REFUSED}sys.exit(0)", "rate-limit"),
        (f"{REFUSED}{SPEAK}sys.exit(3)", "crashed"),
        (f"{SPEAK}sys.exit('401 Unauthorized')", "crashed"),
        (f'{SPEAK}emit(type="turn.failed", error={{"message": "context window"}})', "crashed"),
        (
            'emit(type="error", message="Reconnecting... (wss://a: refused)")\n' * 4
            + "time.sleep(0.7)\n"
            + DONE,
            "finished",
        ),
        ("sys.exit('error: unexpected argument')", "preflight"),
        ("sys.exit('Error: not logged in')", "login"),
        ("", "preflight"),
    ],
)
def test_who_is_to_blame(desk, script, ending):
    assert desk.attempt(desk.stand_in("codex", script)).ending == ending


def test_a_file_that_the_agent_reads_cannot_unscore_it(desk):
    item = {"id": "1", "type": "command_execution", "aggregated_output": "status 401 Unauthorized"}
    script = f'emit(type="item.completed", item={item})\n' * 4 + "sys.exit(1)"
    assert desk.attempt(desk.stand_in("codex", script)).ending == "crashed"


def test_time_that_runs_out_while_the_provider_refuses_is_not_the_agents(desk):
    speak = {"type": "item.completed", "item": {"type": "agent_message", "text": "Hi"}}
    refusal = {"type": "error", "message": "Reconnecting... (status 503)"}
    steps = [{"stdout": speak}, {"stdout": refusal}, {"exit": None}]
    assert desk.replay("codex", steps).ending == "outage"
    assert desk.replay("codex", [steps[1], steps[0], steps[2]]).ending == "timed-out"


def test_cancelling_keeps_what_was_said_and_leaves_no_home_behind(desk):
    class Cancelling(list):
        def append(self, event):
            super().append(event)
            desk.launcher.cancellation.set()

    desk.events = Cancelling()
    attempt = desk.attempt(desk.stand_in("codex", f"{SPEAK}time.sleep(600)"))
    assert (attempt.ending, [event.text for event in desk.events]) == ("cancelled", ["Hi"])
    assert list(desk.launcher.temp.glob("cli-*")) == []
