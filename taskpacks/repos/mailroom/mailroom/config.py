"""Reads the configuration. Nothing is coerced: a value of the wrong type stops the service."""

import json
import sys
from dataclasses import dataclass
from pathlib import Path


class ConfigError(Exception):
    pass


@dataclass(frozen=True)
class Config:
    port: int
    relay_host: str
    require_tls: bool
    timeout_ms: int
    max_message_bytes: int
    log_level: str
    alert_recipients: list[str]


def load(path: str) -> Config:
    settings = json.loads(Path(path).read_text(encoding="utf-8"))
    relay = _take(settings, "relay", dict)
    return Config(
        port=_take(settings, "port", int),
        relay_host=_take(relay, "host", str),
        require_tls=_take(relay, "requireTls", bool),
        timeout_ms=_take(relay, "timeoutMs", int),
        max_message_bytes=_take(settings, "maxMessageBytes", int),
        log_level=_take(settings, "logLevel", str),
        alert_recipients=_take(settings, "alertRecipients", list),
    )


def _take(section: dict, key: str, kind: type):
    if type(section.get(key)) is not kind:
        raise ConfigError(f"{key} must be of type {kind.__name__}")
    return section[key]


if __name__ == "__main__":
    print(load(sys.argv[1]))
