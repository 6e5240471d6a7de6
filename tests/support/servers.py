"""Servers on the loopback that stand for a registry, a model's host or the user's own proxy."""

import socket
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    """Answers with the server's `pages`, or else with its name and the path."""

    protocol_version = "HTTP/1.1"

    def do_GET(self):
        self.server.seen.append((self.requestline, dict(self.headers)))
        self.answer(self.server.pages.get(self.path, f"{self.server.name} {self.path}".encode()))

    def answer(self, body, status=200):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@contextmanager
def http_server(name="server", handler=Handler, pages=None, host="127.0.0.1"):
    with ThreadingHTTPServer((host, 0), handler) as server:
        server.name, server.seen, server.pages = name, [], pages or {}
        server.port = server.server_address[1]
        server.address = f"{host}:{server.port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextmanager
def closed_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]
