"""A bare LSP client. It notes when each message arrives, before spending any time on it."""

import json
import queue
import subprocess
import threading
import time
from itertools import count

PATIENCE_SECONDS = 30

_MARKDOWN = ["markdown", "plaintext"]
_CAPABILITIES = {
    "general": {"positionEncodings": ["utf-16"]},
    "workspace": {
        "configuration": True,
        "workspaceFolders": True,
    },
    "textDocument": {
        "completion": {
            "completionItem": {"snippetSupport": True, "documentationFormat": _MARKDOWN}
        },
        "hover": {"contentFormat": _MARKDOWN},
        "publishDiagnostics": {"versionSupport": True},
    },
}


class Client:
    def __init__(self, command, folder, environment, settings, *, watching=True):
        self.patience = PATIENCE_SECONDS
        self.started = time.perf_counter()
        self.process = subprocess.Popen(
            command, cwd=folder, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self._settings = settings
        self._ids = count(1)
        self._inbox = queue.Queue()
        self._unclaimed = []
        threading.Thread(target=self._read, daemon=True).start()
        folders = [{"uri": folder.as_uri(), "name": folder.name}]
        watcher = {"didChangeWatchedFiles": {"dynamicRegistration": watching}}
        self.request(
            "initialize",
            processId=None,
            rootUri=folder.as_uri(),
            workspaceFolders=folders,
            capabilities=_CAPABILITIES | {"workspace": _CAPABILITIES["workspace"] | watcher},
        )
        self.notify("initialized")

    def notify(self, method, **params):
        self._send({"method": method, "params": params})

    def request(self, method, **params):
        """The time at which the answer came, and the answer."""
        number = next(self._ids)
        self._send({"id": number, "method": method, "params": params})
        arrival, answer = self.wait_for(lambda m: m.get("id") == number and "method" not in m)
        if "error" in answer:
            raise SystemExit(f"{self.process.args[-2]} refused {method}: {answer['error']}")
        return arrival, answer["result"]

    def wait_for(self, is_wanted):
        for earlier in self._unclaimed:
            if is_wanted(earlier[1]):
                self._unclaimed.remove(earlier)
                return earlier
        while True:
            arrival, message = self._next()
            if is_wanted(message):
                return arrival, message
            self._unclaimed.append((arrival, message))

    def forget_messages(self):
        while not self._inbox.empty():
            self._next()
        self._unclaimed.clear()

    def close(self):
        self.process.kill()
        self.process.wait()

    def _next(self):
        try:
            arrival, body = self._inbox.get(timeout=self.patience)
        except queue.Empty:
            body = None
        if body is None:
            last = [message for _, message in self._unclaimed[-3:]]
            raise SystemExit(f"{self.process.args[-2]} did not give the expected answer: {last}")
        message = json.loads(body)
        if message.get("method") == "workspace/configuration":
            sections = [self._settings.get(item["section"]) for item in message["params"]["items"]]
            self._send({"id": message["id"], "result": sections})
        elif message.get("method") == "window/showMessageRequest":
            self._send({"id": message["id"], "result": message["params"]["actions"][0]})
        elif "method" in message and "id" in message:
            self._send({"id": message["id"], "result": None})
        return arrival, message

    def _send(self, message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.process.stdin.flush()

    def _read(self):
        length = 0
        while header := self.process.stdout.readline():
            if header.lower().startswith(b"content-length:"):
                length = int(header.partition(b":")[2])
            elif not header.strip():
                body = self.process.stdout.read(length)
                self._inbox.put((time.perf_counter(), body))
        self._inbox.put((time.perf_counter(), None))
