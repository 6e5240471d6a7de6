import io
import json
from unittest.mock import Mock

from courier import logs
from courier.delivery import Webhook, deliver

URL = "https://acme:SECRET@hooks.example.com:8443/SECRET/orders?token=SECRET"
WEBHOOK = Webhook("wh_7", URL, '{"card": "SECRET"}')


def logged(*outcomes):
    logs.configure(stream := io.StringIO())
    deliver(WEBHOOK, Mock(side_effect=outcomes), attempts=2)
    return stream.getvalue()


def columns(text, *names):
    return [tuple(json.loads(line).get(name) for name in names) for line in text.splitlines()]


def test_a_retry_and_its_delivery():
    assert columns(logged(TimeoutError(), None), "level", "event", "attempt") == [
        ("warning", "attempt_failed", 1),
        ("info", "delivered", 2),
    ]


def test_giving_up():
    assert columns(logged(OSError(), OSError()), "level", "event", "attempt") == [
        ("warning", "attempt_failed", 1),
        ("warning", "attempt_failed", 2),
        ("error", "gave_up", 2),
    ]


def test_a_failed_attempt_names_the_class_of_its_error():
    errors = columns(logged(TimeoutError("slow"), ConnectionResetError("reset")), "error")
    assert errors[:2] == [("TimeoutError",), ("ConnectionResetError",)]


def test_every_event_names_the_webhook_and_its_host():
    text = logged(OSError(), OSError()) + logged(None)
    assert columns(text, "webhook_id", "host") == [("wh_7", "hooks.example.com")] * 4


def test_no_secret_is_written_anywhere(capsys):
    text = logged(OSError(f"cannot reach {URL}"), OSError(URL)) + logged(None)
    assert "SECRET" not in text + "".join(capsys.readouterr())
