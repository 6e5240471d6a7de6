import io
import json
import logging
from unittest.mock import Mock

from courier import logs
from courier.delivery import Webhook, deliver

WEBHOOK = Webhook("wh_1", "https://hooks.example.com/orders", "{}")


def test_retries_until_it_arrives():
    send = Mock(side_effect=[TimeoutError(), None])
    assert deliver(WEBHOOK, send)
    assert send.call_count == 2


def test_gives_up_after_the_last_attempt():
    send = Mock(side_effect=TimeoutError())
    assert not deliver(WEBHOOK, send, attempts=4)
    assert send.call_count == 4


def test_a_plain_message_is_a_json_line():
    logs.configure(stream := io.StringIO())
    logging.getLogger("courier.startup").info("started")
    line = json.loads(stream.getvalue())
    assert (line["level"], line["event"]) == ("info", "started")
