import pytest
from mailroom.config import load

MEANING = {
    "port": 8025,
    "relay_host": "relay.example.com",
    "require_tls": False,
    "timeout_ms": 90 * 1000,
    "max_message_bytes": 10 * 1024 * 1024,
    "log_level": "warning",
    "alert_recipients": ["ops@example.com", "oncall@example.com"],
}


@pytest.mark.parametrize("setting", MEANING)
def test_the_setting_means_what_it_meant(setting):
    assert getattr(load("config/production.json"), setting) == MEANING[setting]
