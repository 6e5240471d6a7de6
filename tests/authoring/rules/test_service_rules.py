import pytest

from arena_ls.authoring.assist.hover import hover_at
from tests.support.editors import cursors
from tests.support.editors.findings import NAME, check, findings_of, with_keys


def with_services(*services):
    return with_keys("services:\n" + "".join(f"  - {{{each}}}\n" for each in services))


def test_a_service_may_run_any_program():
    postgres = """id: db, command: "sh -c 'initdb db && exec postgres -D db -p 5432'", port: 5432"""
    redis = "id: store, command: redis-server --port 6390, port: 6390, readyCommand: redis-cli ping"
    assert findings_of(with_services(postgres, redis)) == []


@pytest.mark.parametrize(
    ("service", "code", "says", "fixed"),
    [
        ("id: «a», command: b, port: 2", "duplicate-service", "taken by service 1", None),
        ("id: b, command: b, port: «1»", "duplicate-service", "taken by service 1", None),
        ("id: b, command: b, port: «0»", "invalid-value", "1 or more", None),
        ("id: b, command: b, port: «65536»", "invalid-value", "65535 or less", None),
        ('id: b, command: b, port: «"80"»', "wrong-type", "whole number", "port: 80"),
        ("id: b, command: b, «prot»: 2", "unknown-key", "`port`", "port: 2"),
        ("id: b, command: b «&&» c, port: 2", "shell-operator", "sh -c", "sh -c 'b && c'"),
        ("id: b, command: b --port 6390, port: «6379»", "service-port", "6390", "port: 6390"),
        ("id: b, command: b «--daemonize yes», port: 2", "service-detaches", "foreground", None),
        ("id: b, command: b, port: 2, cwd: «../x»", "outside-workspace", "outside", None),
    ],
)
def test_mistakes_in_a_service(service, code, says, fixed):
    check(with_services("id: a, command: a, port: 1", service), code, says, fixed=fixed)


def test_a_whole_service_is_offered_and_is_valid():
    text = cursors.check(with_keys("services:\n  - ‸"))["id and command and port"]
    assert "command: redis-server --port 6379" in text
    assert findings_of(text) == []


def test_hover_explains_the_port():
    text = with_services("id: a, command: a, port: 1")
    assert "ready once it answers" in hover_at(text, text.index("port"), NAME).markdown()
