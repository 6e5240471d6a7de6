"""Run by test_gateway.py. The clients are our own sockets, made inside a private network."""

import base64
import http.client
import os
import socket
import tempfile
import threading
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest

from arena_ls.execution.network.gateway import Gateway
from arena_ls.execution.network.hosts import EVERYONE, Allowlist, Endpoint
from tests.support.launchers import isolating_backend, make_launcher, python
from tests.support.servers import Handler, closed_port, http_server

GET = "import sys, urllib.request as u; print(u.urlopen(sys.argv[1]).read().decode())"


@pytest.fixture(scope="module")
def network():
    with isolating_backend().open_network() as opened:
        yield opened


@pytest.fixture(autouse=True)
def names(monkeypatch):
    """Stands in for DNS, so that no name leaves this machine. Its `asked` has each lookup."""

    class Names(dict):
        asked = []

    known, real = Names(), socket.getaddrinfo

    def look_up(host, port, *arguments, **options):
        if not host.startswith("127."):
            known.asked.append(host)
            if host not in known:
                raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return real(known.get(host, host), port, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    return known


class Inside:
    def __init__(self, network, gateway, port, stack):
        self._network, self.gateway, self._port, self._stack = network, gateway, port, stack

    def connect(self, port=None):
        made = self._stack.enter_context(self._network.socket())
        made.settimeout(60)
        made.connect(("127.0.0.1", port or self._port))
        return made

    def client(self, port=None):
        client = http.client.HTTPConnection("unused")
        client.sock, client.auto_open = self.connect(port), False
        return client

    def get(self, url, port=None, **headers):
        return ask(self.client(port), url, **headers)

    def through_tunnel(self, target):
        """What the proxy says, and then the server to a request that did not wait for that."""
        made = self.connect()
        made.sendall(f"CONNECT {target} HTTP/1.1\r\n\r\nGET /in HTTP/1.0\r\n\r\n".encode())
        made.shutdown(socket.SHUT_WR)
        with made.makefile("rb") as answer:
            return answer.read().decode()

    @property
    def refused(self):
        return list(map(str, self.gateway.refused))


def ask(client, url, method="GET", body=None, **headers):
    client.request(method, url, body, headers)
    response = client.getresponse()
    return response.status, response.read().decode()


@pytest.fixture
def serve(network):
    with ExitStack() as stack:

        def serve(*hosts, gateway=None, **environment):
            gateway = gateway or Gateway(Allowlist.of(hosts))
            variables = stack.enter_context(gateway.serving(network, environment))
            port = int(variables["HTTPS_PROXY"].rpartition(":")[2])
            return Inside(network, gateway, port, stack)

        yield serve


@pytest.fixture
def origin(names):
    with http_server("origin") as server:
        names["origin.test"] = "127.0.0.1"
        server.named = f"origin.test:{server.port}"
        yield server


def test_an_allowed_host_is_reached_plainly_and_through_a_tunnel(serve, origin, names):
    inside = serve("Origin.test.")
    assert inside.get(f"http://ORIGIN.test.:{origin.port}?a=b") == (200, "origin /?a=b")
    assert inside.through_tunnel(origin.named).endswith("\r\n\r\norigin /in")
    assert inside.refused == []
    assert names.asked == ["origin.test"] * 2, "the address that was checked is the one used"


def test_a_refused_name_is_recorded_and_never_looked_up(serve, names):
    inside = serve("origin.test:443")
    status, text = inside.get("http://GitHub.test/fix.patch")
    assert (status, "github.test:80 is not among the allowed hosts" in text) == (403, True)
    for _ in range(2):
        assert inside.through_tunnel("origin.test:22").startswith("HTTP/1.1 403")
    assert (inside.refused, names.asked) == (["github.test:80", "origin.test:22"], [])


def test_the_record_of_refusals_is_bounded():
    gateway = Gateway(Allowlist())
    for number in range(500):
        gateway.refusal(Endpoint(f"n{number}.test", 443), "")
    assert len(gateway.refused) == 100


@pytest.mark.parametrize(
    "line",
    [b"GET / HTTP/1.0", b"GET https://a.test/ HTTP/1.0", b"CONNECT a.test HTTP/1.0", b"\x16\3\1"]
    + [b"CONNECT %b:443 HTTP/1.0" % name for name in (b"<b>", b"127.1", b"a" * 300)],
)
def test_a_request_that_names_no_host_gets_400(serve, names, line):
    inside = serve(gateway=Gateway(EVERYONE))
    made = inside.connect()
    made.sendall(line + b"\r\n\r\n")
    assert made.recv(12) == b"HTTP/1.1 400"
    assert (inside.refused, names.asked) == ([], [])


def test_each_request_of_one_connection_is_checked_and_goes_to_its_own_host(serve, origin):
    with http_server("second") as second, http_server("secret") as secret:
        inside = serve(origin.named, second.address)
        client = inside.client()
        assert ask(client, f"http://{origin.named}/1", Host="github.test") == (200, "origin /1")
        assert ask(client, f"http://{second.address}/2") == (200, "second /2")
        assert ask(client, f"http://{secret.address}/3")[0] == 403
    assert [headers["Host"] for _, headers in origin.seen] == [origin.named]
    assert (secret.seen, inside.refused) == ([], [secret.address])


def test_a_name_under_a_wildcard_may_not_lead_to_this_machine(serve, origin):
    inside = serve("*.test")
    assert inside.get(f"http://{origin.named}/")[0] == 403
    assert (origin.seen, inside.refused) == ([], [origin.named])


def test_an_allowed_host_that_is_down_is_no_refusal(serve):
    with closed_port() as port:
        inside = serve("gone.test", "127.0.0.1")
        assert inside.get("http://gone.test/") == (
            502,
            "Cannot reach gone.test:80: Name or service not known.\n",
        )
        assert inside.get(f"http://127.0.0.1:{port}/")[0] == 502
    assert inside.refused == []


class Lively(Handler):
    def do_POST(self):
        """Sends each chunk back as it comes."""
        self.wfile.write(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n")
        while size := int(self.rfile.readline(), 16):
            self.wfile.write(b"%x\r\n%b" % (size, self.rfile.read(size + 2)))
        self.wfile.write(b"0\r\n\r\n")
        self.close_connection = True

    def do_PUT(self):
        self.answer(b"%d" % len(self.rfile.read(int(self.headers["Content-Length"]))))

    def do_GET(self):
        assert (self.headers["Connection"], self.headers["Upgrade"]) == ("Upgrade", "websocket")
        self.wfile.write(
            b"HTTP/1.1 101 OK\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\nhi\n"
        )
        for line in self.rfile:
            self.wfile.write(line.upper())
        self.close_connection = True


def read_until(made, end):
    data = b""
    while not data.endswith(end):
        data += (byte := made.recv(1))
        assert byte, data
    return data


def test_bodies_stream_both_ways(serve):
    with http_server(handler=Lively) as server:
        made = serve(server.address).connect()
        head = f"POST http://{server.address}/ HTTP/1.1\r\nHost: x\r\nTransfer-Encoding: chunked"
        made.sendall(f"{head}\r\n\r\n".encode())
        for word in (b"first", b"other"):
            made.sendall(b"5\r\n%b\r\n" % word)
            read_until(made, word)
        made.sendall(b"0\r\n\r\n")
        read_until(made, b"0\r\n\r\n")


def test_a_large_upload_arrives_whole_or_gets_its_refusal(serve):
    with http_server(handler=Lively) as server:
        client, body = serve(server.address).client(), bytes(5_000_000)
        answer = ask(client, f"http://{server.address}/", "PUT", body, Expect="100-continue")
        assert answer == (200, "5000000")
        assert ask(client, "http://github.test/", "PUT", body)[0] == 403


def test_a_websocket_is_upgraded(serve):
    with http_server(handler=Lively) as server:
        made = serve(server.address).connect()
        head = f"GET ws://{server.address}/ HTTP/1.1\r\nHost: x\r\nConnection: upgrade"
        made.sendall(f"{head}\r\nUpgrade: websocket\r\n\r\n".encode())
        assert read_until(made, b"hi\n").startswith(b"HTTP/1.1 101")
        made.sendall(b"ping\n")
        assert read_until(made, b"\n") == b"PING\n"


@pytest.mark.parametrize("rule", ["localhost:{}", "127.0.0.1:{}", "127.0.0.1"])
def test_an_allowed_port_of_the_loopback_needs_no_proxy(serve, origin, rule):
    assert serve(rule.format(origin.port)).get("/", origin.port) == (200, "origin /")


def test_any_other_port_of_the_host_is_closed(serve, origin):
    with http_server() as secret:
        inside = serve(origin.address)
        with pytest.raises(ConnectionRefusedError):
            inside.connect(secret.port)
        assert inside.get(f"http://localhost:{secret.port}/")[0] == 403
    assert (secret.seen, inside.refused) == ([], [f"localhost:{secret.port}"])


def test_a_server_inside_answers_through_the_proxy_too(serve, network):
    with network.socket() as own:
        own.bind(("127.0.0.1", 0))
        own.listen()
        inside = serve()
        inside.connect().sendall(
            b"GET http://localhost:%d/x HTTP/1.0\r\n\r\n" % own.getsockname()[1]
        )
        own.settimeout(60)
        with own.accept()[0] as asked:
            assert asked.recv(6) == b"GET /x"
    assert inside.refused == []


def test_an_open_gateway_shows_all_but_the_ports_of_services(serve, origin):
    with http_server() as database:
        inside = serve(gateway=Gateway(EVERYONE, own_ports=[database.port]))
        assert inside.get(f"http://{origin.named}/")[0] == inside.get("/", origin.port)[0] == 200
        with pytest.raises(ConnectionRefusedError):
            inside.connect(database.port)
        assert inside.get(f"http://{database.address}/")[0] == 502
        assert inside.get(f"http://origin.test:{database.port}/")[0] == 502
    assert database.seen == []


class UsersProxy(Handler):
    def do_CONNECT(self):
        self.server.seen.append((self.requestline, dict(self.headers)))
        self.answer(b"", 200 if self.headers["Proxy-Authorization"] else 407)
        self.close_connection = False


def test_the_users_proxy_gets_what_is_allowed_with_its_login(serve, origin, names):
    with http_server("proxy", UsersProxy) as proxy:
        url = f"http://me:p%40ss@{proxy.address}"
        hosts = ("far.test", "origin.test")
        inside = serve(*hosts, HTTP_PROXY=url, HTTPS_PROXY=url, NO_PROXY="origin.test")
        client = inside.client()
        assert ask(client, "http://far.test/a") == (200, "proxy http://far.test/a")
        assert ask(client, "http://github.test/")[0] == 403
        assert inside.through_tunnel("far.test:443").endswith("proxy /in")
        assert inside.get(f"http://{origin.named}/") == (200, "origin /")
        answer = serve("far.test", HTTPS_PROXY=proxy.address).through_tunnel("far.test:443")
    assert "the proxy in HTTPS_PROXY answered HTTP/1.1 407" in answer
    login = f"Basic {base64.b64encode(b'me:p@ss').decode()}"
    assert [(line, headers["Proxy-Authorization"]) for line, headers in proxy.seen[:2]] == [
        ("GET http://far.test/a HTTP/1.1", login),
        ("CONNECT far.test:443 HTTP/1.1", login),
    ]
    assert "Proxy-Authorization" not in origin.seen[0][1]
    assert names.asked == ["origin.test"]


class UsersSocks(Handler):
    def handle(self):
        for expected, answer in [
            (b"\5\2\0\2", b"\5\2"),
            (b"\1\2me\4pass", b"\1\0"),
            (b"\5\1\0\3\x08far.test\1\xbb", b"\5\0\0\1\0\0\0\0\0\0"),
        ]:
            assert self.rfile.read(len(expected)) == expected
            self.wfile.write(answer)
        super().handle()


def test_the_users_proxy_may_speak_socks(serve):
    with http_server("socks", UsersSocks) as proxy:
        inside = serve("far.test", ALL_PROXY=f"socks5://me:pass@{proxy.address}")
        assert inside.through_tunnel("far.test:443").endswith("socks /in")


def test_closing_the_gateway_ends_its_connections_and_leaves_nothing(network, origin):
    def held():
        own = psutil.Process().net_connections("tcp")
        gateways = [each for each in threading.enumerate() if each.name == "gateway"]
        return [each for each in own if each.raddr and each.raddr.port == origin.port], gateways

    with network.socket() as made:
        with Gateway(Allowlist.of([origin.address])).serving(network, {}):
            made.settimeout(60)
            made.connect(("127.0.0.1", origin.port))
            made.sendall(b"GET / HTTP/1.1\r\n\r\n")
            read_until(made, b"origin /")
            assert all(held())
        assert (made.recv(1), held()) == (b"", ([], []))


def test_a_command_has_the_gateway_only_if_it_may_have_the_network(tmp_path, origin):
    gateway = Gateway(Allowlist.of([origin.named]))
    launcher = make_launcher(tmp_path, "sandboxed").behind(gateway)
    own = {"NO_PROXY": "*"}
    done = launcher.run(python(GET, f"http://{origin.named}/", network=True, env=own))
    assert done.stdout == "origin /\n", done.stderr
    assert "refused" in launcher.run(python(GET, f"http://{origin.address}/")).stderr
    assert "403" in launcher.with_way_out([]).run(python(GET, "http://a.test", network=True)).stderr
    assert gateway.refused == [("a.test", 80)]


def test_without_a_sandbox_a_command_behind_a_gateway_does_not_start(tmp_path):
    done = make_launcher(tmp_path).behind(Gateway(Allowlist())).run(python("", network=True))
    assert (done.ending, "needs the sandbox" in done.stderr) == ("not-started", True)


@pytest.mark.parametrize("has_network", [True, False])
def test_a_socket_of_the_host_is_no_way_out(tmp_path, has_network):
    launcher = make_launcher(tmp_path, "sandboxed")
    with tempfile.TemporaryDirectory() as name, socket.socket(socket.AF_UNIX) as engine:
        folder = Path(name)
        engine.bind(str(folder / "an engine"))
        engine.listen()
        code = "import socket, sys; socket.socket(socket.AF_UNIX).connect(sys.argv[1])"
        command = python(code, folder / "an engine", network=has_network, readable=[folder])
        assert launcher.run(command).exit_code == 0
        assert "ConnectionRefused" in launcher.behind(Gateway(Allowlist())).run(command).stderr
