import subprocess
from http.client import HTTPConnection
from threading import Thread
from urllib.parse import urlsplit

import pytest

from arena_ls.reports.html.serving import ReportServer
from tests.support.repositories import BIN, arena
from tests.support.samples import report_runs

RUN = "/runs/20260301-093000-a1b2"


def ask(address, path, method="GET", **headers):
    connection = HTTPConnection(urlsplit(address).netloc, timeout=120)
    try:
        connection.request(method, path, headers=headers)
        response = connection.getresponse()
        return response.status, response.read().decode()
    finally:
        connection.close()


@pytest.fixture
def site(tmp_path):
    report_runs.mixed(tmp_path / "runs")
    with ReportServer(tmp_path / "runs") as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_the_command_prints_its_address_and_shows_runs_made_later(tmp_path):
    with subprocess.Popen([BIN / "arena", "ui"], cwd=tmp_path, stdout=subprocess.PIPE) as ui:
        try:
            address = ui.stdout.readline().decode().strip()
            assert address.startswith("http://127.0.0.1:")
            assert "no trials yet" in ask(address, "/")[1]
            report_runs.mixed(tmp_path / ".arena" / "runs")
            assert f'href="{RUN}"' in ask(address, "/")[1]
            assert "Interrupted" in ask(address, RUN)[1]
            assert ask(address, "/runs/latest") == ask(address, RUN)
        finally:
            ui.terminate()


def test_it_listens_on_loopback_alone_and_names_a_port_in_use(site, tmp_path):
    host, port = site.socket.getsockname()
    assert host == "127.0.0.1"
    result = arena("ui", "--port", port, cwd=tmp_path)
    assert result.returncode == 2
    assert "Choose another --port" in result.stderr


@pytest.mark.parametrize(
    ("host", "expected"),
    [
        ("localhost:9000", 200),
        ("other.example", 403),
        ("localhost.other.example", 403),
        ("127.0.0.1:80@other.example", 403),
        ("", 403),
    ],
)
def test_the_host_header_must_name_this_machine(site, host, expected):
    status, page = ask(site.address, RUN, Host=host)
    assert (status, "careful" in page) == (expected, expected == 200)


def test_no_path_leads_to_a_file_or_to_a_run_elsewhere(site, tmp_path):
    outside = report_runs.mixed(tmp_path / "private").folder
    paths = [
        f"{RUN}/run.json",
        f"/runs/../private/{outside.name}",
        f"/runs/..%2Fprivate%2F{outside.name}",
        f"/runs/{outside.as_posix()}",
        "/runs/%00",
    ]
    assert [ask(site.address, path)[0] for path in paths] == [404] * len(paths)


def test_it_only_reads(site):
    assert {ask(site.address, RUN, verb)[0] for verb in ("POST", "PUT", "DELETE")} == {405}
    assert ask(site.address, RUN, "HEAD") == (200, "")


def test_a_run_that_cannot_be_read_says_why(site):
    (site.runs / RUN.removeprefix("/runs/") / "run.json").write_text("{")
    status, page = ask(site.address, RUN)
    assert (status, "cannot be read" in page) == (500, True)
    assert "run-damaged" in ask(site.address, "/")[1]
