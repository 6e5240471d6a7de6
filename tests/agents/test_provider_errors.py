"""Whose fault an error is, and whether it will pass."""

import json

import pytest

from arena_ls.agents.clis.claude_code import ClaudeTranscript
from arena_ls.agents.clis.codex import CodexTranscript
from arena_ls.agents.drivers import watch
from arena_ls.agents.drivers.endings import ending_of
from arena_ls.agents.failures import classify
from arena_ls.agents.secrets import Redactor
from arena_ls.execution.process.command import Completed

QUOTA = "You exceeded your current quota, please check your plan and billing details."
MESSAGES = {
    "login": [
        "unexpected status 401 Unauthorized",
        "Your access token could not be refreshed. Please sign in again.",
        '{"error": {"code": 400, "message": "API key not valid."}}',
        "API Error: 400 This organization has been disabled.",
    ],
    "billing": [
        "API Error: 400 Credit balance is too low",
        "API Error: 400 You're out of extra usage.",
        "API Error: 400 You have reached your specified API usage limits.",
        "You've hit your org's monthly spend limit",
        "Your workspace is out of credits. Add credits to continue.",
        "You hit your spend cap set in your workspace.",
        "unexpected status 401: Insufficient balance",
        "402 This request needs more funds",
        f"429 {QUOTA}",
    ],
    "usage-limit": [
        "You've hit your usage limit. Try again at 9:00 PM.",
        "You've hit your Opus limit · resets 3am",
        "429 You have exhausted your capacity. Your quota will reset after 22h54m12s.",
        "429 You've hit a rate limit. Please try again in 2 hours.",
        f"429 {QUOTA} Metric: GenerateRequestsPerDayPerProject. Please retry in 31.2s.",
    ],
    "unknown-model": [
        "unexpected status 404 Not Found: The model `gpt-9.1` does not exist",
        "404 models/gemini-9 is not found for API version v1beta",
        "400 The 'gpt-9' model is not supported when using Codex with a ChatGPT account.",
    ],
    "rate-limit": [
        "exceeded retry limit, last status: 429 Too Many Requests",
        f"429 {QUOTA} Please retry in 34.07s.",
        "Rate limit reached. Please try again in 820ms. Add a card at example.com/account/billing",
        "Server is temporarily limiting requests (not your usage limit)",
        "429 You have reached your tokens-per-minute limit",
        "429 You have exceeded your organization's rate limit",
    ],
    "outage": [
        "API Error: 529 Overloaded",
        "API Error: 503 The model is not available right now",
        "stream disconnected before completion",
        "API Error: Response stalled mid-stream. The response above may be incomplete.",
        "Your computer went to sleep mid-response.",
        "The response stopped arriving.",
        "Part of the response never arrived.",
        "No response from API",
    ],
    None: [
        "API Error: 400 invalid arguments for tool: api_key, rate limit, credit balance",
        '{"error": {"type": "invalid_request_error", "message": "Bad argument: connection"}}',
        "litellm.BadRequestError: the tool check_quota has no parameters",
        "prompt is too long: 401429 tokens > 200000",
        "Codex ran out of room in the model's context window.",
        "stream disconnected before completion: Your input exceeds the context window.",
        "Error: EISDIR: illegal operation on src/network/rate_limit.py",
    ],
}


@pytest.mark.parametrize(
    ("message", "failure"), [(each, kind) for kind, some in MESSAGES.items() for each in some]
)
def test_failures_are_told_apart(message, failure):
    assert classify(message) == failure


def said(text, **more):
    message = {"model": more.pop("model", "m"), "content": [{"type": "text", "text": text}]}
    return {"stdout": {"type": "assistant", "message": message, **more}}


def result(text, **more):
    record = {"type": "result", "subtype": "success", "is_error": True, "result": text}
    return {"stdout": record | more}


def ended(desk, adapter, *steps, status=1):
    attempt = desk.replay(adapter, [*steps, {"exit": status}])
    return attempt.ending, attempt.lasting_error


@pytest.mark.parametrize(
    ("kind", "status", "text", "expected"),
    [
        ("billing_error", 400, "New words.", ("rate-limit", "billing")),
        ("authentication_failed", None, "New words.", ("login", "login")),
        ("authentication_failed", 403, "Request blocked.", ("login", None)),
        ("model_not_found", 404, "New words.", ("outage", "unknown-model")),
        ("rate_limit", None, "You've hit your weekly limit", ("rate-limit", "usage-limit")),
        ("rate_limit", 429, "New words.", ("rate-limit", None)),
        ("server_error", None, "New words.", ("outage", None)),
        ("a_new_kind", None, "New words.", ("outage", None)),
        ("unknown", 400, "You're out of extra usage.", ("rate-limit", "billing")),
        ("unknown", 400, "Bad tool call: rate limit", ("crashed", None)),
        ("unknown", None, "The context window is full.", ("crashed", None)),
        ("invalid_request", None, "The image of the network is too large.", ("crashed", None)),
    ],
)
def test_claude_codes_typed_errors_come_before_its_words(desk, kind, status, text, expected):
    error = said(text, model="<synthetic>", error=kind, api_error_status=status)
    closing = result(text, terminal_reason="api_error", api_error_status=status)
    assert ended(desk, "claude-code", said("Hi"), error, closing) == expected


def test_a_stall_that_claude_code_calls_a_success_is_unscored_unless_it_went_on(desk):
    stall = said("Response stalled mid-stream.", model="<synthetic>", error="server_error")
    of_sub_agent = {"stdout": {**stall["stdout"], "parent_tool_use_id": "1"}}
    success = result("", is_error=False)
    assert ended(desk, "claude-code", said("Hi"), stall, success, status=0)[0] == "outage"
    assert ended(desk, "claude-code", stall, said("Hi"), success, status=0)[0] == "finished"
    assert ended(desk, "claude-code", said("Hi"), of_sub_agent, success, status=0)[0] == "finished"


@pytest.mark.parametrize("adapter", ["claude-code", "cursor", "qwen-code"])
def test_a_result_that_repeats_the_models_words_cannot_unscore_it(desk, adapter):
    prose = "The test says: Credit balance is too low. It may be a rate limit."
    assert ended(desk, adapter, said(prose), result(prose)) == ("crashed", None)
    assert ended(desk, adapter, said("Hi"), result(prose)) == ("rate-limit", "billing")


def test_a_full_context_is_the_agents_whatever_else_claude_code_had_logged(desk):
    closing = result("", terminal_reason="prompt_too_long", errors=["connect ECONNREFUSED"])
    assert ended(desk, "claude-code", said("Hi"), closing) == ("crashed", None)


@pytest.mark.parametrize(
    ("stderr", "status", "expected"),
    [
        ("b: You've hit your usage limit\nUpgrade.\n    at f", 1, ("rate-limit", "usage-limit")),
        ("Error: Authentication required. Please run 'agent login'", 1, ("login", "login")),
        ("ConnectError: [resource_exhausted] Error\n\nNode.js v22", 1, ("rate-limit", None)),
        ("Connection lost\nTypeError: x is undefined\n    at socket", 1, ("crashed", None)),
        ("Connection lost", 0, ("finished", None)),
    ],
)
def test_cursor_gives_its_cause_on_stderr(desk, stderr, status, expected):
    lines = [{"stderr": line} for line in stderr.split("\n")]
    assert ended(desk, "cursor", said("Hi"), *lines, status=status) == expected


def test_an_error_that_cursor_got_over_excuses_no_later_crash(desk):
    steps = [{"stderr": "Error: Connection lost"}, said("Hi")]
    assert ended(desk, "cursor", *steps) == ("crashed", None)


@pytest.mark.parametrize(
    ("report", "expected"),
    [
        ("429 insufficient_quota", ("rate-limit", "billing")),
        ("New words.", ("outage", None)),
        ("The context window is full.", ("crashed", None)),
        ("", ("crashed", None)),
    ],
)
def test_a_command_agent_reports_its_providers_error_in_its_usage_file(desk, report, expected):
    usage = json.dumps({"providerError": report, "usd": 2})
    script = f"Path(os.environ['ARENA_USAGE_FILE']).write_text({usage!r})\nsys.exit('Rate limit')"
    attempt = desk.attempt(desk.stand_in("command", script))
    assert (attempt.ending, attempt.lasting_error, attempt.cost.usd) == (*expected, 2)


def test_a_limit_of_hours_is_not_waited_out(tmp_path, monkeypatch):
    now = [1000.0]
    monkeypatch.setattr(watch.time, "monotonic", lambda: now[0])
    watcher = watch.Watch(ClaudeTranscript(tmp_path), Redactor(), print)
    retry = {"type": "system", "subtype": "api_retry", "error_status": 429, "retry_delay_ms": 7.2e6}
    watcher.on_line("stdout", json.dumps(retry))
    assert not watcher.give_up.is_set()
    now[0] += 5
    watcher.on_line("stderr", "")
    assert watcher.give_up.is_set()


MESSAGE = {"type": "item.completed", "item": {"type": "agent_message", "text": "Hi"}}
TOOL = {"type": "item.started", "item": {"id": "1", "type": "command_execution"}}
RETRY = {"type": "error", "message": "Reconnecting... (idle timeout)"}


@pytest.mark.parametrize(
    ("seconds", "ending"),
    [
        ({1: MESSAGE, 300: RETRY, 310: MESSAGE}, "outage"),
        ({1: MESSAGE, 2: RETRY, 100: MESSAGE, 101: RETRY, 200: MESSAGE}, "outage"),
        ({1: MESSAGE, 500: MESSAGE, 501: RETRY, 510: MESSAGE}, "timed-out"),
        ({1: TOOL, 600: RETRY, 610: MESSAGE}, "timed-out"),
        ({1: MESSAGE, 800: MESSAGE}, "timed-out"),
    ],
)
def test_a_timeout_is_the_providers_if_it_took_a_fifth_of_the_time(
    tmp_path, monkeypatch, seconds, ending
):
    now = [1000.0]
    monkeypatch.setattr(watch.time, "monotonic", lambda: now[0])
    transcript = CodexTranscript(tmp_path)
    watcher = watch.Watch(transcript, Redactor(), print)
    for second, record in seconds.items():
        now[0] = 1000.0 + second
        watcher.on_line("stdout", json.dumps(record))
    stopped = Completed("timed-out", None, "", "", 900_000)
    assert ending_of(transcript, stopped, 900_000, Redactor(), watcher.lost_ms).ending == ending
