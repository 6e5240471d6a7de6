"""Serves the pages to a browser on this machine. It serves no file and changes nothing."""

import re
import sys
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer
from typing import Any
from urllib.parse import unquote

from arena_ls.errors import ArenaError
from arena_ls.reports.html.history_page import history_page
from arena_ls.reports.html.pages import render
from arena_ls.reports.html.run_page import run_page
from arena_ls.results.store.runs import StoredRun, list_runs

_LOOPBACK = "127.0.0.1"
# A web page can point its own name at loopback, but cannot send one of these as its Host.
# Any port will do, so that a forwarded one works.
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:[0-9]{1,5})?", re.IGNORECASE)
_HEADERS = {
    "Content-Type": "text/html; charset=utf-8",
    "Allow": "GET, HEAD",
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class ReportServer(ThreadingTCPServer):
    daemon_threads = True
    allow_reuse_address = True

    def __init__(self, runs: Path, port: int = 0) -> None:
        self.runs = runs
        try:
            super().__init__((_LOOPBACK, port), _RequestHandler)
        except OSError as error:
            raise ArenaError(
                f"Cannot listen on {_LOOPBACK}:{port}: {error.strerror}. "
                "Choose another --port, or leave it out to take a free one."
            ) from None

    @property
    def address(self) -> str:
        return f"http://{_LOOPBACK}:{self.server_address[1]}/"

    def page(self, path: str) -> str | None:
        """A run is looked up among the names in the folder, so no request ever makes a path."""
        if path == "/":
            return history_page(self.runs, served=True)
        folders = list_runs(self.runs)
        routes = {"/runs/latest": folders[0]} if folders else {}
        routes |= {f"/runs/{folder.name}": folder for folder in folders}
        folder = routes.get(path.removesuffix("/"))
        return run_page(StoredRun(folder), served=True) if folder else None

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A browser that hangs up is no error."""
        if not isinstance(sys.exception(), ConnectionError | TimeoutError):
            super().handle_error(request, client_address)


class _RequestHandler(BaseHTTPRequestHandler):
    server: ReportServer
    timeout = 60

    def do_GET(self) -> None:
        hosts = self.headers.get_all("Host", [])
        if len(hosts) != 1 or not _OWN_HOST.fullmatch(hosts[0].strip()):
            self._refuse(HTTPStatus.FORBIDDEN, f"The reports are at {self.server.address} only.")
        elif self.command not in ("GET", "HEAD"):
            self._refuse(HTTPStatus.METHOD_NOT_ALLOWED, "The reports are read-only.")
        else:
            self._show(unquote(self.path.partition("?")[0]))

    do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = do_GET

    def log_message(self, format: str, *args: Any) -> None:
        """The terminal keeps showing the address."""

    def _show(self, path: str) -> None:
        try:
            page = self.server.page(path)
        except (ArenaError, OSError) as error:
            self._refuse(HTTPStatus.INTERNAL_SERVER_ERROR, str(error))
            return
        if page is None:
            self._refuse(HTTPStatus.NOT_FOUND, "There is no such run or page.")
        else:
            self._answer(HTTPStatus.OK, page)

    def _refuse(self, status: HTTPStatus, message: str) -> None:
        self._answer(status, render("refusal.html", {"title": status.phrase, "message": message}))

    def _answer(self, status: HTTPStatus, page: str) -> None:
        body = page.encode()
        self.send_response(status)
        for name, value in (_HEADERS | {"Content-Length": str(len(body))}).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)
