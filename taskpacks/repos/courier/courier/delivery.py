"""Sends a webhook until it arrives or the attempts run out."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Webhook:
    id: str
    url: str
    body: str


def deliver(webhook: Webhook, send: Callable[[str, str], None], attempts: int = 3) -> bool:
    for attempt in range(1, attempts + 1):
        try:
            send(webhook.url, webhook.body)
        except OSError as error:
            print(f"attempt {attempt} for {webhook} failed: {error}")
        else:
            print(f"delivered {webhook}")
            return True
    print(f"giving up on {webhook}!")
    return False
