"""What the real CLIs printed against the mock model. To record, see docs/internals/extending.md."""

import json
from itertools import pairwise

import pytest

from arena_ls.results.usage import Cost, Tokens
from tests.support.agents.stand_ins import RECORDINGS, recording

ADAPTERS = sorted(folder.name for folder in RECORDINGS.iterdir())
BOTH_CALLS = Tokens(input=1800, cache_read=1200, cache_write=0, output=120, quality="known")
PRICED = 'model = "m"\n[prices.m]\ninput = 2\ncache_read = 0.5\noutput = 10'
ENDINGS = {
    "ok": "finished",
    "chatter": "finished",
    "blip": "finished",
    "denied": "finished",
    "401": "login",
    "late401": "login",
    "nologin": "login",
    "429": "rate-limit",
    "down": "outage",
    "hang": "outage",
    "latehang": "timed-out",
    "loop": "out-of-turns",
    **dict.fromkeys(("credit", "latecredit", "cap", "latecap", "limit"), "rate-limit"),
    "nomodel": "preflight",
    "lateoverflow": "crashed",
}
LASTING_ERRORS = {
    **dict.fromkeys(("401", "late401", "nologin"), "login"),
    **dict.fromkeys(("credit", "latecredit", "cap", "latecap"), "billing"),
    "limit": "usage-limit",
    "nomodel": "unknown-model",
}


@pytest.mark.parametrize(
    ("adapter", "scene"), [(path.parent.name, path.stem) for path in sorted(RECORDINGS.glob("*/*"))]
)
def test_each_scene_gets_its_ending(desk, adapter, scene):
    attempt = desk.replay(adapter, recording(adapter, scene))
    # Aider's one call is all of its work, so a late answer may be a long one.
    expected = "timed-out" if (adapter, scene) == ("aider", "hang") else ENDINGS[scene]
    assert attempt.ending == expected, attempt.message
    assert attempt.lasting_error == LASTING_ERRORS.get(scene), attempt.message
    assert bool(attempt.message) == (attempt.ending != "finished" or scene == "denied")


@pytest.mark.parametrize("adapter", ADAPTERS)
def test_a_refusal_is_unscored_even_with_exit_status_0_and_has_no_usage(desk, adapter):
    attempt = desk.replay(adapter, [*recording(adapter, "401")[:-1], {"exit": 0}], PRICED)
    assert (attempt.ending, attempt.tokens, attempt.cost) == ("login", Tokens(), Cost())


@pytest.mark.parametrize("adapter", ADAPTERS)
def test_every_cli_reports_the_same_tokens(desk, adapter):
    attempt = desk.replay(adapter, recording(adapter, "ok"))
    # Aider makes one call, and does not say how much of it was cached.
    one_call = Tokens(input=1000, output=50, quality="known")
    assert attempt.tokens == (one_call if adapter == "aider" else BOTH_CALLS)
    in_trace = [event.tokens.total for event in desk.events if event.kind == "usage"]
    assert sum(in_trace) == attempt.tokens.total


@pytest.mark.parametrize("adapter", sorted(set(ADAPTERS) - {"aider"}))
def test_every_cli_gives_the_same_trace(desk, adapter):
    desk.replay(adapter, recording(adapter, "ok"))
    call, result, message = (event for event in desk.events if event.kind != "usage")
    assert (call.kind, result.kind, message.kind) == ("tool-call", "tool-result", "message")
    assert call.call_id == result.call_id != ""
    assert "hello.txt" in str(call.arguments)
    assert message.text == "Done."


@pytest.mark.parametrize(
    ("adapter", "scene", "settings", "cost"),
    [
        ("claude-code", "ok", PRICED, Cost(usd=0.00492, quality="known")),
        ("aider", "ok", PRICED, Cost(usd=0.0025, quality="known")),
        ("codex", "ok", PRICED, Cost(usd=0.0054, quality="estimated")),
        # At the list price of gpt-5.5: $5 for fresh input, $0.50 for cached and $30 for output.
        ("codex", "ok", "", Cost(usd=0.0132, quality="estimated")),
        ("qwen-code", "ok", "", Cost()),
        # OpenCode reports 0 for a model whose price it does not know.
        ("opencode", "ok", 'model = "m"', Cost()),
        (
            "opencode",
            "ok",
            PRICED.replace('"m"', '"vendor/m"'),
            Cost(usd=0.0054, quality="estimated"),
        ),
        # The price goes by the model that the CLI reports, when the variant names none.
        (
            "qwen-code",
            "ok",
            "[prices.qwen3-coder-plus]\ninput = 1\noutput = 0",
            Cost(usd=0.003, quality="estimated"),
        ),
        (
            "codex",
            "ok",
            '[prices."gpt-5.5"]\ninput = 1\noutput = 0',
            Cost(usd=0.003, quality="estimated"),
        ),
        ("codex", "latehang", PRICED, Cost(usd=0.0019, quality="estimated")),
        ("claude-code", "latehang", "", Cost(usd=0.00174, quality="estimated")),
        ("codex", "hang", PRICED, Cost()),
    ],
)
def test_cost_is_known_estimated_or_unavailable(desk, adapter, scene, settings, cost):
    assert desk.replay(adapter, recording(adapter, scene), settings).cost == cost


def test_claude_codes_guess_at_an_unknown_models_price_is_not_a_known_cost(desk):
    steps = recording("claude-code", "ok")
    result = json.loads(steps[-2]["stdout"])
    next(iter(result["modelUsage"].values()))["costBasis"] = "unknown"
    attempt = desk.replay("claude-code", [*steps[:-2], {"stdout": result}, steps[-1]])
    assert attempt.cost.quality == "estimated"


def test_codexs_sub_agents_count_as_claude_codes_do(desk):
    *steps, end = recording("codex", "ok")
    log = [step for step in steps if "file" in step][-1]
    # A sub-agent has a log of its own, and the stream's total leaves its calls out.
    child = {"file": f"{log['file']}-child.jsonl", "text": log["text"].replace("resp_", "child_")}
    tokens = desk.replay("codex", [*steps, child, end]).tokens
    assert tokens == BOTH_CALLS + BOTH_CALLS


def test_codexs_own_sandbox_leaves_the_users_caches_writable_and_no_more(desk):
    for name in (".cache", ".npm", "Documents"):
        (desk.home / name).mkdir()
    desk.replay("codex", recording("codex", "ok"))
    argv = desk.launcher.command.argv
    added = [value for flag, value in pairwise(argv) if flag == "--add-dir"]
    assert added == [str((desk.home / name).resolve()) for name in (".cache", ".npm")]


def test_a_call_that_claude_code_itself_refused_is_named(desk):
    attempt = desk.replay("claude-code", recording("claude-code", "denied"))
    assert attempt.message.endswith("refused these tool calls: Write .npmrc.")


@pytest.mark.parametrize("adapter", ["codex", "claude-code", "opencode"])
def test_the_calls_before_a_timeout_count_as_an_estimate(desk, adapter):
    tokens = desk.replay(adapter, recording(adapter, "latehang")).tokens
    assert (tokens.total, tokens.quality) == (1050, "estimated")


@pytest.mark.parametrize("adapter", ADAPTERS)
@pytest.mark.parametrize("odd", [None, [], "text", -1, {"a": [1]}])
def test_a_stream_of_another_shape_stops_nothing_and_invents_no_tokens(desk, adapter, odd):
    def garble(step):
        if not step.get("stdout", "").startswith("{"):
            return step if "file" not in step else {**step, "text": json.dumps(odd)}
        record = json.loads(step["stdout"])
        return {"stdout": {key: each if "type" in key else odd for key, each in record.items()}}

    attempt = desk.replay(adapter, [garble(step) for step in recording(adapter, "ok")])
    assert attempt.tokens == Tokens()


def test_cursor_as_documented(desk):
    call = {
        "type": "tool_call",
        "call_id": "1",
        "tool_call": {"readToolCall": {"args": {"path": "a"}}},
    }
    records = [
        {"type": "system", "subtype": "init", "model": "composer"},
        {**call, "subtype": "started"},
        {**call, "subtype": "completed"},
        {"type": "assistant", "message": {"content": [{"type": "text", "text": "Done."}]}},
        {"type": "result", "subtype": "success", "is_error": False, "result": "Done."},
    ]
    attempt = desk.replay("cursor", [*({"stdout": each} for each in records), {"exit": 0}])
    assert (attempt.ending, attempt.model, attempt.tokens) == ("finished", "composer", Tokens())
    assert [event.tool or event.kind for event in desk.events] == ["read", "tool-result", "message"]
    assert desk.launcher.command.argv[-2:] == ["--", "Do it."]


def test_augment_as_documented(desk):
    result = {"type": "result", "subtype": "success", "is_error": False, "result": "Done."}
    assert desk.replay("augment", [{"stdout": result}, {"exit": 0}]).ending == "finished"
    assert [event.text for event in desk.events] == ["Done."]
    refusal = [{"stderr": "You are not logged in."}, {"exit": 1}]
    assert desk.replay("augment", refusal).ending == "login"
