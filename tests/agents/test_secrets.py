import json

import pytest

from arena_ls.agents.secrets import Redactor, secret_values, secrets_in
from arena_ls.results.usage import TraceEvent


@pytest.mark.parametrize(
    ("name", "value", "secret"),
    [
        ("MY_API_KEY", "anything-at-all", "anything-at-all"),
        ("GATEWAY", "sk-0123456789abcdef", "sk-0123456789abcdef"),
        ("HTTPS_PROXY", "http://me:hunter22@proxy.invalid", "hunter22"),
        ("GIT_AUTHOR_NAME", "Ada Lovelace", None),
        ("MAX_THINKING_TOKENS", "10000000", None),
        ("GOOGLE_APPLICATION_CREDENTIALS", __file__, None),
    ],
)
def test_which_variables_hold_secrets(name, value, secret):
    assert secret_values({name: value}) == ([secret] if secret else [])


def test_a_login_file_has_tokens_and_also_plain_words():
    login = {
        "auth_mode": "subscription",
        "selectedType": "gemini-api-key",
        "a": {"refresh": "r-0123456789", "apiKey": "{env:MY_KEY}"},
    }
    assert secrets_in(login) == ["r-0123456789"]


def test_a_secret_goes_in_every_spelling():
    secret = 'first "line" of it\nsecond line of it'
    redactor = Redactor([secret, "short", ""])
    assert redactor.text(json.dumps([secret, "short"])) == '["[redacted]", "short"]'
    assert redactor.text("> second line of it") == "> [redacted]"
    event = TraceEvent(kind="tool-call", arguments={"a": [{"b": secret}], "half": "\ud83d"})
    stored = json.loads(redactor.event(event).model_dump_json())
    assert stored["arguments"] == {"a": [{"b": "[redacted]"}], "half": "?"}


def test_a_providers_key_is_a_secret_whatever_its_variable_is_called(desk, monkeypatch):
    monkeypatch.setenv("GATEWAY", "plain-looking-value")
    script = """
        key = os.environ["ARENA_PROVIDER_KEY"]
        emit(type="item.completed", item={"id": "1", "type": "agent_message", "text": key})
        sys.exit(key)
    """
    provider = (
        'provider = "p"\n[providers.p]\nbase_url = "http://p.invalid"\napi_key_env = "GATEWAY"'
    )
    attempt = desk.attempt(desk.stand_in("codex", script, provider))
    assert "plain-looking-value" not in f"{attempt} {desk.events}"
    assert attempt.message.endswith("[redacted]")
    assert "plain-looking-value" in attempt.secrets
